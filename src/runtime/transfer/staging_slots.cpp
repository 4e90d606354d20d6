#include "runtime/transfer/staging_slots.hpp"

#include <polygpu/units.hpp>

namespace polygpu::detail {

void SlotPool::GiveBack::operator()(Slot* slot) const noexcept {
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(pool->mutex_);
  pool->idle_.push_back(slot);
  pool->returned_.notify_one();
}

// Null if the host has no more memory to pin but there are slots to make do with.
SlotPool::Slot* SlotPool::add_slot(const Call& call, std::unique_lock<std::mutex>& lock) {
  ++reserved_;
  lock.unlock();
  Slot slot;
  backend::Status status = backend::create_event(false, slot.last_use);
  if (status.ok()) status = backend::allocate_pinned(slot_bytes, slot.memory);
  if (!status.ok() && slot.last_use != nullptr) static_cast<void>(backend::destroy(slot.last_use));
  if (status.ok()) backend::exempt_from_checks(slot.memory);
  lock.lock();
  if (status.ok()) return &slots_.emplace_back(slot);

  --reserved_;
  returned_.notify_all();
  if (status.outcome != backend::Outcome::out_of_memory) call.fail(status);
  if (reserved_ == 0)
    call.fail(text::concat("out of pinned host memory for a staging slot of ", format_bytes(slot_bytes)),
              {.requested = slot_bytes});
  return nullptr;
}

SlotPool::Lease SlotPool::acquire(const Call& call, bool may_wait) {
  const backend::Unobserved unobserved;
  std::unique_lock lock(mutex_);
  while (idle_.empty()) {
    if (Slot* added = has_room() ? add_slot(call, lock) : nullptr) return {added, {this}};
    if (!may_wait) return {nullptr, {this}};
    if (idle_.empty()) returned_.wait(lock);
  }
  Slot* oldest = idle_.front();
  idle_.pop_front();
  const bool may_grow = has_room();
  lock.unlock();

  Lease lease(oldest, {this});
  if (may_grow) {
    if (call.is_done(backend::query(oldest->last_use))) return lease;
    lock.lock();
    Slot* added = has_room() ? add_slot(call, lock) : nullptr;
    lock.unlock();
    if (added != nullptr) return {added, {this}};
  }
  call.check(backend::synchronize(oldest->last_use));
  return lease;
}

}  // namespace polygpu::detail
