// Copies between a device and host memory that may be pageable. The vendors stage these on one thread, at a
// fraction of the speed of the bus; here several threads fill or drain pinned slots while the device moves
// others.
#include <algorithm>
#include <atomic>

#include "core/host_workers.hpp"
#include "core/transfers.hpp"

namespace polygpu::detail {
namespace {

// Up to here the vendors' own path is done before our threads would have woken.
constexpr std::size_t small_bytes = std::size_t{8} << 20;
constexpr std::size_t min_chunk_bytes = std::size_t{128} << 10;
// A download that fits into the caches is better left there for its reader.
constexpr std::size_t cached_bytes = std::size_t{8} << 20;

bool is_pinned(const Region& host) {
  return backend::is_pinned(host.data) &&
         backend::is_pinned(host.data + (host.rows - 1) * host.pitch + host.row_bytes - 1);
}

/// A transfer's chunks, for several threads to take in turn.
class ChunkQueue {
 public:
  explicit ChunkQueue(const Transfer& transfer)
      : threads_(threads_for_copy(transfer.bytes())),
        chunks_(transfer, std::clamp(transfer.bytes() / (2 * threads_) / 4096 * 4096, min_chunk_bytes,
                                     SlotPool::slot_bytes)) {}

  [[nodiscard]] std::size_t threads() const noexcept { return threads_; }
  [[nodiscard]] bool is_empty() const noexcept { return next_ >= chunks_.size(); }

  std::optional<Transfer> take() noexcept {
    const std::size_t index = next_++;
    return index < chunks_.size() ? std::optional(chunks_[index]) : std::nullopt;
  }

 private:
  std::size_t threads_;
  Chunks chunks_;
  std::atomic<std::size_t> next_ = 0;
};

/// A chunk on its way from the device into a slot.
struct Download {
  SlotPool::Lease slot;
  Region destination;
};

std::optional<Download> begin_download(const Call& call, ChunkQueue& queue, const StreamState& stream,
                                       bool may_wait) {
  if (queue.is_empty()) return std::nullopt;
  SlotPool::Lease slot = call.device().gpu.download_slots.acquire(call, may_wait);
  const auto chunk = slot ? queue.take() : std::nullopt;
  if (!chunk) return std::nullopt;
  enqueue_transfer(call, {chunk->from, packed_like(chunk->from, slot->memory)}, stream);
  call.check(backend::record(slot->last_use, stream.handle));
  return Download{std::move(slot), chunk->to};
}

}  // namespace

// Only a callback can write pageable memory in a stream's order: copies to it have finished when they return.
void await_host_writers(const Call& call, StreamState& stream) {
  if (Callbacks::are_any_pending()) stream.synchronize(call);
}

void upload_from_host(const Call& call, const Transfer& transfer, StreamState& stream) {
  if (is_pinned(transfer.from)) {
    enqueue_transfer(call, transfer, stream);
    return stream.synchronize(call);
  }
  if (transfer.bytes() <= small_bytes && transfer.from.rows == 1) {
    await_host_writers(call, stream);
    return enqueue_transfer(call, transfer, stream);
  }
  // Slots are shared, so none is taken for a stream that is not ready to drain it.
  stream.synchronize(call);
  ChunkQueue queue(transfer);
  share_out(queue.threads(), [&] {
    const Call own(static_cast<const Operation&>(call));
    while (const auto chunk = queue.take()) {
      const SlotPool::Lease slot = own.device().gpu.upload_slots.acquire(own, true);
      const Region staged = packed_like(chunk->from, slot->memory);
      // Left in the caches, from where the device reads it without a trip through memory.
      copy_on_host(Transfer{chunk->from, staged}.flattened(), false);
      enqueue_transfer(own, {staged, chunk->to}, stream);
      own.check(backend::record(slot->last_use, stream.handle));
    }
  });
}

void download_to_host(const Call& call, const Transfer& transfer, StreamState& stream) {
  if ((transfer.bytes() <= small_bytes && transfer.to.rows == 1) || is_pinned(transfer.to)) {
    enqueue_transfer(call, transfer, stream);
    return stream.synchronize(call);
  }
  stream.synchronize(call);
  ChunkQueue queue(transfer);
  share_out(queue.threads(), [&] {
    const Call own(static_cast<const Operation&>(call));
    // A thread that holds a slot never waits for another, so threads cannot hold each other up.
    auto current = begin_download(own, queue, stream, true);
    while (current) {
      auto next = begin_download(own, queue, stream, false);
      own.check(backend::synchronize(current->slot->last_use));
      const Region& destination = current->destination;
      copy_on_host(Transfer{packed_like(destination, current->slot->memory), destination}.flattened(),
                   transfer.bytes() > cached_bytes);
      current.reset();
      current = next ? std::move(next) : begin_download(own, queue, stream, true);
    }
  });
}

}  // namespace polygpu::detail
