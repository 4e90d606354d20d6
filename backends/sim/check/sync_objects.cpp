#include "sim/check/sync_objects.hpp"

#include <algorithm>

namespace polygpu::sim::check {
namespace {

constexpr std::array all_scopes{AtomicScope::block, AtomicScope::device, AtomicScope::system};

}  // namespace

Fenced::Fenced(const VectorClock& clock, AtomicScope scope) {
  std::fill_n(clocks_.begin(), static_cast<int>(scope) + 1, clock);
}

Fenced Fenced::seen_from(AtomicScope distance) const {
  Fenced seen = *this;
  std::fill_n(seen.clocks_.begin(), static_cast<int>(distance), within(distance));
  return seen;
}

// Neighbouring scopes usually have the same clock, and then one join serves both.
void Fenced::join(const Fenced& other) {
  VectorClock last_joined;
  for (std::size_t scope = 0; scope < clocks_.size(); ++scope) {
    VectorClock& ours = clocks_.at(scope);
    const VectorClock& theirs = other.clocks_.at(scope);
    if (theirs.empty()) return;
    if (scope != 0 && ours == last_joined && theirs == other.clocks_.at(scope - 1)) {
      ours = clocks_.at(scope - 1);
    } else {
      last_joined = ours;
      ours.join(theirs);
    }
  }
}

SyncObject::Audience SyncObject::audience_of(Whereabouts thread, AtomicScope scope) {
  if (scope == AtomicScope::system) return {scope, 0};
  return {scope, scope == AtomicScope::block ? thread.block : thread.device};
}

// Only when the map has doubled, so that the cost for each release stays the same.
void SyncObject::forget_ended_blocks() {
  if (released_.size() <= 2 * size_after_forgetting_) return;
  std::erase_if(released_, [](const auto& entry) {
    const auto [scope, name] = entry.first;
    return scope == AtomicScope::block && history().is_sealed(name);
  });
  size_after_forgetting_ = released_.size();
}

void SyncObject::release(const Fenced& fenced, Whereabouts thread, AtomicScope scope) {
  forget_ended_blocks();
  for (const AtomicScope reach : all_scopes) {
    const Audience audience = audience_of(thread, reach);
    if (reach > scope || audience.second == Whereabouts::nowhere || fenced.within(reach).empty()) continue;
    Fenced& released = released_[audience];
    const Fenced before = released;
    released.join(fenced.seen_from(reach));
    if (released != before) ++version_;
  }
}

Fenced SyncObject::acquire(Whereabouts thread, AtomicScope scope) const {
  Fenced found;
  for (const AtomicScope reach : all_scopes) {
    const auto released = released_.find(audience_of(thread, reach));
    if (reach <= scope && released != released_.end()) found.join(released->second);
  }
  return found;
}

void SyncObject::forget_releases() {
  released_.clear();
  size_after_forgetting_ = 0;
}

LockedSyncObject::LockedSyncObject(std::uintptr_t address)
    : address_(address), stripe_(stripe_of(address)), lock_(stripe_.lock) {}

SyncObject* LockedSyncObject::find() const {
  const auto found = stripe_.objects.find(address_);
  return found != stripe_.objects.end() ? &found->second : nullptr;
}

LockedSyncObject::Stripe& LockedSyncObject::stripe_of(std::uintptr_t address) {
  constexpr std::size_t count = 61;  // a prime, so that words at any stride spread out
  static auto& stripes = *new std::array<Stripe, count>;
  return stripes.at(address % count);
}

}  // namespace polygpu::sim::check
