#include "runtime/memory/pool.hpp"

#include <polygpu/units.hpp>

#include <algorithm>
#include <bit>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"
#include "runtime/trace/trace.hpp"

namespace polygpu::detail {
namespace {

constexpr std::size_t vendor_alignment = 256;
constexpr std::size_t vendor_page_bytes = std::size_t{2} << 20;
/// Sizes are rounded up to one of so many steps between two powers of two, so that blocks fit other requests.
constexpr std::size_t sizes_per_doubling = 8;

/// A power of two.
std::size_t granule_for(std::size_t bytes) noexcept {
  return std::clamp(std::bit_floor(bytes) / sizes_per_doubling, vendor_alignment, vendor_page_bytes);
}

}  // namespace

std::size_t Pool::round_up(std::size_t bytes) noexcept {
  const std::size_t low_bits = granule_for(bytes) - 1;
  return (bytes + low_bits) & ~low_bits;
}

Block& Pool::allocate(const Operation& operation, const Stream& owner, std::size_t bytes) {
  std::unique_lock lock(mutex_);
  if (const auto allocator = allocator_) {
    lock.unlock();
    return take_from_allocator(operation, *allocator, owner, bytes);
  }
  const backend::Unobserved unobserved;
  StreamState& stream = state_of(owner);
  const std::size_t capacity = round_up(bytes);
  Block* block = take_ready(operation, stream, capacity);
  if (block == nullptr) {
    lock.unlock();
    shrink_cache(operation, bytes);
    block = take_from_driver(operation, capacity);
    if (block == nullptr) block = take_by_waiting(operation, stream, capacity);
    if (block == nullptr) {
      trim(operation, 0);
      block = take_from_driver(operation, capacity);
    }
    if (block == nullptr) report_exhaustion(operation, bytes);
    lock.lock();
  }
  hand_out(*block, stream, bytes);
  lock.unlock();

  block->data = backend::block_handed_out(
      block->allocation, bytes,
      stream.is_known_past(block->inherited) ? std::nullopt : std::optional(stream.handle.load()));
  if (const auto capture = stream.capture()) capture->hold(*block);
  return *block;
}

/// A block may waste at most a fifth of itself.
Pool::Sizes Pool::sizes_that_serve(std::size_t capacity) noexcept {
  return {capacity, capacity + capacity / 4};
}

/// The block that find(blocks) gives for the smallest of these sizes.
template <class Find>
Block* Pool::find_cached(Sizes sizes, Find find) const {
  for (auto size = cached_.lower_bound(sizes.least); size != cached_.end() && size->first <= sizes.most;
       ++size) {
    if (Block* block = find(size->second)) return block;
  }
  return nullptr;
}

void Pool::take_from_cache(Block& block) noexcept {
  cached_.find(block.capacity)->second.remove(block);
  cached_bytes_ -= block.capacity;
}

// No stream is ever made to wait for another here, so allocating orders nothing.
Block* Pool::take_ready(const Operation& operation, StreamState& stream, std::size_t capacity) {
  // A stream's own earlier work comes first anyway. Not so for the host, or for a graph that runs elsewhere.
  UseChecker checker(operation, space_ == MemorySpace::device && !stream.is_capturing() ? &stream : nullptr);
  const auto is_known_finished = [&](const Block& block) { return checker.is_known_finished(block); };
  const auto has_finished = [&](const Block& block) { return checker.has_finished(block); };
  const Sizes sizes = sizes_that_serve(capacity);
  Block* block = find_cached(sizes, [&](const FreedBlocks& blocks) {
    Block* recent = blocks.find_recent(is_known_finished);
    return recent != nullptr ? recent : blocks.find_old(is_known_finished);
  });
  if (block == nullptr)
    block = find_cached(sizes, [&](const FreedBlocks& blocks) { return blocks.find_old(has_finished); });
  if (block != nullptr) take_from_cache(*block);
  return block;
}

/// Waits for a stream that keeps a cached block of these sizes from being used, and adds it to
/// `stuck_streams` if that was in vain. Returns false if there is none to wait for. The block stays in the
/// cache meanwhile, so that an exception loses nothing.
bool Pool::wait_for_a_user(const Operation& operation, Sizes sizes,
                           std::vector<const StreamState*>& stuck_streams,
                           std::unique_lock<backend::PrivateMutex>& lock) {
  const auto is_hopeless = [&](const Block::Use& use) {
    return !use.stream->is_known_past(use.until) &&
           (use.stream->is_capturing() || std::ranges::count(stuck_streams, use.stream) != 0);
  };
  const Block* block = find_cached(sizes, [&](const FreedBlocks& blocks) {
    return blocks.find_old(
        [&](const Block& cached) { return std::ranges::none_of(cached.uses, is_hopeless); });
  });
  if (block == nullptr) return false;
  const std::vector<Block::Use> uses = block->uses;
  lock.unlock();
  for (const auto& [stream, until] : uses) {
    if (stream->has_passed(operation, until)) continue;
    if (!stream->wait_unless_stuck(operation) || !stream->has_passed(operation, until))
      stuck_streams.push_back(stream);
  }
  lock.lock();
  return true;
}

Block* Pool::take_by_waiting(const Operation& operation, StreamState& stream, std::size_t capacity) {
  std::vector<const StreamState*> stuck_streams;
  std::unique_lock lock(mutex_);
  while (wait_for_a_user(operation, sizes_that_serve(capacity), stuck_streams, lock)) {
    if (Block* block = take_ready(operation, stream, capacity)) return block;
  }
  return nullptr;
}

Block* Pool::take_from_driver(const Operation& operation, std::size_t capacity) {
  const Call call(operation.on(device_));
  std::unique_lock lock(mutex_);
  if (capacity > bound() - std::min(bound(), statistics_.held_bytes)) return nullptr;
  statistics_.held_bytes += capacity;  // reserved, since the driver is slow and the lock is let go meanwhile
  lock.unlock();
  std::byte* data = nullptr;
  const backend::Status status = space_ == MemorySpace::device ? backend::allocate_device(capacity, data)
                                                               : backend::allocate_pinned(capacity, data);
  lock.lock();
  if (!status.ok()) {
    statistics_.held_bytes -= capacity;
    if (status.outcome == backend::Outcome::out_of_memory) return nullptr;
    call.fail(status);
  }
  statistics_.peak_held_bytes = std::max(statistics_.peak_held_bytes, statistics_.held_bytes);

  Block* block = &new_record();
  block->allocation = data;
  block->capacity = capacity;
  block->uses.clear();
  cached_.try_emplace(capacity);
  return block;
}

Block& Pool::new_record() {
  if (spare_records_.empty()) {
    spare_records_.reserve(std::bit_ceil(records_.size() + 1));  // so that giving a record back cannot fail
    return records_.emplace_back(*this);
  }
  Block& block = *spare_records_.back();
  spare_records_.pop_back();
  return block;
}

void Pool::trace_usage() noexcept {
  if (trace::is_on() && this != &device_.batch_tables)
    trace::note_memory(device_, space_, statistics_.used_bytes);
}

void Pool::hand_out(Block& block, StreamState& stream, std::size_t bytes) {
  ++statistics_.allocations;
  if (!block.uses.empty()) ++statistics_.reuses;
  statistics_.used_bytes += bytes;
  statistics_.peak_used_bytes = std::max(statistics_.peak_used_bytes, statistics_.used_bytes);
  trace_usage();

  const auto own = std::ranges::find(block.uses, &stream, &Block::Use::stream);
  block.inherited = own != block.uses.end() ? own->until : Stamp{};
  block.bytes = bytes;
  block.holders = 1;
  block.owner = &stream;
  block.uses.assign(1, {&stream, {}});
}

bool Pool::retain(Block& block) {
  const std::scoped_lock lock(mutex_);
  if (block.holders == 0) return false;
  ++block.holders;
  return true;
}

void Pool::release(Block& block) noexcept {
  std::unique_lock lock(mutex_);
  if (--block.holders > 0) return;
  std::vector<backend::Stream> users;
  for (auto& [stream, until] : block.uses) {
    until = stream->stamp();
    if constexpr (backend::is_checking) stream->list_vendor_streams(users);
  }
  if (block.foreign) {
    leaving_.add(block);
    lock.unlock();
    return return_known_finished();
  }
  backend::block_taken_back(block.data, users);
  statistics_.used_bytes -= block.bytes;
  trace_usage();
  cached_bytes_ += block.capacity;
  block.freeing_number = ++freeings_;
  cached_[block.capacity].add(block);
}

void Pool::add_use(const Operation& operation, Block& block, StreamState& stream) {
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  if (block.holders == 0) operation.reject("the memory belongs to a buffer that has been destroyed");
  if (std::ranges::count(block.uses, &stream, &Block::Use::stream) != 0) return;
  // To the caller the buffer is new, so it cannot know to wait for the work on the block's previous contents.
  if (!block.owner->has_passed(operation, block.inherited)) block.owner->order_before(operation, stream);
  block.uses.push_back({&stream, {}});
}

std::size_t Pool::available_bytes() {
  // The host has no limit that we know of. Half the range leaves room for the sum below.
  const std::size_t free = space_ == MemorySpace::device ? device_.handle().free_memory() : unlimited / 2;
  const std::scoped_lock lock(mutex_);
  return std::min(free + cached_bytes_, bound() - std::min(bound(), statistics_.held_bytes - cached_bytes_));
}

std::size_t Pool::cached_bytes() {
  const std::scoped_lock lock(mutex_);
  return cached_bytes_;
}

void Pool::report_exhaustion(const Operation& operation, std::size_t bytes) {
  const bool on_device = space_ == MemorySpace::device;
  const std::optional<std::size_t> own_limit = limit();
  const OutOfMemory::Bytes account{bytes, on_device || own_limit ? available_bytes() : 0,
                                   statistics().held_bytes};
  std::string cause = text::concat("out of ", on_device ? "device" : "pinned host",
                                   " memory: ", format_bytes(bytes), " requested, ");
  if (on_device || own_limit) cause += format_bytes(account.free) + " free, ";
  cause += format_bytes(account.held) + " held by polygpu's buffers";
  if (own_limit) cause += ", whose pool is limited to " + format_bytes(*own_limit);
  if (const std::size_t stuck = cached_bytes(); stuck != 0)
    cause += ", of which " + format_bytes(stuck) + " cannot be reused while work is stuck or being captured";
  operation.fail(cause + "; drop some, or work in smaller pieces", account);
}

PoolStatistics Pool::statistics() {
  const std::scoped_lock lock(mutex_);
  return statistics_;
}

void Pool::reset_peaks() {
  const std::scoped_lock lock(mutex_);
  statistics_.peak_used_bytes = statistics_.used_bytes;
  statistics_.peak_held_bytes = statistics_.held_bytes;
}

std::optional<std::size_t> Pool::limit() {
  const std::scoped_lock lock(mutex_);
  return bound() == unlimited ? std::nullopt : std::optional(bound());
}

void Pool::set_limit(std::optional<std::size_t> bytes) {
  const std::scoped_lock lock(mutex_);
  limit_ = bytes;
}

CacheLimit Pool::cache_limit() {
  const std::scoped_lock lock(mutex_);
  return cache_limit_;
}

void Pool::set_cache_limit(CacheLimit limit) {
  const std::scoped_lock lock(mutex_);
  cache_limit_ = limit;
}

void note_use(const Operation& operation, Block* block, StreamState& stream) {
  if (block == nullptr) return;
  if (const auto capture = stream.capture()) {
    capture->hold(*block);
  } else if (block->owner != &stream) {
    block->pool.add_use(operation, *block, stream);
  }
}

}  // namespace polygpu::detail
