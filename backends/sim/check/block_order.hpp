// Happens-before among the threads of a running block: barriers, warp operations, and fences with atomics.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sim/check/sync_objects.hpp"

namespace polygpu::sim::check {

/// What a kernel's thread has learnt through fences and atomics. Barriers and warp operations pass it on.
struct Knowledge {
  VectorClock acquired;  ///< It happens before what the thread does next.
  Fenced fenced;         ///< The thread's atomic writes release it.

  void join(const Knowledge& other) {
    acquired.join(other.acquired);
    fenced.join(other.fenced);
  }
};

/// A "time" here is a segment's number (history.hpp): each synchronization closes the block's segment, and
/// the next access opens a new one. An Actor owns this, and reuses it for each block that its host thread
/// runs; no lock.
class BlockOrder {
 public:
  /// `before_kernel` is all that happens before the kernel starts.
  BlockOrder(std::uint32_t epoch, VectorClock before_kernel, unsigned warp_size);

  void begin_block(std::uint32_t block);
  void end_block();
  [[nodiscard]] std::uint32_t block() const noexcept { return current_.block; }
  [[nodiscard]] unsigned thread_count() const noexcept { return thread_count_; }
  [[nodiscard]] unsigned warp_size() const noexcept { return 1U << warp_shift_; }
  [[nodiscard]] Whereabouts whereabouts() const noexcept {
    return {start_time_, static_cast<std::uint32_t>(kernel_.device)};
  }
  [[nodiscard]] bool are_in_one_warp(unsigned one, unsigned other) const noexcept {
    return warp_of(one) == warp_of(other);
  }

  /// A segment with no accesses. Those of earlier blocks to the same shared memory are older.
  [[nodiscard]] std::uint32_t start_time() const noexcept { return start_time_; }
  /// All of the block's accesses up to here come before whatever its threads do now.
  [[nodiscard]] std::uint32_t barrier_time() const noexcept { return barrier_time_; }

  /// For an access that is made now.
  std::uint32_t segment() { return is_open_ ? time_ : open_segment(); }

  /// Whether an access of this block happens before what `thread` does now, by program order or warp
  /// operations.
  [[nodiscard]] bool warp_orders(AccessRecord earlier, unsigned thread) const {
    return earlier.thread == thread ||
           (are_in_one_warp(earlier.thread, thread) && earlier.segment <= lane_time(thread, earlier.thread));
  }
  [[nodiscard]] bool block_has_acquired(AccessRecord earlier) const {
    return common_.acquired.covers(earlier);
  }
  [[nodiscard]] bool thread_has_acquired(AccessRecord earlier, unsigned thread) const {
    return !threads_.empty() && knowledge_of(thread).acquired.covers(earlier);
  }

  /// Whether nothing can come after an access of this block without also coming after what `thread` does now.
  /// That is so if its thread has stopped, and has told nobody of it.
  [[nodiscard]] bool outlasts(AccessRecord earlier, unsigned thread) const noexcept {
    const Warp& warp = warps_[warp_of(earlier.thread)];
    if (earlier.segment <= std::max(barrier_time_, warp.fence_time)) return false;
    return warp.running == 0 ||
           (are_in_one_warp(earlier.thread, thread) && earlier.segment > warp.sync_time &&
            (warp.running & lane_bit(earlier.thread)) == 0);
  }

  void arrive_at_barrier(unsigned thread) { warps_[warp_of(thread)].running &= ~lane_bit(thread); }
  void end_thread(unsigned thread) {
    arrive_at_barrier(thread);
    warps_[warp_of(thread)].live &= ~lane_bit(thread);
  }
  void pass_barrier();
  /// Those lanes of a whole warp that have returned count as taking part.
  void sync_lanes(unsigned warp, std::uint64_t lanes, bool is_whole_warp);
  /// Just after a barrier: what the block gives to the others at the grid's barrier, and what it takes.
  Knowledge share_with_grid();
  void learn_from_grid(const Knowledge& knowledge) { common_.join(knowledge); }

  void fence(unsigned thread, AtomicScope scope);
  /// Whether an atomic write by the thread would release anything.
  [[nodiscard]] bool has_fenced(unsigned thread) const { return !knowledge_of(thread).fenced.empty(); }
  void release(SyncObject& object, unsigned thread, AtomicScope scope);
  void acquire(const SyncObject& object, unsigned thread, AtomicScope scope);

  /// What the threads of the blocks that have ended acquired. It happens before later work on the stream.
  [[nodiscard]] const VectorClock& acquired_by_ended_blocks() const noexcept { return acquired_by_ended_; }

 private:
  static constexpr std::size_t max_lanes = 64;
  static constexpr std::size_t max_warps = 32;  // 1024 threads in warps of 32

  /// A vector clock within a warp: for each lane, the time up to which its accesses happen before.
  using LaneTimes = std::array<std::uint32_t, max_lanes>;

  struct Warp {
    std::uint64_t live = 0;        ///< The lanes that have not returned.
    std::uint64_t running = 0;     ///< Of them, those that do not wait at the barrier.
    std::uint32_t whole_time = 0;  ///< When all its lanes last synchronized.
    std::uint32_t sync_time = 0;   ///< When any did.
    std::uint32_t fence_time = 0;  ///< When any last fenced.
  };

  struct Thread : Knowledge {
    /// Its last acquire, which a spinning thread repeats many times.
    struct Acquire {
      const SyncObject* object = nullptr;
      std::uint64_t version = 0;
      AtomicScope scope{};
      friend bool operator==(const Acquire&, const Acquire&) = default;
    } last_acquire{};
  };

  [[nodiscard]] unsigned warp_of(unsigned thread) const noexcept { return thread >> warp_shift_; }
  [[nodiscard]] unsigned lane_of(unsigned thread) const noexcept { return thread & (warp_size() - 1); }
  [[nodiscard]] std::uint64_t lane_bit(unsigned thread) const noexcept {
    return std::uint64_t{1} << lane_of(thread);
  }
  template <class Visit>
  void for_each_thread(unsigned warp, std::uint64_t lanes, Visit visit) const;

  std::uint32_t open_segment();
  std::uint32_t close_segment();
  /// Up to when the accesses of `other`, in the same warp, happen before what `thread` does now.
  [[nodiscard]] std::uint32_t lane_time(unsigned thread, unsigned other) const;
  void join_lane_times(unsigned warp, std::uint64_t lanes);
  [[nodiscard]] const Knowledge& knowledge_of(unsigned thread) const;
  Thread& own_knowledge(unsigned thread);
  void pool_knowledge();
  /// All that has happened before the kernel, with this much of the block.
  [[nodiscard]] VectorClock clock_with(BlockProgress progress) const;

  Segment current_;  ///< The kernel's epoch and the running block.
  const Epoch& kernel_;
  VectorClock before_kernel_;
  unsigned thread_count_;
  unsigned warp_shift_;

  std::uint32_t time_ = 0;  ///< The latest segment.
  bool is_open_ = false;    ///< Whether accesses still go into it.
  std::uint32_t start_time_ = 0;
  std::uint32_t barrier_time_ = 0;
  std::vector<std::uint32_t> unreleased_;  ///< The segments since the last release to other blocks.
  std::array<Warp, max_warps> warps_{};

  // These two are by thread, and empty until they are needed after a barrier.
  std::vector<std::shared_ptr<const LaneTimes>> lane_times_;  ///< For those that met in a part of a warp.
  std::vector<std::optional<Thread>> threads_;                ///< For those that know more than common_.
  Knowledge common_;
  VectorClock acquired_by_ended_;
};

}  // namespace polygpu::sim::check
