#include "runtime/transfer/peer_slots.hpp"

#include <polygpu/units.hpp>

#include <algorithm>

#include "runtime/stream/event_state.hpp"

namespace polygpu::detail {
namespace {

// One slot being filled, one being drained and one spare. A larger ring is slower on a busy host, presumably
// because it falls out of the processor's cache.
constexpr std::size_t slots_per_ring = 3;
// So many streams can copy from one GPU at once. Further ones take turns with them.
constexpr std::size_t usual_ring_count = 3;

/// Null if the host has no more memory to pin.
std::byte* try_allocating_peer_slot(const Call& call) {
  std::byte* memory = nullptr;
  const backend::Status status = backend::allocate_pinned(PeerSlots::slot_bytes, memory);
  if (status.outcome == backend::Outcome::out_of_memory) return nullptr;
  call.check(status);
  backend::exempt_from_checks(memory);
  return memory;
}

}  // namespace

std::vector<const Event*> PeerSlots::Ring::last_uses() const {
  std::vector<const Event*> events;
  for (const Slot& slot : slots) {
    if (slot.drained) events.push_back(&*slot.drained);
    if (slot.filled) events.push_back(&*slot.filled);
  }
  return events;
}

PeerSlots::Ring* PeerSlots::try_making_ring(const Call& call) {
  std::byte* memory = try_allocating_peer_slot(call);
  if (memory == nullptr) return nullptr;
  Ring& ring = rings_.emplace_back();
  ring.slots.push_back({memory});
  return &ring;
}

void PeerSlots::reserve(const Call& call) {
  if (!rings_.empty() || try_making_ring(call) != nullptr) return;
  call.fail("out of pinned host memory for a staging slot of " + format_bytes(slot_bytes),
            {.requested = slot_bytes});
}

PeerSlots::Ring* PeerSlots::find_idle_ring(const Call& call) {
  const auto found = std::ranges::find_if(rings_, [&](const Ring& ring) {
    return std::ranges::all_of(ring.last_uses(), [&](const Event* use) { return has_ended(call, *use); });
  });
  return found != rings_.end() ? &*found : nullptr;
}

/// For when all rings are busy. One whose copy waits behind a direct transfer is never shared while there is
/// memory for another: if that link died, it would hold up copies that have nothing to do with it.
PeerSlots::Ring& PeerSlots::find_or_make_ring(const Call& call) {
  const auto may_get_stuck = [](const Event* use) { return dependencies_of(*use).include_a_link(); };
  Ring* shared = nullptr;
  for (std::size_t tries = 0; tries < rings_.size() && shared == nullptr; ++tries) {
    Ring& ring = rings_[turn_++ % rings_.size()];
    if (std::ranges::none_of(ring.last_uses(), may_get_stuck)) shared = &ring;
  }
  if (shared == nullptr || rings_.size() < usual_ring_count) {
    if (Ring* made = try_making_ring(call)) return *made;
  }
  return shared != nullptr ? *shared : rings_[turn_++ % rings_.size()];
}

std::vector<PeerSlots::Slot>& PeerSlots::take_ring(const Call& call, const StreamState& stream,
                                                   const Stream& out, std::size_t chunks) {
  reserve(call);
  // The stream's own ring holds it up no more than its earlier copies do. It has to wait for it all the same,
  // since another thread's copy on that stream may not have been joined yet.
  const auto own = std::ranges::find(rings_, &stream, &Ring::user);
  Ring* ring = own != rings_.end() ? &*own : find_idle_ring(call);
  if (ring == nullptr) ring = &find_or_make_ring(call);
  for (const Event* use : ring->last_uses()) {
    if (!has_ended(call, *use)) wait_for_event({out, {}}, *use, WaitFor::order);
  }
  ring->user = &stream;
  // With fewer slots the copy is only slower.
  while (ring->slots.size() < std::min(chunks, slots_per_ring)) {
    std::byte* memory = try_allocating_peer_slot(call);
    if (memory == nullptr) break;
    ring->slots.push_back({memory});
  }
  return ring->slots;
}

}  // namespace polygpu::detail
