#include "sim/check/block_order.hpp"

#include <algorithm>

namespace polygpu::sim::check {

void BlockOrder::begin_block(std::uint32_t block) {
  of_.block = block;
  start_time_ = std::max(close_segment(), history().events[of_.event].first_segment);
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

bool BlockOrder::lanes_order(Record earlier, unsigned thread) const {
  if (earlier.segment <= warp_times_.at(thread / warp_size_)) return true;
  const auto known = lane_times_.find(thread);
  return known != lane_times_.end() && earlier.segment <= known->second.at(earlier.thread % warp_size_);
}

bool BlockOrder::has_acquired(Record earlier, unsigned thread) const {
  const auto own = threads_.find(thread);
  return (own != threads_.end() && tell_of(own->second.acquired, earlier)) ||
         tell_of(all_threads_.acquired, earlier);
}

void BlockOrder::share_with_block(Thread& thread) {
  all_threads_.fence_time = std::max(all_threads_.fence_time, thread.fence_time);
  for (const Excerpt excerpt : thread.acquired) add_excerpt(all_threads_.acquired, excerpt);
  thread.acquired.clear();
}

void BlockOrder::pass_barrier() {
  barrier_time_ = close_segment();
  for (auto& [number, thread] : threads_) share_with_block(thread);
  threads_.clear();
  lane_times_.clear();
}

// What the lanes have acquired is generously taken to be the whole block's.
void BlockOrder::meet(unsigned warp, std::uint64_t lanes, bool is_whole_warp) {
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
  std::vector<Excerpt> acquired = all_threads_.acquired;
  if (own != threads_.end()) std::ranges::copy(own->second.acquired, std::back_inserter(acquired));
  std::uint32_t warp_time = warp_times_.at(thread / warp_size_);
  if (const auto known = lane_times_.find(thread); known != lane_times_.end())
    warp_time = std::max(warp_time, std::ranges::max(known->second));
  check::release(object, {of_, thread, warp_size_, fence_time, warp_time, barrier_time_, time_}, of_kernel_,
                 acquired);
}

void BlockOrder::acquire(const void* object, unsigned thread) {
  Knowledge found{};
  check::acquire(object, found.excerpts);
  if (found.excerpts.empty()) return;
  add_excerpt(threads_[thread].acquired, found.excerpts[0]);
  if (learned.ticks.empty()) learned.ticks = of_kernel_.ticks;
  learned.join(found);
}

}  // namespace polygpu::sim::check
