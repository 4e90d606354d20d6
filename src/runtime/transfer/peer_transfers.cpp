// Copies between devices that have no direct link, or none that can be trusted.
#include <polygpu/buffer.hpp>

#include <mutex>
#include <vector>

#include "runtime/trace/trace.hpp"
#include "runtime/transfer/transfers.hpp"

namespace polygpu::detail {
namespace {

// A copy is cut into so many chunks that its download and its upload mostly overlap, unless they would be so
// short that the calls took longer than the bytes.
constexpr std::size_t wanted_peer_chunks = 8;
constexpr std::size_t min_peer_chunk_bytes = std::size_t{1} << 20;

/// Downloads each chunk into the next slot on `out`, and uploads it from there on `in`. `out` must come after
/// the slots' earlier uses.
void relay(const Operation& operation, const Chunks& chunks, std::vector<PeerSlots::Slot>& slots,
           const Stream& out, const Stream& in) {
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    const Transfer chunk = chunks[index];
    PeerSlots::Slot& slot = slots[index % slots.size()];
    const Region staged = packed_like(chunk.from, slot.memory);
    if (index >= slots.size() && slot.drained) out.wait(*slot.drained, {});
    enqueue_transfer(Call(operation.on(state_of(out).device)), {chunk.from, staged}, state_of(out));
    in.wait(slot.filled.emplace(out.record({})), {});
    enqueue_transfer(Call(operation.on(state_of(in).device)), {staged, chunk.to}, state_of(in));
    slot.drained = in.record({});
  }
}

void relay_through_shared_slots(const Operation& operation, const Chunks& chunks, const Stream& stream,
                                const Stream& out, const Stream& in) {
  const Call call(operation.on(state_of(out).device));
  PeerSlots& shared = call.device().gpu.peer_slots;
  const std::scoped_lock lock(shared.mutex);
  relay(operation, chunks, shared.take_ring(call, state_of(stream), out, chunks.size()), out, in);
}

// A graph runs at times that the shared slots know nothing of, so it gets two of its own.
void relay_through_graph_slots(const Operation& operation, const Chunks& chunks, const Stream& out,
                               const Stream& in) {
  const std::size_t slot_bytes = chunks[0].bytes();
  PinnedBuffer<std::byte> memory({out, operation.where()}, 2 * slot_bytes);
  std::vector<PeerSlots::Slot> slots(2);
  slots[0].memory = memory.data();
  slots[1].memory = memory.data() + slot_bytes;
  relay(operation, chunks, slots, out, in);
}

}  // namespace

void reserve_staging(const Operation& operation, DeviceState& source) {
  const Call call(operation.on(source));
  const std::scoped_lock lock(source.gpu.peer_slots.mutex);
  source.gpu.peer_slots.reserve(call);
}

void stage_between_devices(const Operation& operation, const Transfer& transfer, const Stream& stream) {
  const Chunks chunks(transfer,
                      transfer.part_bytes(wanted_peer_chunks, min_peer_chunk_bytes, PeerSlots::slot_bytes));
  on_device(stream, *transfer.from.origin.device, [&](const Stream& out) {
    on_device(stream, *transfer.to.origin.device, [&](const Stream& in) {
      const trace::Work traced(state_of(in),
                               [&] { return trace::copy_label(transfer.from, transfer.to, "staged"); });
      if (state_of(stream).is_capturing()) return relay_through_graph_slots(operation, chunks, out, in);
      relay_through_shared_slots(operation, chunks, stream, out, in);
    });
  });
}

}  // namespace polygpu::detail
