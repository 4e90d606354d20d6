// A stream-ordered cache of the vendor's allocations.
//
// Blocks are neither split nor merged, so a block's dependencies stay its own, trimming can always give back
// all that is cached, and memory checkers see each buffer as an allocation. Freeing calls no vendor function:
// it only stamps the streams that used the block. Whether they have got that far is asked when the block is
// next wanted.
#pragma once

#include <polygpu/memory_pool.hpp>

#include <cstddef>
#include <deque>
#include <limits>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/device/operation.hpp"
#include "runtime/memory/block.hpp"
#include "runtime/memory/freed_blocks.hpp"
#include "runtime/memory/use_checker.hpp"

namespace polygpu::detail {

/// Owns one device's allocations in one memory space, both those in use and those cached. Any thread may call
/// it. mutex_ guards every member after it. It is let go before the driver allocates or frees, before a wait,
/// and before the user's allocator is called; a stream's lock and the trace's are taken while it is held.
class Pool {
 public:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  Pool(DeviceState& device, MemorySpace space, std::size_t ceiling, CacheLimit cache_limit)
      : device_(device), space_(space), ceiling_(ceiling), cache_limit_(cache_limit) {}

  /// The size of the block that serves a request.
  static std::size_t round_up(std::size_t bytes) noexcept;

  Block& allocate(const Operation& operation, const Stream& owner, std::size_t bytes);
  Block& adopt(const Operation& operation, StreamState& stream, ForeignMemory memory);
  /// Releases the foreign memory whose work has finished. It never waits.
  void return_finished(const Operation& operation);
  void set_allocator(Allocator allocator);
  /// Adds a holder, unless the block has been freed.
  bool retain(Block& block);
  void release(Block& block) noexcept;
  void add_use(const Operation& operation, Block& block, StreamState& stream);

  void trim(const Operation& operation, std::size_t keep_bytes);
  /// Gives back finished blocks until the cache is within its limit, counting `coming_bytes` more as in use.
  void shrink_cache(const Operation& operation, std::size_t coming_bytes);
  /// How much more could be allocated, with the cache given back.
  std::size_t available_bytes();
  std::size_t cached_bytes();

  [[nodiscard]] DeviceState& device() const noexcept { return device_; }
  PoolStatistics statistics();
  void reset_peaks();
  std::optional<std::size_t> limit();
  void set_limit(std::optional<std::size_t> bytes);
  CacheLimit cache_limit();
  void set_cache_limit(CacheLimit limit);

 private:
  /// Capacities from `least` to `most`, both included.
  struct Sizes {
    std::size_t least, most;
  };
  static Sizes sizes_that_serve(std::size_t capacity) noexcept;

  // These are called with the lock held. Those that take it let it go for a while.
  template <class Find>
  Block* find_cached(Sizes sizes, Find find) const;
  void take_from_cache(Block& block) noexcept;
  bool wait_for_a_user(const Operation& operation, Sizes sizes,
                       std::vector<const StreamState*>& stuck_streams,
                       std::unique_lock<backend::PrivateMutex>& lock);
  Block* find_least_recent(const Operation& operation);
  void give_back(const Operation& operation, Block& block, std::unique_lock<backend::PrivateMutex>& lock,
                 const std::optional<std::string>& stuck_link);
  Block* take_ready(const Operation& operation, StreamState& stream, std::size_t capacity);

  Block* take_by_waiting(const Operation& operation, StreamState& stream, std::size_t capacity);
  Block* take_from_driver(const Operation& operation, std::size_t capacity);
  Block& take_from_allocator(const Operation& operation, const Allocator& allocator, const Stream& stream,
                             std::size_t bytes);
  Block& record_foreign(StreamState& stream, ForeignMemory memory, bool is_stream_ordered);
  Block& new_record();
  template <class HasPassed>
  void return_foreign_blocks(HasPassed has_passed);
  /// Like return_finished, without asking the vendor.
  void return_known_finished() noexcept;
  void trace_usage() noexcept;
  void hand_out(Block& block, StreamState& stream, std::size_t bytes);
  [[noreturn]] void report_exhaustion(const Operation& operation, std::size_t bytes);
  [[nodiscard]] std::size_t bound() const noexcept { return std::min(ceiling_, limit_.value_or(unlimited)); }

  DeviceState& device_;
  const MemorySpace space_;
  const std::size_t ceiling_;

  backend::PrivateMutex mutex_;
  std::optional<std::size_t> limit_;
  CacheLimit cache_limit_;
  PoolStatistics statistics_;
  std::uint64_t freeings_ = 0;
  std::size_t cached_bytes_ = 0;
  std::map<std::size_t, FreedBlocks> cached_;  ///< By capacity.
  std::deque<Block> records_;
  std::vector<Block*> spare_records_;
  std::shared_ptr<const Allocator> allocator_;
  FreedBlocks leaving_;  ///< Foreign, and dropped.
};

/// Notes that `stream` is about to use a block, which may be null.
void note_use(const Operation& operation, Block* block, StreamState& stream);

}  // namespace polygpu::detail
