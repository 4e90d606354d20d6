#pragma once

#include <polygpu/detail/region.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace polygpu {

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

/// A handle to the cache behind a device's buffers: Device::memory_pool() or Device::pinned_pool().
class MemoryPool {
 public:
  [[nodiscard]] PoolStatistics statistics() const;
  void reset_peaks() const;

  /// The most that the pool may hold. A partition's share of the memory is a limit, too.
  [[nodiscard]] std::optional<std::size_t> limit() const;
  void set_limit(std::optional<std::size_t> bytes) const;

  /// Gives cached memory back to the driver until no more than `keep_bytes` is held, or none is cached. This
  /// may wait for the device.
  void trim(std::size_t keep_bytes = 0) const;

 private:
  friend detail::Access;
  explicit MemoryPool(detail::Pool* pool) noexcept : state_(pool) {}

  detail::Pool* state_;
};

}  // namespace polygpu
