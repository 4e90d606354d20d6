// The simulator's device and pinned memory, and the map from an address to its allocation.
#pragma once

#include <cstddef>
#include <map>
#include <memory>

#include "sim/stream.hpp"

namespace polygpu::sim {

/// Fresh memory is NaN as any floating type and -1 as an integer, so reading it rarely goes unnoticed.
inline constexpr int poison = 0xff;

class Allocation {
 public:
  Allocation(polygpuSimMemoryType kind, Device& owner, std::size_t size);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  /// Whether the range, which starts inside the allocation, ends inside its usable part.
  [[nodiscard]] bool covers(const void* first, std::size_t size) const;

  const polygpuSimMemoryType type;
  Device& device;
  const std::size_t bytes;
  std::byte* const data;
  std::size_t usable_bytes;  ///< Less than `bytes` where a pool has handed out only a part.
};

class AddressSpace {
 public:
  /// Shared, so that queued copies keep their memory.
  using Entry = std::shared_ptr<Allocation>;

  const Entry& add(polygpuSimMemoryType type, Device& device, std::size_t bytes);
  void remove(const Allocation& allocation);
  /// Null for pageable host memory.
  [[nodiscard]] Entry find(const void* address) const;

 private:
  std::map<const std::byte*, Entry> by_start_;
};

}  // namespace polygpu::sim
