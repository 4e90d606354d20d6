#include "sim/check/happens_before.hpp"

#include <algorithm>
#include <utility>

namespace polygpu::sim::check {
namespace {

/// False if the summary shows that the list and `now` are all atomic with one another.
bool may_conflict(const AccessNode& list, AccessRecord now) {
  if (is_plain(now.kind()) || is_plain(list.record.kind())) return true;
  if (list.has_volatile && is_volatile(now.kind())) return true;
  const AtomicScope scope = std::min(list.narrowest, now.scope());
  return scope != AtomicScope::system && std::max(list.spread, history().distance(list.record, now)) > scope;
}

}  // namespace

[[gnu::noinline]] HappensBefore::Before HappensBefore::look_up(AccessRecord earlier, AccessRecord now,
                                                               bool is_shared) const {
  if (is_shared && earlier.segment <= block_->barrier_time()) return Before::block;
  const auto [epoch, block] = history().segments[earlier.segment];
  if (epoch == history().segments[now.segment].epoch) {
    if (block_ == nullptr) return Before::epoch;
    if (block == block_->block()) {
      if (earlier.segment <= block_->barrier_time()) return Before::block;
      if (block_->warp_orders(earlier, now.thread)) return Before::thread;
    }
  } else if (clock_.covers(earlier)) {
    // A record may be covered while others of its segment are not.
    if (clock_.covers(history().epochs[epoch])) known_.at(earlier.segment % known_.size()) = earlier.segment;
    return Before::epoch;
  }
  if (block_ == nullptr) return Before::nothing;
  if (block_->block_has_acquired(earlier)) return Before::block;
  return block_->thread_has_acquired(earlier, now.thread) ? Before::thread : Before::nothing;
}

// Volatile accesses to shared memory pass flags between warps, which is no race. Within one warp they rely on
// lockstep, which is.
bool HappensBefore::conflicts(AccessRecord earlier, AccessRecord now) const {
  if (is_read(earlier.kind()) && is_read(now.kind())) return false;
  if (is_plain(earlier.kind()) || is_plain(now.kind())) return true;
  if (is_volatile(earlier.kind()) && is_volatile(now.kind()))
    return block_->are_in_one_warp(earlier.thread, now.thread);
  return history().distance(earlier, now) > std::min(earlier.scope(), now.scope());
}

HappensBefore::Before HappensBefore::earlier_verdict_on(const AccessNode& list, AccessRecord now) const {
  const std::uint32_t passed_by = list.passed_by.load(std::memory_order_acquire);
  if (passed_by == 0) return Before::nothing;
  const Segment& theirs = history().segments[passed_by];
  const Segment& ours = history().segments[now.segment];
  if (theirs.epoch != ours.epoch) return Before::nothing;
  if (theirs.block == Segment::no_block) return Before::epoch;
  return theirs.block == ours.block ? Before::block : Before::nothing;
}

AccessRecord HappensBefore::race_in(const AccessList& list, AccessRecord now, bool is_shared) const {
  if (!list || (is_read(list->record.kind()) && is_read(now.kind()))) return {};
  Before all = Before::epoch;
  for (const AccessNode* node = list.get(); node != nullptr; node = node->rest.get()) {
    if (const Before rest = earlier_verdict_on(*node, now); rest != Before::nothing) {
      all = std::min(all, rest);
      break;
    }
    if (!may_conflict(*node, now)) return {};
    const Before one = look_up(node->record, now, is_shared);
    if (one == Before::nothing && conflicts(node->record, now)) return node->record;
    all = std::min(all, one);
  }
  if (all >= Before::block) {
    const std::uint32_t passer = all == Before::epoch ? history().epoch_of(now).first_segment : now.segment;
    list->passed_by.store(passer, std::memory_order_release);
  }
  return {};
}

bool HappensBefore::is_any_before(const AccessList& list, AccessRecord now, bool is_shared) const {
  for (const AccessNode* node = list.get(); node != nullptr; node = node->rest.get()) {
    if (is_before(node->record, now, is_shared)) return true;
  }
  return false;
}

// What an atomic races with depends on where it was made, so only one from the same place can replace it.
bool HappensBefore::is_superseded(AccessRecord earlier, AccessRecord now, bool is_shared) const {
  if (earlier.segment == 0 || (is_shared && earlier.segment <= block_->barrier_time())) return true;
  if (!earlier.is_like(now) || !is_before(earlier, now, is_shared)) return false;
  if (is_volatile(now.kind())) return block_->are_in_one_warp(earlier.thread, now.thread);
  return is_plain(now.kind()) || history().distance(earlier, now) == AtomicScope::block ||
         is_superseded_for_epoch(earlier, now);
}

/// The same for any thread of the epoch in place of the one that makes `now`.
bool HappensBefore::is_superseded_for_epoch(AccessRecord earlier, AccessRecord now) const {
  const Epoch& theirs = history().epoch_of(earlier);
  const Epoch& ours = history().epoch_of(now);
  if (!earlier.is_like(now) || (&theirs == &ours && block_ != nullptr) || !clock_.covers(theirs))
    return false;
  return is_plain(now.kind()) || (theirs.is_on_host() && ours.is_on_host()) ||
         history().distance(earlier, now) != AtomicScope::system;
}

bool HappensBefore::stands_for(AccessRecord earlier, AccessRecord now) const {
  if (block_ == nullptr || !earlier.is_like(now)) return false;
  const auto [epoch, block] = history().segments[earlier.segment];
  if (epoch != history().segments[now.segment].epoch) return false;
  if (block == block_->block()) {
    return block_->outlasts(earlier, now.thread) &&
           (!is_volatile(now.kind()) || block_->are_in_one_warp(earlier.thread, now.thread));
  }
  if (!history().is_sealed(earlier.segment)) return false;
  sealed_.at(earlier.segment % sealed_.size()) = earlier.segment;
  return true;
}

[[gnu::noinline]] void HappensBefore::extend(AccessList& list, AccessRecord evicted, AccessRecord now,
                                             bool is_shared) {
  const auto is_outdated = [&](AccessRecord earlier) {
    return is_shared ? earlier.segment <= block_->barrier_time() : is_superseded_for_epoch(earlier, now);
  };
  const auto add = [&] {
    if (is_shared && list && is_outdated(list->record)) list = nullptr;
    list = prepend(evicted, needs_pruning(list) ? pruned(list, Keep::latest, is_outdated) : std::move(list));
  };
  // Where no clock can tell an access from the rest of its epoch, it need not name a thread. Many cells then
  // get the same list.
  const std::uint32_t whole_epoch = history().epoch_of(evicted).first_segment;
  if (evicted.segment != whole_epoch && !history().is_sealed(evicted.segment)) return add();
  evicted.segment = whole_epoch;
  evicted.thread = 0;
  Extension& cached = extensions_.at((evicted.segment + evicted.site) % extensions_.size());
  if (cached.to && cached.from == list && cached.added == evicted && cached.by.is_like(now)) {
    list = cached.to;
    return;
  }
  cached = {list, evicted, now, nullptr};
  add();
  cached.to = list;
}

}  // namespace polygpu::sim::check
