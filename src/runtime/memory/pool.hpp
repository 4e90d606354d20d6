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
#include <vector>

#include "runtime/device/operation.hpp"
#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {

/// The record of one allocation. Its pool owns it, and the pool's lock guards `holders` and `uses`. The other
/// fields change only while no buffer has the block.
///
/// Records are recycled and never freed, so that a span which outlives its buffer points at nothing harmful.
struct Block {
  explicit Block(Pool& its_pool) : pool(its_pool) {}

  struct Use {
    StreamState* stream;
    Stamp until;  ///< Set when the block is freed.
  };

  Pool& pool;
  std::byte* allocation = nullptr;
  std::byte* data =
      nullptr;  ///< The same, but under the checker, where each buffer has an address of its own.
  std::size_t capacity = 0;
  std::size_t bytes = 0;
  int holders = 0;        ///< Its buffer, and graphs.
  std::vector<Use> uses;  ///< The first is by the stream that it was allocated on.
  StreamState* owner = nullptr;
  /// The owner's work up to here may still be using the block for its previous buffer.
  Stamp inherited{};

  struct Foreign {
    std::function<void()> release;
    bool is_stream_ordered = false;  ///< It may be released before the owner's work is done.
  };
  std::optional<Foreign> foreign;  ///< For memory that is not the pool's.
};

/// Owns one device's allocations in one memory space, both those in use and those cached. Any thread may call
/// it. mutex_ guards every member after it. It is let go before the driver allocates or frees, before a wait,
/// and before the user's allocator is called; a stream's lock and the trace's are taken while it is held.
class Pool {
 public:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  Pool(DeviceState& device, MemorySpace space, std::size_t ceiling)
      : device_(device), space_(space), ceiling_(ceiling) {}

  /// The size of the block that serves a request.
  static std::size_t round_up(std::size_t bytes) noexcept;

  Block& allocate(const Operation& operation, const Stream& owner, std::size_t bytes);
  Block& adopt(const Operation& operation, StreamState& stream, ForeignMemory memory, bool is_stream_ordered);
  /// Releases the foreign memory whose work has finished. It never waits.
  void return_finished(const Operation& operation);
  void set_allocator(Allocator allocator);
  /// Adds a holder, unless the block has been freed.
  bool retain(Block& block);
  void release(Block& block) noexcept;
  void add_use(const Operation& operation, Block& block, StreamState& stream);

  void trim(const Operation& operation, std::size_t keep_bytes);
  /// How much more could be allocated, with the cache given back.
  std::size_t available_bytes();
  std::size_t cached_bytes();

  [[nodiscard]] DeviceState& device() const noexcept { return device_; }
  PoolStatistics statistics();
  void reset_peaks();
  std::optional<std::size_t> limit();
  void set_limit(std::optional<std::size_t> bytes);

 private:
  template <class Accept>
  Block* take_cached(std::size_t capacity, Accept accept);
  Block* take_ready(const Operation& operation, StreamState& stream, std::size_t capacity);
  Block* take_by_waiting(const Operation& operation, std::size_t capacity);
  Block* take_from_driver(const Operation& operation, std::size_t capacity);
  Block& take_from_allocator(const Operation& operation, const Allocator& allocator, const Stream& stream,
                             std::size_t bytes);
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
  PoolStatistics statistics_;
  std::size_t cached_bytes_ = 0;
  std::map<std::size_t, std::vector<Block*>> cached_;  ///< By capacity, the latest last.
  std::deque<Block> records_;
  std::vector<Block*> spare_records_;
  std::shared_ptr<const Allocator> allocator_;
  std::vector<Block*> leaving_;  ///< Foreign, and dropped.
};

/// Notes that `stream` is about to use a block, which may be null.
void note_use(const Operation& operation, Block* block, StreamState& stream);

}  // namespace polygpu::detail
