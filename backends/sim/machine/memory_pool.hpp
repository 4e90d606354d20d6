// The vendor's stream-ordered allocator.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>

#include "sim/machine/address_space.hpp"
#include "sim/machine/stream.hpp"

namespace polygpu::sim {

/// Keeps a pool's accounts, in bytes, and owns the blocks that have been freed but not yet released. Under
/// the checker, which needs a new address for each allocation, it keeps none. Machine::mutex guards it, but
/// for `grants`, which the checker reads while kernels run.
struct MemoryPool {
  struct FreeBlock {
    AddressSpace::Entry allocation;
    Marker freed_at;
  };

  /// What the pool holds, in use or not.
  [[nodiscard]] std::uint64_t reserved() const { return used + free_bytes; }

  void keep(FreeBlock block);
  /// A free block of that size which `stream` may use next, or null.
  AddressSpace::Entry take(std::size_t bytes, const Stream& stream);
  /// Releases blocks whose streams are done with them, until no more than `bytes` are free.
  void release_down_to(std::uint64_t bytes);

  Device* device = nullptr;
  Grants grants;
  // The three polygpuSimMemPoolReuse... attributes. The last has no effect.
  int follows_events = 1;
  int is_opportunistic = 1;
  int may_add_dependencies = 1;
  std::uint64_t max_size = UINT64_MAX;
  std::uint64_t release_threshold = 0;
  std::uint64_t used = 0;
  std::uint64_t most_used = 0;
  std::uint64_t most_reserved = 0;
  std::list<FreeBlock> free_blocks;
  std::uint64_t free_bytes = 0;
};

}  // namespace polygpu::sim
