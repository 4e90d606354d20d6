// The stand-in GPUs' memory, and their view of the host's.
#pragma once

#include <linux/kfd_ioctl.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <span>

namespace stand_in {

/// The driver's name for a GPU.
enum class GpuId : std::uint32_t {};
/// An address as a GPU sees it.
using Address = std::uint64_t;

/// Thrown where a real GPU would have a page fault.
struct PageFault {
  Address address;
};

/// The driver's allocations. All but the user's own pages are parts of one sparse file, which stands for both
/// /dev/kfd and the render nodes, so the runtime maps them for the host as it would with the real driver.
/// Any thread may use it; mutex_ guards the members after it. Requests return 0 or an errno.
class Memory {
 public:
  /// The part of the file that queues ring their doorbells in. Nobody listens, since queues are polled.
  static constexpr std::uint64_t doorbell_offset = 0;

  Memory();
  [[nodiscard]] int file() const { return file_; }

  int allocate(kfd_ioctl_alloc_memory_of_gpu_args& request);
  int free(const kfd_ioctl_free_memory_of_gpu_args& request);
  int map(kfd_ioctl_map_memory_to_gpu_args& request);
  int unmap(kfd_ioctl_unmap_memory_from_gpu_args& request);
  std::uint64_t available_bytes(GpuId gpu);

  /// Whether the address is in video memory, and not in the host's.
  bool is_on_a_gpu(Address address);
  /// Throws a PageFault unless the range lies in one allocation that is mapped to the GPU.
  std::span<std::byte> bytes_at(GpuId gpu, Address address, std::size_t size);

 private:
  struct Allocation {
    std::span<std::byte> bytes;
    std::uint32_t flags;
    std::uint64_t file_offset;
    GpuId owner;
    std::set<GpuId> mapped_to{};
  };

  /// The last one that starts at or before the address. The caller holds mutex_.
  [[nodiscard]] const std::pair<const Address, Allocation>& nearest_allocation(Address address) const;

  const int file_;
  std::mutex mutex_;
  std::map<Address, Allocation> allocations_;  ///< An allocation's address is also its handle.
  std::map<GpuId, std::uint64_t> used_bytes_;
  std::uint64_t next_offset_;
};

/// Memory as one GPU sees it. Each member may throw a PageFault.
struct AddressSpace {
  Memory& memory;
  GpuId gpu;

  [[nodiscard]] std::span<std::byte> bytes_at(Address address, std::size_t size) const {
    return memory.bytes_at(gpu, address, size);
  }
  template <class T>
  [[nodiscard]] T& at(Address address) const {
    return *reinterpret_cast<T*>(bytes_at(address, sizeof(T)).data());
  }
  void copy(Address to, Address from, std::size_t size) const;
  void fill(Address to, std::size_t size, std::span<const std::byte> pattern) const;
};

}  // namespace stand_in
