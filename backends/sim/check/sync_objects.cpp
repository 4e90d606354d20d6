#include "sim/check/sync_objects.hpp"

#include <algorithm>

namespace polygpu::sim::check {
namespace {

constexpr std::array all_scopes{AtomicScope::block, AtomicScope::device, AtomicScope::system};

/// Which of the blocks or devices, or of the one system, the thread is in.
std::uint32_t audience_name(Whereabouts thread, AtomicScope scope) {
  if (scope == AtomicScope::system) return 0;
  return scope == AtomicScope::block ? thread.block : thread.device;
}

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

void SyncObject::release(const Fenced& fenced, Whereabouts thread, AtomicScope scope) {
  std::erase_if(audiences_, [](const Audience& audience) {
    return audience.scope == AtomicScope::block && history().is_sealed(audience.name);
  });
  for (const AtomicScope reach : all_scopes) {
    const std::uint32_t name = audience_name(thread, reach);
    if (reach > scope || name == Whereabouts::nowhere || fenced.within(reach).empty()) continue;
    auto audience = std::ranges::find_if(
        audiences_, [&](const Audience& known) { return known.scope == reach && known.name == name; });
    if (audience == audiences_.end()) audience = audiences_.insert(audience, {reach, name, {}});
    const Fenced before = audience->fenced;
    audience->fenced.join(fenced.seen_from(reach));
    if (audience->fenced != before) ++version_;
  }
}

Fenced SyncObject::acquire(Whereabouts thread, AtomicScope scope) const {
  Fenced found;
  for (const Audience& audience : audiences_) {
    if (audience.scope <= scope && audience.name == audience_name(thread, audience.scope))
      found.join(audience.fenced);
  }
  return found;
}

void SyncObject::forget_releases() { audiences_.clear(); }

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
