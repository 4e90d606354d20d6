// The memory that the simulator knows, and the map from an address to its allocation.
#pragma once

#include <polygpu/sim/virtual_memory.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "sim/machine/grants.hpp"
#include "sim/machine/stream.hpp"

namespace polygpu::sim {

struct MemoryPool;

// CUDA's device numbers for the host, and for no device.
inline constexpr int host_device_id = -1;
inline constexpr int invalid_device_id = -2;

inline constexpr std::size_t managed_page_bytes = 4096;

/// What the program has said about a page of managed memory. It changes nothing, but can be read back.
struct PageHints {
  bool is_read_mostly = false;
  int preferred_location = invalid_device_id;
  int last_prefetch_location = invalid_device_id;
  std::set<int> accessed_by;
};

/// One allocation of any kind. It owns its bytes unless it `is_borrowed()`, and its region in the checker.
/// Machine::mutex guards the members that can change. Streams' workers read the constant ones without it.
class Allocation {
 public:
  enum class Kind : std::uint8_t {
    device,
    variable,  ///< One device's instance of a __device__ or __constant__ variable.
    pinned,
    managed,
    // The program owns the memory of these two.
    registered,
    managed_variable,
    // Virtual memory.
    mapped,
    reserved,  ///< Addresses alone, in which mappings may lie. It has no device of its own.
  };

  /// Takes fresh memory, unless it is given the program's.
  Allocation(Kind its_kind, Device& owner, std::size_t size, std::byte* borrowed = nullptr);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  /// Whether the range, which starts inside the allocation, ends inside its usable part.
  [[nodiscard]] bool covers(const void* first, std::size_t size) const;
  [[nodiscard]] polygpuSimMemoryType type() const noexcept;
  [[nodiscard]] bool is_on_device() const noexcept { return type() == polygpuSimMemoryTypeDevice; }
  [[nodiscard]] bool is_borrowed() const noexcept { return kind >= Kind::registered; }
  [[nodiscard]] bool is_virtual() const noexcept { return kind >= Kind::mapped; }

  const Kind kind;
  Device& device;
  const std::size_t bytes;
  check::Region* const region;  ///< Null unless the checker is on.
  std::byte* const data;
  std::size_t usable_bytes;  ///< Less than `bytes` where the library's pool has handed out only a part.
  unsigned flags = 0;
  std::shared_ptr<MemoryPool> pool;   ///< If it is stream-ordered.
  std::vector<PageHints> page_hints;  ///< For each page, once any has a hint.

  // If it is mapped.
  polygpuSimMemHandle_t physical = nullptr;
  std::shared_ptr<Grants> grants;
  std::vector<std::shared_ptr<Allocation>> reservations;  ///< Those beneath it, which own its addresses.
};

/// The live allocations of all devices and of the host, by address. Machine::mutex guards it.
class AddressSpace {
 public:
  /// Shared, so that queued copies keep their memory.
  using Entry = std::shared_ptr<Allocation>;

  const Entry& add(Entry allocation);
  void remove(const Allocation& allocation);
  void remove_if(const std::function<bool(const Allocation&)>& is_unwanted);
  /// Null for pageable host memory. A reservation counts where nothing is mapped in it.
  [[nodiscard]] Entry find(const void* address) const;
  [[nodiscard]] Entry reservation_around(const void* address) const;
  /// Without the reservations.
  [[nodiscard]] std::vector<Entry> starting_in(const void* first, std::size_t size) const;
  [[nodiscard]] std::vector<Entry> owned_by(const Device& device) const;
  [[nodiscard]] bool knows_any_of(const void* first, std::size_t size) const;
  /// Whether the range is mapped with no gap, and the device may use all of it so. With no device, any will
  /// do.
  [[nodiscard]] bool is_granted(const void* first, std::size_t size, bool is_write,
                                std::optional<int> device = {}) const;

 private:
  using ByStart = std::map<const std::byte*, Entry>;

  ByStart& map_for(const Allocation& allocation);

  ByStart by_start_;
  ByStart reservations_;
};

}  // namespace polygpu::sim
