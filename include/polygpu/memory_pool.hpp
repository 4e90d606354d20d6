#pragma once

#include <polygpu/detail/region.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

namespace polygpu {

class Stream;

namespace detail {
class Pool;
}  // namespace detail

struct PoolStatistics {
  std::size_t used_bytes = 0;  ///< What live buffers asked for.
  std::size_t held_bytes = 0;  ///< What the pool has from the driver, in use or cached.
  std::size_t peak_used_bytes = 0;
  std::size_t peak_held_bytes = 0;
  std::uint64_t allocations = 0;
  std::uint64_t reuses = 0;  ///< Allocations that were served from the cache.
};

/// How much memory that no buffer uses a pool may keep: `times_peak` times PoolStatistics::peak_used_bytes,
/// or `least_bytes` if that is more.
struct CacheLimit {
  double times_peak = 2;  ///< Infinity means no limit.
  std::size_t least_bytes = 0;
};

/// Memory that is not polygpu's, and how to give it back. `release` must not throw.
struct ForeignMemory {
  void* data;
  std::function<void()> release;
};

/// Your own allocator, for MemoryPool::set_allocator(). It returns memory, aligned to 256 bytes, that the
/// stream's later work may use, or null if it has none. It is called with the stream's device current.
///
/// Device memory is released in the order of that stream, as with cudaFreeAsync: work that is queued there
/// may still be using it. Other streams have finished with it by then.
using Allocator = std::function<ForeignMemory(std::size_t bytes, const Stream& stream)>;

/// A handle to the cache behind a device's buffers: Device::memory_pool() or Device::pinned_pool().
class MemoryPool {
 public:
  [[nodiscard]] PoolStatistics statistics() const;
  /// Sets the two peaks to the present values.
  void reset_peaks() const;

  /// The most bytes that the pool may hold, if there is a limit. A partition's share of the memory counts as
  /// one.
  [[nodiscard]] std::optional<std::size_t> limit() const;
  /// Sets or removes the limit, and trims the pool to it.
  void set_limit(std::optional<std::size_t> bytes) const;

  /// At first, twice the peak in use. But a pinned pool may keep 64 MiB in any case, and a device's pool a
  /// sixteenth of the device's memory.
  [[nodiscard]] CacheLimit cache_limit() const;
  /// Sets the limit on the cache. Now, and before each time that the pool grows, it gives back the blocks
  /// that have been unused for longest until it is within the limit; the driver then waits for the device.
  /// Blocks that queued work still uses are kept. So are all blocks while a graph is being captured, a
  /// callback has yet to run or work is stuck on a link, since that wait might never end.
  void set_cache_limit(CacheLimit limit) const;

  /// Gives cached memory back to the driver until no more than `keep_bytes` is held, or none is cached. This
  /// may wait for the device. Memory that stuck work uses is kept.
  void trim(std::size_t keep_bytes = 0) const;

  /// Makes new buffers, and the library's scratch memory, come from `allocator`. Its memory is not cached,
  /// counted or limited. An empty function goes back to the pool.
  void set_allocator(Allocator allocator) const;

 private:
  friend detail::Access;
  explicit MemoryPool(detail::Pool* pool) noexcept : state_(pool) {}

  detail::Pool* state_;
};

}  // namespace polygpu
