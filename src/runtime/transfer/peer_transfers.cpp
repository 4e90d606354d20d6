// Copies between devices that have no direct link, or none that can be trusted.
#include <polygpu/buffer.hpp>
#include <polygpu/units.hpp>

#include <algorithm>
#include <vector>

#include "runtime/trace/trace.hpp"
#include "runtime/transfer/transfers.hpp"

namespace polygpu::detail {
namespace {

// A copy is cut into so many chunks that its download and its upload mostly overlap, unless they would be so
// short that the calls took longer than the bytes.
constexpr std::size_t wanted_peer_chunks = 8;
constexpr std::size_t min_peer_chunk_bytes = std::size_t{1} << 20;
// One copy goes round three slots: one being filled, one being drained and one spare. A larger ring is slower
// on a busy host, presumably because it falls out of the processor's cache. The next copy takes the next
// slots, so that the two can overlap.
constexpr std::size_t slots_per_copy = 3;

/// Downloads a chunk into the slot on `out`, once the slot is free, and uploads it from there on `in`.
void relay(const Operation& operation, const Transfer& chunk, PeerSlots::Slot& slot, const Stream& out,
           const Stream& in) {
  const Region staged = packed_like(chunk.from, slot.memory);
  if (slot.drained) out.wait(*slot.drained, {});
  enqueue_transfer(Call(operation.on(state_of(out).device)), {chunk.from, staged}, state_of(out));
  slot.drained = out.record({});
  in.wait(*slot.drained, {});
  enqueue_transfer(Call(operation.on(state_of(in).device)), {staged, chunk.to}, state_of(in));
  slot.drained = in.record({});
}

void relay_through_shared_slots(const Operation& operation, const Chunks& chunks, const Stream& out,
                                const Stream& in) {
  const Call call(operation.on(state_of(out).device));
  PeerSlots& ring = call.device().gpu.peer_slots;
  const std::scoped_lock lock(ring.mutex);
  const std::size_t first_slot = ring.turn;
  ring.turn += std::min(chunks.size(), slots_per_copy);
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    PeerSlots::Slot& slot = ring.slots.at((first_slot + index % slots_per_copy) % ring.slots.size());
    if (slot.memory == nullptr) {
      const backend::Status status = backend::allocate_pinned(PeerSlots::slot_bytes, slot.memory);
      if (status.outcome == backend::Outcome::out_of_memory) {
        call.fail("out of pinned host memory for a staging slot of " + format_bytes(PeerSlots::slot_bytes),
                  {.requested = PeerSlots::slot_bytes});
      }
      call.check(status);
      backend::exempt_from_checks(slot.memory);
    }
    if (slot.drained && state_of(slot.drained->device()).gpu.loss() != nullptr) slot.drained.reset();
    relay(operation, chunks[index], slot, out, in);
  }
}

// A graph runs at times that the shared slots know nothing of, so it gets two of its own.
void relay_through_graph_slots(const Operation& operation, const Chunks& chunks, const Stream& out,
                               const Stream& in) {
  const std::size_t slot_bytes = chunks[0].bytes();
  PinnedBuffer<std::byte> memory({out, operation.where()}, 2 * slot_bytes);
  std::array<PeerSlots::Slot, 2> slots{{{memory.data(), {}}, {memory.data() + slot_bytes, {}}}};
  for (std::size_t index = 0; index < chunks.size(); ++index)
    relay(operation, chunks[index], slots.at(index % 2), out, in);
}

}  // namespace

void stage_between_devices(const Operation& operation, const Transfer& transfer, const Stream& stream) {
  const Chunks chunks(transfer,
                      transfer.part_bytes(wanted_peer_chunks, min_peer_chunk_bytes, PeerSlots::slot_bytes));
  on_device(stream, *transfer.from.origin.device, [&](const Stream& out) {
    on_device(stream, *transfer.to.origin.device, [&](const Stream& in) {
      const trace::Work traced(state_of(in),
                               [&] { return trace::copy_label(transfer.from, transfer.to, "staged"); });
      if (state_of(stream).is_capturing()) return relay_through_graph_slots(operation, chunks, out, in);
      relay_through_shared_slots(operation, chunks, out, in);
    });
  });
}

}  // namespace polygpu::detail
