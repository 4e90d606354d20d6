#include "sim/check/block_order.hpp"

#include <algorithm>

namespace polygpu::sim::check {

void BlockOrder::begin_block(std::uint32_t block) {
  current_.block = block;
  start_time_ = std::max(close_segment(), history().epochs[current_.epoch].first_segment);
  barrier_time_ = 0;
  warp_times_ = {};
  lane_times_.clear();
  threads_.clear();
  all_threads_ = {};
}

std::uint32_t BlockOrder::close_segment() {
  is_open_ = false;
  return time_;
}

bool BlockOrder::warp_syncs_order(AccessRecord earlier, unsigned thread) const {
  if (earlier.segment <= warp_times_.at(thread / warp_size_)) return true;
  const auto known = lane_times_.find(thread);
  return known != lane_times_.end() && earlier.segment <= known->second.at(earlier.thread % warp_size_);
}

bool BlockOrder::has_acquired(AccessRecord earlier, unsigned thread) const {
  const auto own = threads_.find(thread);
  return (own != threads_.end() && any_prefix_covers(own->second.acquired, earlier)) ||
         any_prefix_covers(all_threads_.acquired, earlier);
}

void BlockOrder::share_with_block(Thread& thread) {
  all_threads_.fence_time = std::max(all_threads_.fence_time, thread.fence_time);
  for (const LogPrefix prefix : thread.acquired) add_prefix(all_threads_.acquired, prefix);
  thread.acquired.clear();
}

void BlockOrder::pass_barrier() {
  barrier_time_ = close_segment();
  for (auto& [number, thread] : threads_) share_with_block(thread);
  threads_.clear();
  lane_times_.clear();
}

// What the lanes have acquired is taken to be the whole block's. That can hide a race, but never invents one.
void BlockOrder::sync_lanes(unsigned warp, std::uint64_t lanes, bool is_whole_warp) {
  const std::uint32_t now = close_segment();
  const auto for_each_thread = [&](auto visit) {
    for (unsigned lane = 0; lane < warp_size_; ++lane) {
      if ((lanes >> lane & 1) != 0) visit(warp * warp_size_ + lane);
    }
  };
  if (!threads_.empty()) {
    for_each_thread([&](unsigned thread) {
      if (const auto own = threads_.find(thread); own != threads_.end()) share_with_block(own->second);
    });
  }
  if (is_whole_warp) {
    warp_times_.at(warp) = now;
    return;
  }
  LaneTimes joined{};
  for_each_thread([&](unsigned thread) {
    std::ranges::transform(joined, lane_times_[thread], joined.begin(), std::ranges::max);
    joined.at(thread % warp_size_) = now;
  });
  for_each_thread([&](unsigned thread) { lane_times_[thread] = joined; });
}

void BlockOrder::fence(unsigned thread) {
  segment();  // so that the time is not 0
  threads_[thread].fence_time = close_segment();
}

void BlockOrder::release(const void* object, unsigned thread) {
  const auto own = threads_.find(thread);
  const std::uint32_t fence_time = own != threads_.end() ? own->second.fence_time : 0;
  if (fence_time == 0 && all_threads_.fence_time == 0) return;
  std::vector<LogPrefix> acquired = all_threads_.acquired;
  if (own != threads_.end()) std::ranges::copy(own->second.acquired, std::back_inserter(acquired));
  std::uint32_t warp_time = warp_times_.at(thread / warp_size_);
  if (const auto known = lane_times_.find(thread); known != lane_times_.end())
    warp_time = std::max(warp_time, std::ranges::max(known->second));
  check::release(object, {current_, thread, warp_size_, fence_time, warp_time, barrier_time_, time_},
                 kernel_clock_, acquired);
}

void BlockOrder::acquire(const void* object, unsigned thread) {
  VectorClock found{};
  check::acquire(object, found.prefixes);
  if (found.prefixes.empty()) return;
  add_prefix(threads_[thread].acquired, found.prefixes[0]);
  if (acquired_clock.ticks.empty()) acquired_clock.ticks = kernel_clock_.ticks;
  acquired_clock.join(found);
}

}  // namespace polygpu::sim::check
