#include "sim/check/block_order.hpp"

#include <algorithm>
#include <utility>

namespace polygpu::sim::check {
namespace {

std::uint64_t first_lanes(unsigned count) {
  return count >= 64 ? UINT64_MAX : (std::uint64_t{1} << count) - 1;
}

/// Joins them in pairs, and those in pairs, so that most joins are of small clocks.
Knowledge join_all(std::vector<Knowledge> parts) {
  for (std::size_t stride = 1; stride < parts.size(); stride *= 2) {
    for (std::size_t at = 0; at + stride < parts.size(); at += 2 * stride) parts[at].join(parts[at + stride]);
  }
  return parts.empty() ? Knowledge{} : parts.front();
}

}  // namespace

BlockOrder::BlockOrder(std::uint32_t epoch, VectorClock before_kernel, unsigned warp_size)
    : current_{epoch},
      kernel_(history().epochs[epoch]),
      before_kernel_(std::move(before_kernel)),
      thread_count_(kernel_.block.x * kernel_.block.y * kernel_.block.z),
      warp_shift_(static_cast<unsigned>(std::countr_zero(warp_size))) {}

template <class Visit>
void BlockOrder::for_each_thread(unsigned warp, std::uint64_t lanes, Visit visit) const {
  const unsigned first = warp * warp_size();
  for (lanes &= first_lanes(std::min(warp_size(), thread_count_ - first)); lanes != 0; lanes &= lanes - 1)
    visit(first + static_cast<unsigned>(std::countr_zero(lanes)));
}

void BlockOrder::begin_block(std::uint32_t block) {
  current_.block = block;
  time_ = start_time_ = barrier_time_ = history().segments.add(current_);
  is_open_ = false;
  for (unsigned first = 0; first < thread_count_; first += warp_size()) {
    const std::uint64_t lanes = first_lanes(std::min(warp_size(), thread_count_ - first));
    warps_.at(warp_of(first)) = {.live = lanes, .running = lanes};
  }
}

void BlockOrder::end_block() {
  if (start_time_ == 0) return;
  history().seal(std::exchange(start_time_, 0));
  for (const std::uint32_t segment : unreleased_) history().seal(segment);
  unreleased_.clear();
  for (const auto& own : threads_) {
    if (own) common_.acquired.join(own->acquired);
  }
  acquired_by_ended_.join(common_.acquired);
  lane_times_.clear();
  threads_.clear();
  common_ = {};
}

[[gnu::noinline]] std::uint32_t BlockOrder::open_segment() {
  time_ = history().segments.add(current_);
  is_open_ = true;
  unreleased_.push_back(time_);
  return time_;
}

std::uint32_t BlockOrder::close_segment() {
  is_open_ = false;
  return time_;
}

std::uint32_t BlockOrder::lane_time(unsigned thread, unsigned other) const {
  const std::uint32_t whole_time = warps_.at(warp_of(thread)).whole_time;
  if (lane_times_.empty() || !lane_times_[thread]) return whole_time;
  return std::max(whole_time, lane_times_[thread]->at(lane_of(other)));
}

const Knowledge& BlockOrder::knowledge_of(unsigned thread) const {
  if (threads_.empty()) return common_;
  const std::optional<Thread>& own = threads_[thread];
  return own ? *own : common_;
}

BlockOrder::Thread& BlockOrder::own_knowledge(unsigned thread) {
  threads_.resize(thread_count_);
  std::optional<Thread>& own = threads_[thread];
  return own ? *own : own.emplace(Thread{common_});
}

void BlockOrder::pool_knowledge() {
  std::vector<Knowledge> parts;
  for (auto& own : threads_) {
    if (own) parts.push_back(std::move(*own));
  }
  threads_.clear();
  common_.join(join_all(std::move(parts)));
}

void BlockOrder::pass_barrier() {
  barrier_time_ = close_segment();
  for (Warp& warp : warps_) warp.running = warp.live;
  lane_times_.clear();
  if (!threads_.empty()) pool_knowledge();
}

void BlockOrder::join_lane_times(unsigned warp, std::uint64_t lanes) {
  lane_times_.resize(thread_count_);
  const auto joined = std::make_shared<LaneTimes>();
  const LaneTimes* last = nullptr;
  for_each_thread(warp, lanes, [&](unsigned thread) {
    const LaneTimes* own = lane_times_[thread].get();
    if (own != nullptr && own != last)
      std::ranges::transform(*joined, *own, joined->begin(), std::ranges::max);
    last = own;
    joined->at(lane_of(thread)) = time_;
  });
  for_each_thread(warp, lanes, [&](unsigned thread) { lane_times_[thread] = joined; });
}

void BlockOrder::sync_lanes(unsigned warp, std::uint64_t lanes, bool is_whole_warp) {
  warps_.at(warp).sync_time = close_segment();
  if (is_whole_warp) {
    warps_.at(warp).whole_time = time_;
    lanes = UINT64_MAX;
  } else {
    join_lane_times(warp, lanes);
  }
  if (threads_.empty()) return;

  std::vector<Knowledge> parts;
  for_each_thread(warp, lanes, [&](unsigned thread) {
    if (const auto& own = threads_[thread]) parts.push_back(*own);
  });
  if (parts.empty()) return;
  const Knowledge pooled = join_all(std::move(parts));
  for_each_thread(warp, lanes,
                  [&](unsigned thread) { static_cast<Knowledge&>(own_knowledge(thread)) = pooled; });
}

VectorClock BlockOrder::clock_with(BlockProgress progress) const {
  VectorClock clock = before_kernel_;
  clock.join({{kernel_.timeline, Progress{kernel_.tick - 1, {current_.block, std::move(progress)}}}});
  return clock;
}

Knowledge BlockOrder::share_with_grid() {
  unreleased_.clear();
  Knowledge shared = common_;
  shared.acquired.join(clock_with({barrier_time_, {}}));
  return shared;
}

void BlockOrder::fence(unsigned thread, AtomicScope scope) {
  const unsigned warp = warp_of(thread);
  warps_.at(warp).fence_time = close_segment();
  const bool has_met_lanes = warps_.at(warp).sync_time > barrier_time_;
  std::vector<BlockProgress::ThreadTime> further;
  for_each_thread(warp, has_met_lanes ? UINT64_MAX : lane_bit(thread), [&](unsigned other) {
    further.push_back({other, other == thread ? time_ : lane_time(thread, other)});
  });

  Thread& own = own_knowledge(thread);
  VectorClock before = clock_with({barrier_time_, std::move(further)});
  before.join(own.acquired);
  own.fenced.join(Fenced(before, scope));
}

void BlockOrder::release(SyncObject& object, unsigned thread, AtomicScope scope) {
  const Fenced& fenced = knowledge_of(thread).fenced;
  object.release(fenced, whereabouts(), scope);
  if (scope == AtomicScope::block || fenced.within(AtomicScope::device).empty()) return;
  // What has come since the block's last fence stays its own.
  const std::uint32_t fence_time = std::ranges::max(warps_, {}, &Warp::fence_time).fence_time;
  unreleased_.erase(unreleased_.begin(), std::ranges::upper_bound(unreleased_, fence_time));
}

void BlockOrder::acquire(const SyncObject& object, unsigned thread, AtomicScope scope) {
  Thread& own = own_knowledge(thread);
  const Thread::Acquire now{&object, object.version(), scope};
  if (std::exchange(own.last_acquire, now) == now) return;
  const Fenced found = object.acquire(whereabouts(), scope);
  own.join({found.within(AtomicScope::block), found});
}

}  // namespace polygpu::sim::check
