// Copies between a device and host memory that may be pageable. The vendors stage these on one thread, at a
// fraction of the speed of the bus; here several threads fill or drain pinned slots while the device moves
// others.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "runtime/transfer/host_copy.hpp"
#include "runtime/transfer/link_state.hpp"
#include "runtime/transfer/transfers.hpp"
#include "support/host_workers.hpp"

namespace polygpu::detail {
namespace {

// Up to here the vendors' own path is done before our threads would have woken.
constexpr std::size_t max_unstaged_host_bytes = std::size_t{8} << 20;
// Each chunk costs a vendor call and an event, which a smaller one would not repay.
constexpr std::size_t min_host_chunk_bytes = std::size_t{128} << 10;
// A transfer is cut into so many parts for each thread, so that the threads' work overlaps the device's.
constexpr std::size_t host_parts_per_thread = 2;
// An upload has no more chunks than this, unless they would exceed a slot: the bus idles between two.
constexpr std::size_t preferred_upload_chunks = 8;
// A piece is a small part of a slot, so that many threads can fill one slot together.
constexpr std::size_t max_upload_piece_bytes = std::size_t{256} << 10;
// The end of an upload that is written past the cache; see Upload::stores().
constexpr std::size_t uncached_upload_tail_bytes = std::size_t{128} << 20;
// A download that fits into the caches is better left there for its reader.
constexpr std::size_t max_cached_download_bytes = std::size_t{8} << 20;

/// How a copy gets between a device and a host range.
enum class HostRoute : std::uint8_t {
  direct,  ///< Pinned, registered or managed: the vendor's copy returns at once, and kernels may write it.
  vendor_staging,  ///< Pageable: the vendor's copy has read or filled it when it returns.
  own_slots,       ///< Pageable and large or with gaps, or partly pinned, which the vendor may refuse.
};

/// It judges the memory by its first and its last byte.
HostRoute choose_host_route(const Region& host) {
  const bool is_first_pageable = backend::is_pageable(host.data);
  const bool is_last_pageable =
      backend::is_pageable(host.data + (host.rows - 1) * host.pitch + host.row_bytes - 1);
  if (is_first_pageable != is_last_pageable) return HostRoute::own_slots;
  if (!is_first_pageable) return HostRoute::direct;
  return host.rows == 1 && host.bytes() <= max_unstaged_host_bytes ? HostRoute::vendor_staging
                                                                   : HostRoute::own_slots;
}

/// Waits for `stream`, and calls `work` with a stream for a copy in which the host takes part. The host then
/// blocks in the vendor's calls and on shared slots, where no deadline reaches. So where there are links,
/// that is a stream which carries nothing else, and behind which no other thread can queue a transfer that
/// hangs.
template <class Work>
void after_earlier_work(const Call& call, const Stream& stream, Work work) {
  StreamState& queue = state_of(stream);
  queue.synchronize(call);
  if (!is_any_link_in_use()) return work(queue);
  const Stream carrier = queue.companion(queue.device);
  join_in_any_case([&] { work(state_of(carrier)); }, [&] { stream.wait(carrier, {}); });
}

/// A transfer's chunks, for several threads to take in turn. An atomic counter deals them out, with no lock.
class ChunkQueue {
 public:
  ChunkQueue(const Transfer& transfer, std::size_t bytes) : chunks_(transfer, bytes) {}

  [[nodiscard]] std::size_t size() const noexcept { return chunks_.size(); }
  [[nodiscard]] bool is_empty() const noexcept { return next_ >= chunks_.size(); }

  std::optional<Transfer> take() noexcept {
    const std::size_t index = next_++;
    if (index >= chunks_.size()) return std::nullopt;
    return chunks_[index];
  }

 private:
  Chunks chunks_;
  std::atomic<std::size_t> next_ = 0;
};

/// One upload from pageable memory, which all its threads work on through run(). It is cut into chunks of at
/// most one slot, which are large because the bus idles for some microseconds between two copies. So that the
/// first is on its way soon all the same, the threads fill each slot together, piece by piece. The last to
/// finish sends it.
///
/// mutex_ guards filling_ and unassigned_bytes_. The pieces are copied without it.
class Upload {
 public:
  Upload(const Transfer& transfer, std::size_t threads, SlotPool& slots, const StreamState& stream)
      : slots_(slots),
        stream_(stream),
        chunks_(transfer,
                transfer.part_bytes(std::min(host_parts_per_thread * threads, preferred_upload_chunks),
                                    min_host_chunk_bytes, slots.slot_bytes)),
        piece_bytes_(transfer.part_bytes(host_parts_per_thread * threads, min_host_chunk_bytes,
                                         max_upload_piece_bytes)),
        unassigned_bytes_(transfer.bytes()) {}

  /// Copies pieces until none is left.
  void run(const Call& call) {
    while (const auto piece = take_piece(call)) {
      copy_on_host(piece->transfer, piece->stores);
      const std::size_t pieces_left = --piece->staged->unfilled;
      if (pieces_left == 0) send(call, *piece->staged);
    }
  }

 private:
  /// A chunk, and the slot that it is being copied into.
  struct StagedChunk {
    StagedChunk(SlotPool::Lease lease, const Transfer& chunk, std::size_t piece_bytes)
        : slot(std::move(lease)),
          slot_to_device{packed_like(chunk.from, slot->memory), chunk.to},
          pieces(Transfer{chunk.from, slot_to_device.from}.flattened(), piece_bytes),
          unfilled(pieces.size()) {}

    SlotPool::Lease slot;
    Transfer slot_to_device;
    ChunkQueue pieces;                  ///< From the user's memory into the slot.
    std::atomic<std::size_t> unfilled;  ///< The pieces that have not been copied yet.
  };

  struct Piece {
    std::shared_ptr<StagedChunk> staged;
    Transfer transfer;
    Stores stores;
  };

  std::optional<Piece> take_piece(const Call& call) {
    const std::scoped_lock lock(mutex_);
    if (!filling_ || filling_->pieces.is_empty()) {
      const auto chunk = chunks_.take();
      if (!chunk) return std::nullopt;
      filling_ = std::make_shared<StagedChunk>(slots_.acquire(call, /*may_wait=*/true), *chunk, piece_bytes_);
      unassigned_bytes_ -= chunk->bytes();
    }
    const auto piece = filling_->pieces.take();
    if (!piece) return std::nullopt;
    return Piece{filling_, *piece, stores()};
  }

  /// A device reads fastest from the cache that all cores share, and slowest from one core's own. Only later
  /// pieces push a piece from the one to the other, so the last ones go straight to memory.
  [[nodiscard]] Stores stores() const {
    return unassigned_bytes_ > uncached_upload_tail_bytes ? Stores::cached : Stores::past_cache;
  }

  void send(const Call& call, StagedChunk& staged) {
    const SlotPool::Lease slot = std::move(staged.slot);
    enqueue_transfer(call, staged.slot_to_device, stream_);
    call.check(backend::record(slot->last_use, stream_.handle));
  }

  SlotPool& slots_;
  const StreamState& stream_;
  ChunkQueue chunks_;
  std::size_t piece_bytes_;
  std::size_t unassigned_bytes_;  ///< In the chunks that have no slot yet.
  backend::PrivateMutex mutex_;
  std::shared_ptr<StagedChunk> filling_;
};

/// A chunk on its way from the device into a slot.
struct PendingDownload {
  SlotPool::Lease slot;
  Region destination;
};

/// Queues the copy of the next chunk into a slot. Nothing if no chunk is left, or without `may_wait` no slot
/// is free.
std::optional<PendingDownload> begin_download(const Call& call, ChunkQueue& queue, const StreamState& stream,
                                              bool may_wait) {
  if (queue.is_empty()) return std::nullopt;
  SlotPool::Lease slot = call.device().gpu.download_slots.acquire(call, may_wait);
  if (!slot) return std::nullopt;
  const auto chunk = queue.take();
  if (!chunk) return std::nullopt;
  enqueue_transfer(call, {chunk->from, packed_like(chunk->from, slot->memory)}, stream);
  call.check(backend::record(slot->last_use, stream.handle));
  return PendingDownload{std::move(slot), chunk->to};
}

/// One thread's part of a download. It empties one slot into the user's memory while the device fills the
/// next.
void download_chunks(const Call& call, ChunkQueue& queue, const StreamState& stream, Stores stores) {
  // A thread that holds a slot never waits for another, so threads cannot hold each other up.
  auto next = begin_download(call, queue, stream, /*may_wait=*/true);
  while (next) {
    PendingDownload current = std::move(*next);
    next = begin_download(call, queue, stream, /*may_wait=*/false);
    call.check(backend::synchronize(current.slot->last_use));
    const Region& destination = current.destination;
    copy_on_host(Transfer{packed_like(destination, current.slot->memory), destination}.flattened(), stores);
    current.slot.reset();
    if (!next) next = begin_download(call, queue, stream, /*may_wait=*/true);
  }
}

void upload_through_slots(const Call& call, const Transfer& transfer, const StreamState& stream) {
  const std::size_t threads = threads_for_copy(transfer.bytes());
  Upload upload(transfer, threads, call.device().gpu.upload_slots, stream);
  // The current device is per thread, so each makes a Call of its own.
  const Operation& operation = call;
  run_on_worker_pool(threads, [&] { upload.run(Call(operation)); });
}

void download_through_slots(const Call& call, const Transfer& transfer, const StreamState& stream) {
  const std::size_t threads = threads_for_copy(transfer.bytes());
  ChunkQueue queue(transfer, transfer.part_bytes(host_parts_per_thread * threads, min_host_chunk_bytes,
                                                 call.device().gpu.download_slots.slot_bytes));
  const Stores stores = transfer.bytes() > max_cached_download_bytes ? Stores::past_cache : Stores::cached;
  const Operation& operation = call;
  run_on_worker_pool(threads, [&] { download_chunks(Call(operation), queue, stream, stores); });
}

void transfer_and_wait(const Call& call, const Transfer& transfer, StreamState& stream) {
  enqueue_transfer(call, transfer, stream);
  stream.synchronize(call);
}

}  // namespace

void upload_from_host(const Call& call, const Transfer& transfer, const Stream& stream) {
  StreamState& queue = state_of(stream);
  const HostRoute route = choose_host_route(transfer.from);
  if (route == HostRoute::direct) return transfer_and_wait(call, transfer, queue);
  if (route == HostRoute::own_slots)
    return after_earlier_work(call, stream,
                              [&](StreamState& idle) { upload_through_slots(call, transfer, idle); });
  // Only a callback can write pageable memory in a stream's order: copies to it have finished when they
  // return. And the vendor may wait for the stream, which must not be for ever.
  if (Callbacks::are_any_pending() || !queue.dependencies.snapshot().are_local()) queue.synchronize(call);
  enqueue_transfer(call, transfer, queue);
}

void download_to_host(const Call& call, const Transfer& transfer, const Stream& stream) {
  StreamState& queue = state_of(stream);
  const HostRoute route = choose_host_route(transfer.to);
  if (route == HostRoute::direct) return transfer_and_wait(call, transfer, queue);
  if (route == HostRoute::own_slots)
    return after_earlier_work(call, stream,
                              [&](StreamState& idle) { download_through_slots(call, transfer, idle); });
  if (!is_any_link_in_use() && queue.dependencies.snapshot().are_local())
    return transfer_and_wait(call, transfer, queue);
  after_earlier_work(call, stream, [&](StreamState& idle) { transfer_and_wait(call, transfer, idle); });
}

}  // namespace polygpu::detail
