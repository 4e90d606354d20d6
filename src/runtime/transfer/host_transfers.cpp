// Copies between a device and host memory that may be pageable. The vendors stage these on one thread, at a
// fraction of the speed of the bus; here several threads fill or drain pinned slots while the device moves
// others.
#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>

#include "runtime/transfer/host_copy.hpp"
#include "runtime/transfer/transfers.hpp"
#include "support/host_workers.hpp"

namespace polygpu::detail {
namespace {

// Up to here the vendors' own path is done before our threads would have woken.
constexpr std::size_t small_bytes = std::size_t{8} << 20;
constexpr std::size_t min_chunk_bytes = std::size_t{128} << 10;
constexpr std::size_t max_upload_piece_bytes = std::size_t{256} << 10;
constexpr std::size_t uncached_tail_bytes = std::size_t{128} << 20;
// A download that fits into the caches is better left there for its reader.
constexpr std::size_t cached_bytes = std::size_t{8} << 20;

bool is_pinned(const Region& host) {
  return backend::is_pinned(host.data) &&
         backend::is_pinned(host.data + (host.rows - 1) * host.pitch + host.row_bytes - 1);
}

/// A transfer's chunks, for several threads to take in turn.
class ChunkQueue {
 public:
  ChunkQueue(const Transfer& transfer, std::size_t bytes) : chunks_(transfer, bytes) {}

  [[nodiscard]] std::size_t size() const noexcept { return chunks_.size(); }
  [[nodiscard]] bool is_empty() const noexcept { return next_ >= chunks_.size(); }

  std::optional<Transfer> take() noexcept {
    const std::size_t index = next_++;
    return index < chunks_.size() ? std::optional(chunks_[index]) : std::nullopt;
  }

 private:
  Chunks chunks_;
  std::atomic<std::size_t> next_ = 0;
};

/// The bus idles for some microseconds between two copies, so chunks are large. So that the first is soon on
/// its way all the same, the threads fill each one together, and the last to finish sends it.
class Upload {
 public:
  Upload(const Transfer& transfer, std::size_t threads, SlotPool& slots, const StreamState& stream)
      : slots_(slots),
        stream_(stream),
        chunks_(transfer, transfer.part_bytes(std::min<std::size_t>(2 * threads, 8), min_chunk_bytes,
                                              slots.slot_bytes)),
        piece_bytes_(transfer.part_bytes(2 * threads, min_chunk_bytes, max_upload_piece_bytes)),
        unloaded_bytes_(transfer.bytes()) {}

  void help(const Call& call) {
    while (const auto piece = take_piece(call)) {
      copy_on_host(piece->transfer, piece->stores);
      if (--piece->load->unfilled == 0) send(call, *piece->load);
    }
  }

 private:
  struct Load {
    Load(SlotPool::Lease lease, const Transfer& chunk, std::size_t piece_bytes)
        : slot(std::move(lease)),
          onward{packed_like(chunk.from, slot->memory), chunk.to},
          pieces(Transfer{chunk.from, onward.from}.flattened(), piece_bytes),
          unfilled(pieces.size()) {}

    SlotPool::Lease slot;
    Transfer onward;
    ChunkQueue pieces;
    std::atomic<std::size_t> unfilled;
  };

  struct Piece {
    std::shared_ptr<Load> load;
    Transfer transfer;
    Stores stores;
  };

  std::optional<Piece> take_piece(const Call& call) {
    const std::scoped_lock lock(mutex_);
    if (!filling_ || filling_->pieces.is_empty()) {
      const auto chunk = chunks_.take();
      if (!chunk) return std::nullopt;
      filling_ = std::make_shared<Load>(slots_.acquire(call, true), *chunk, piece_bytes_);
      unloaded_bytes_ -= chunk->bytes();
    }
    const auto piece = filling_->pieces.take();
    return piece ? std::optional(Piece{filling_, *piece, stores()}) : std::nullopt;
  }

  /// A device reads fastest from the cache that all cores share, and slowest from one core's own. Only later
  /// pieces push a piece from the one to the other, so the last ones go straight to memory.
  [[nodiscard]] Stores stores() const {
    return unloaded_bytes_ > uncached_tail_bytes ? Stores::cached : Stores::past_cache;
  }

  void send(const Call& call, Load& load) {
    const SlotPool::Lease slot = std::move(load.slot);
    enqueue_transfer(call, load.onward, stream_);
    call.check(backend::record(slot->last_use, stream_.handle));
  }

  SlotPool& slots_;
  const StreamState& stream_;
  ChunkQueue chunks_;
  std::size_t piece_bytes_;
  std::size_t unloaded_bytes_;
  backend::PrivateMutex mutex_;
  std::shared_ptr<Load> filling_;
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
void wait_for_host_callbacks(const Call& call, StreamState& stream) {
  if (Callbacks::are_any_pending()) stream.synchronize(call);
}

void upload_from_host(const Call& call, const Transfer& transfer, StreamState& stream) {
  if (is_pinned(transfer.from)) {
    enqueue_transfer(call, transfer, stream);
    return stream.synchronize(call);
  }
  if (transfer.bytes() <= small_bytes && transfer.from.rows == 1) {
    wait_for_host_callbacks(call, stream);
    return enqueue_transfer(call, transfer, stream);
  }
  // Slots are shared, so none is taken for a stream that is not ready to drain it.
  stream.synchronize(call);
  const std::size_t threads = threads_for_copy(transfer.bytes());
  Upload upload(transfer, threads, call.device().gpu.upload_slots, stream);
  run_on_worker_pool(threads, [&] { upload.help(Call(static_cast<const Operation&>(call))); });
}

void download_to_host(const Call& call, const Transfer& transfer, StreamState& stream) {
  if ((transfer.bytes() <= small_bytes && transfer.to.rows == 1) || is_pinned(transfer.to)) {
    enqueue_transfer(call, transfer, stream);
    return stream.synchronize(call);
  }
  stream.synchronize(call);
  const std::size_t threads = threads_for_copy(transfer.bytes());
  ChunkQueue queue(transfer, transfer.part_bytes(2 * threads, min_chunk_bytes,
                                                 call.device().gpu.download_slots.slot_bytes));
  run_on_worker_pool(threads, [&] {
    const Call own(static_cast<const Operation&>(call));
    // A thread that holds a slot never waits for another, so threads cannot hold each other up.
    auto current = begin_download(own, queue, stream, true);
    while (current) {
      auto next = begin_download(own, queue, stream, false);
      own.check(backend::synchronize(current->slot->last_use));
      const Region& destination = current->destination;
      copy_on_host(Transfer{packed_like(destination, current->slot->memory), destination}.flattened(),
                   transfer.bytes() > cached_bytes ? Stores::past_cache : Stores::cached);
      current.reset();
      current = next ? std::move(next) : begin_download(own, queue, stream, true);
    }
  });
}

}  // namespace polygpu::detail
