// Happens-before among the threads of a running block: barriers, warp operations, and fences with atomics.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "sim/check/order.hpp"

namespace polygpu::sim::check {

/// A "time" here is a segment's number (history.hpp): each synchronization closes the block's segment, and
/// the next access opens a new one. An Actor owns this, and reuses it for each block that its host thread
/// runs; no lock.
class BlockOrder {
 public:
  BlockOrder(std::uint32_t epoch, const VectorClock& kernel_clock, unsigned warp_size)
      : current_{epoch, 0}, kernel_clock_(kernel_clock), warp_size_(warp_size) {}

  void begin_block(std::uint32_t block);
  [[nodiscard]] std::uint32_t block() const noexcept { return current_.block; }
  [[nodiscard]] bool are_in_one_warp(unsigned one, unsigned other) const noexcept {
    return one / warp_size_ == other / warp_size_;
  }

  /// All accesses to the block's shared memory up to here come before whatever its threads do now.
  [[nodiscard]] std::uint32_t shared_horizon() const noexcept { return std::max(start_time_, barrier_time_); }

  /// For an access that is made now.
  std::uint32_t segment() {
    if (!is_open_) time_ = history().segments.add(current_);
    is_open_ = true;
    return time_;
  }

  /// Whether an access of this block happens before what `thread` does now, by barriers and warp operations.
  [[nodiscard]] bool orders(AccessRecord earlier, unsigned thread) const {
    return earlier.thread == thread || earlier.segment <= barrier_time_ ||
           (are_in_one_warp(earlier.thread, thread) && warp_syncs_order(earlier, thread));
  }
  /// The same for any access, by what the thread has acquired.
  [[nodiscard]] bool has_acquired(AccessRecord earlier, unsigned thread) const;

  void pass_barrier();
  void sync_lanes(unsigned warp, std::uint64_t lanes, bool is_whole_warp);
  void fence(unsigned thread);
  /// Does nothing unless a fence has come before.
  void release(const void* object, unsigned thread);
  void acquire(const void* object, unsigned thread);

  /// What the kernel's threads have acquired, as far as later work on its stream may need it.
  VectorClock acquired_clock;

 private:
  struct Thread {
    std::uint32_t fence_time = 0;
    std::vector<LogPrefix> acquired;
  };
  static constexpr std::size_t max_lanes = 64;
  static constexpr std::size_t max_warps = 32;  // 1024 threads in warps of 32

  /// A vector clock within a warp: for each lane, the time up to which its accesses happen before.
  using LaneTimes = std::array<std::uint32_t, max_lanes>;

  [[nodiscard]] bool warp_syncs_order(AccessRecord earlier, unsigned thread) const;
  std::uint32_t close_segment();
  void share_with_block(Thread& thread);

  Segment current_;  ///< The kernel's epoch and the running block.
  const VectorClock& kernel_clock_;
  unsigned warp_size_;

  std::uint32_t time_ = 0;  ///< The latest segment.
  bool is_open_ = false;    ///< Whether accesses still go into it.
  std::uint32_t start_time_ = 0;
  std::uint32_t barrier_time_ = 0;
  std::array<std::uint32_t, max_warps> warp_times_{};  ///< When each whole warp last synchronized.
  std::map<unsigned, LaneTimes> lane_times_;  ///< By thread, after a part of a warp has synchronized.
  std::map<unsigned, Thread> threads_;        ///< Those that have fenced or acquired.
  Thread all_threads_;  ///< The fences and acquires that barriers have passed on to the whole block.
};

}  // namespace polygpu::sim::check
