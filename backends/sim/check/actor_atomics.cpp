// The Actor's part in synchronizing through memory: atomics, volatile accesses, fences and the host's locks.
#include <utility>

#include "sim/check/actor.hpp"

namespace polygpu::sim::check {

using Effect = Atomic::Effect;

void Actor::atomic(const Atomic& atomic, const std::function<Atomic::Outcome()>& carry_out) {
  if (atomic.is_release && block_) fence(atomic.scope);
  finish_deferred();
  const auto address = reinterpret_cast<std::uintptr_t>(atomic.word);
  Located located = locate(address, atomic.bytes, AccessKind::atomic_read, atomic.return_address);
  MemoryAccess& access = located.access;
  // A wild pointer must fault before the lock is taken.
  static_cast<void>(*static_cast<const volatile char*>(atomic.word));

  AtomicScope scope = block_ ? atomic.scope : AtomicScope::system;
  if (access.region != nullptr && access.region->space == Region::Space::shared) scope = AtomicScope::block;
  Atomic::Outcome outcome{};
  Shadow::Verdict verdict;
  {
    const LockedSyncObject object(address);
    outcome = carry_out();
    const AccessKind kind =
        outcome.effect == Effect::load ? AccessKind::atomic_read : AccessKind::atomic_write;
    access.record = access.record.as(kind, scope);
    if (outcome.comparison && located.shadow != nullptr)
      recent_reads_.note_compare_exchange(access, *outcome.comparison);
    verdict = synchronize(object, located, outcome.effect, atomic.is_release);
  }
  if (located.shadow == nullptr) return;
  if (block_ && !may_reach(*access.region, access.record.kind()) &&
      may_reach(*access.region, AccessKind::read))
    report_no_peer_access(access);
  note_for_unwritten_reads(access);
  const bool uses_value = outcome.effect == Effect::load || outcome.effect == Effect::update;
  if (!report_races(access, verdict) && uses_value) note_unwritten_read(located, verdict);
}

// A volatile access counts as a relaxed atomic for the whole system. On the host, a store also releases.
[[gnu::noinline]] void Actor::volatile_access(std::uintptr_t address, std::size_t bytes, AccessKind kind,
                                              const void* return_address) {
  finish_poll();
  recent_reads_.note_other_access();
  const bool is_load = is_read(kind);
  Located located = locate(address, bytes, kind, return_address);
  if (located.shadow == nullptr) return;
  AccessRecord& now = located.access.record;
  if (located.access.region->space != Region::Space::shared)
    now = now.as(is_load ? AccessKind::atomic_read : AccessKind::atomic_write, AtomicScope::system);
  const bool is_unwritten_copy = note_for_unwritten_reads(located.access) == AccessKind::unwritten_copy;

  Shadow::Verdict verdict;
  {
    const LockedSyncObject object(address);
    verdict = synchronize(object, located, is_load ? Effect::load : Effect::store, !block_);
    if (is_load) poll_ = {located, object.find() != nullptr ? object.find()->version() : 0};
  }
  if (is_unwritten_copy) located.shadow->mark_unwritten({located.offset(), bytes});
  if (!report_races(located.access, verdict) && is_load) note_unwritten_read(located, verdict);
}

void Actor::finish_poll() {
  if (!poll_) return;
  auto [read, version] = *poll_;
  poll_.reset();
  const LockedSyncObject object(read.access.address);
  if (object.find() != nullptr && object.find()->version() != version)
    synchronize(object, read, Effect::load, false);
}

/// Acquires, checks the access against shadow memory, and releases.
Shadow::Verdict Actor::synchronize(const LockedSyncObject& object, Located& located, Effect effect,
                                   bool is_release) {
  const AccessRecord now = located.access.record;
  if (SyncObject* known = object.find()) {
    const bool was_overwritten =
        located.shadow != nullptr && !located.shadow->has_atomic_write(located.offset());
    if (effect == Effect::store || was_overwritten) known->forget_releases();
    acquire(*known, now);
  }
  const bool releases =
      effect != Effect::load && (block_ ? block_->has_fenced(now.thread) : is_release || has_fenced_);
  Shadow::Verdict verdict;
  if (located.shadow != nullptr)
    verdict = located.shadow->access(located.offset(), located.access.bytes, now, order_, releases && block_);
  if (releases && block_) {
    block_->release(object.find_or_add(), now.thread, now.scope());
  } else if (releases) {
    epoch_ = 0;
    object.find_or_add().release({timeline_.clock, AtomicScope::system});
  }
  return verdict;
}

void Actor::acquire(const SyncObject& object, AccessRecord reader) {
  if (block_) return block_->acquire(object, reader.thread, reader.scope());
  timeline_.clock.join(object.acquire().within(AtomicScope::system));
}

// A lock-free pop follows the pointer that it has guessed before it swaps.
void Actor::acquire_for_guess(const MemoryAccess& read) {
  Located as_atomic{read, nullptr};
  as_atomic.access.record = read.record.as(AccessKind::atomic_read, AtomicScope::system);
  const LockedSyncObject object(read.address);
  synchronize(object, as_atomic, Effect::load, false);
  poll_ = {as_atomic, object.find() != nullptr ? object.find()->version() : 0};
}

void Actor::fence(AtomicScope scope) {
  finish_deferred();
  has_fenced_ = true;
  if (block_) block_->fence(running_thread(), scope);
}

void Actor::release_to_block(const void* barrier) {
  fence(AtomicScope::block);
  const LockedSyncObject locked(reinterpret_cast<std::uintptr_t>(barrier));
  block()->release(locked.find_or_add(), running_thread(), AtomicScope::block);
}

void Actor::acquire_from_block(const void* barrier) {
  finish_deferred();
  const LockedSyncObject locked(reinterpret_cast<std::uintptr_t>(barrier));
  block()->acquire(locked.find_or_add(), running_thread(), AtomicScope::block);
}

void Actor::release(const void* object) {
  const VectorClock clock = release_clock();
  if (clock.empty()) return;
  const LockedSyncObject locked(reinterpret_cast<std::uintptr_t>(object));
  locked.find_or_add().release({clock, AtomicScope::system});
}

void Actor::acquire(const void* object) {
  finish_deferred();
  const LockedSyncObject locked(reinterpret_cast<std::uintptr_t>(object));
  if (const SyncObject* known = locked.find()) acquire(*known, {});
}

VectorClock Actor::release_clock() {
  finish_deferred();
  epoch_ = 0;
  return timeline_.clock;
}

void Actor::join(const VectorClock& clock) {
  finish_deferred();
  timeline_.clock.join(clock);
}

}  // namespace polygpu::sim::check
