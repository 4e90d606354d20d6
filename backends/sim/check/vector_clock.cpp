#include "sim/check/vector_clock.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace polygpu::sim::check {

BlockProgress::BlockProgress(std::uint32_t barrier_time, std::vector<ThreadTime> further)
    : barrier_time_(barrier_time), latest_time_(barrier_time), hash_(mix_into(0, barrier_time)) {
  std::erase_if(further, [&](ThreadTime own) { return own.time <= barrier_time; });
  if (further.empty()) return;
  latest_time_ = std::ranges::max(further, {}, &ThreadTime::time).time;
  for (const auto [thread, time] : further) hash_ = mix_into(hash_, std::uint64_t{thread} << 32 | time);
  further_ = std::make_shared<const std::vector<ThreadTime>>(std::move(further));
}

bool BlockProgress::covers(AccessRecord access) const noexcept {
  if (access.segment <= barrier_time_) return true;
  if (access.segment > latest_time_) return false;
  const auto thread = static_cast<std::uint32_t>(access.thread);
  const auto own = std::ranges::lower_bound(*further_, thread, {}, &ThreadTime::thread);
  return own != further_->end() && own->thread == thread && access.segment <= own->time;
}

BlockProgress joined(const BlockProgress& ours, const BlockProgress& theirs) {
  if (ours.latest_time_ <= theirs.barrier_time_ || ours == theirs) return theirs;
  if (theirs.latest_time_ <= ours.barrier_time_) return ours;

  // Each has a thread that has come further than the other's barrier, so both have passed the same barrier.
  const auto& our_threads = *ours.further_;
  const auto& their_threads = *theirs.further_;
  std::vector<BlockProgress::ThreadTime> both(our_threads.size() + their_threads.size());
  const auto latest_first = [](auto one, auto other) {
    return one.thread != other.thread ? one.thread < other.thread : one.time > other.time;
  };
  std::ranges::merge(our_threads, their_threads, both.begin(), latest_first);
  both.erase(std::ranges::unique(both, {}, &BlockProgress::ThreadTime::thread).begin(), both.end());
  if (both == their_threads) return theirs;
  if (both == our_threads) return ours;
  return {ours.barrier_time_, std::move(both)};
}

Progress joined(const Progress& ours, const Progress& theirs) {
  if (ours.tick != theirs.tick) return ours.tick > theirs.tick ? ours : theirs;
  return {ours.tick, joined(ours.blocks, theirs.blocks)};
}

bool VectorClock::covers(const Epoch& epoch) const noexcept {
  const Progress* progress = timelines.find(epoch.timeline);
  return progress != nullptr && progress->tick >= epoch.tick;
}

bool VectorClock::covers(AccessRecord access) const noexcept {
  const Epoch& epoch = history().epoch_of(access);
  const Progress* progress = timelines.find(epoch.timeline);
  if (progress == nullptr) return false;
  if (progress->tick + 1 != epoch.tick) return progress->tick >= epoch.tick;
  const BlockProgress* block = progress->blocks.find(history().segments[access.segment].block);
  return block != nullptr && block->covers(access);
}

Timeline::Timeline() {
  static constinit std::atomic<std::uint32_t> timelines = 0;
  number_ = timelines++;
}

std::uint32_t Timeline::begin(Epoch epoch) {
  epoch.timeline = number_;
  epoch.tick = ++tick_;
  before_epoch = clock;
  clock.join({{number_, Progress{tick_}}});
  const std::uint32_t added = history().epochs.add(epoch);
  history().epochs[added].first_segment = history().segments.add({added});
  return added;
}

}  // namespace polygpu::sim::check
