// The barriers of a block: the 16 that have numbers, and mbarrier objects in shared memory.
#pragma once

#include <polygpu/ptx/bits.hpp>
#include <polygpu/ptx/memory.hpp>
#include <polygpu/ptx/warps.hpp>

namespace polygpu::port::ptx {

// ---- For the whole block, where the number makes no difference. PTX lets warps come to one barrier from
// different places, so the checker is not told the caller's line.

__device__ inline void wait_for_block(u32) { __syncthreads(); }

/// bar.red counts the threads that vote yes, or finds whether all or any do. count(vote) does the first.
template <Operation operation, class T, class Count>
__device__ T tally(bool vote, Count count) {
  if constexpr (operation == Operation::and_) return count(!vote) == 0;
  return static_cast<T>(count(vote));
}

template <Operation operation, class T>
__device__ T tally_of_block(u32, bool vote) {
  return tally<operation, T>(vote, [](bool counted) { return __syncthreads_count(counted); });
}

// ---- For a number of threads. A warp arrives as a whole, and counts as 32.

#ifdef POLYGPU_PORT_ON_SIM

inline u32 arrive_as_warp(sim::BarrierArrival arrival, bool vote) {
  arrival.votes = bit_count(lanes_where(vote, whole_warp));
  const auto [leader, is_leader] = elected(whole_warp);
  return from_lane(leader, is_leader ? sim::arrive_at_numbered_barrier(arrival) : 0);
}

/// __syncthreads() uses barrier 0, and other threads may be there.
inline u32 count_at_barrier(u32 number, u32 threads, bool vote, SourceLocation where) {
  const bool is_whole_block = number == 0 && threads >= blockDim.x * blockDim.y * blockDim.z;
  if (is_whole_block) return tally_of_block<Operation::add, u32>(number, vote);
  return arrive_as_warp({number, threads, true, where}, vote);
}

inline void wait_at_barrier(u32 number, u32 threads, SourceLocation where = SourceLocation::current()) {
  count_at_barrier(number, threads, false, where);
}

inline void arrive_at_barrier(u32 number, u32 threads, SourceLocation where = SourceLocation::current()) {
  arrive_as_warp({number, threads, false, where}, false);
}

template <Operation operation, class T>
T tally_at_barrier(u32 number, u32 threads, bool vote, SourceLocation where = SourceLocation::current()) {
  return tally<operation, T>(vote,
                             [=](bool counted) { return count_at_barrier(number, threads, counted, where); });
}

#endif

// ---- mbarrier

/// The object's 64 bits, whose meaning PTX leaves open. An arrival returns them as they were before it.
struct MemoryBarrier {
  u64 phase : 1;
  u64 expected : 20;
  u64 pending : 20;
  s64 pending_bytes : 23;
};

struct BarrierChange {
  u32 arrivals = 0;
  bool drops = false;  ///< Later phases will expect so many fewer.
  s32 bytes = 0;
};

/// A phase ends when neither an arrival nor a byte is pending.
__device__ inline MemoryBarrier changed(MemoryBarrier barrier, BarrierChange change) {
  barrier.pending -= change.arrivals;
  barrier.pending_bytes += change.bytes;
  if (change.drops) barrier.expected -= change.arrivals;
  if (barrier.pending != 0 || barrier.pending_bytes != 0) return barrier;
  return {barrier.phase ^ 1U, barrier.expected, barrier.expected, 0};
}

template <Space space>
POLYGPU_PTX_INLINED MemoryBarrier change_mbarrier(u64 address, BarrierChange change) {
  platform::release_fence<Scope::cta>();
  return platform::relaxed_update<Operation::none, Scope::cta>(
      static_cast<MemoryBarrier*>(pointer_to<space>(address)), {},
      [=](MemoryBarrier old) { return changed(old, change); });
}

template <Space space>
POLYGPU_PTX_INLINED void mbarrier_init(u64 address, u32 expected) {
  platform::relaxed_store<Scope::cta>(pointer_to<space>(address), MemoryBarrier{0, expected, expected, 0});
}

template <Space>
__device__ void mbarrier_invalidate(u64) {}

/// `count` is of arrivals, or of the bytes that one arrival announces.
template <bool announces_bytes, Space space>
POLYGPU_PTX_INLINED MemoryBarrier mbarrier_arrive(u64 address, u32 count = 1, bool drops = false) {
  return change_mbarrier<space>(address, announces_bytes ? BarrierChange{1, drops, static_cast<s32>(count)}
                                                         : BarrierChange{count, drops});
}

template <bool announces_bytes, Space space>
POLYGPU_PTX_INLINED MemoryBarrier mbarrier_arrive_and_drop(u64 address, u32 count = 1) {
  return mbarrier_arrive<announces_bytes, space>(address, count, true);
}

template <Space space>
POLYGPU_PTX_INLINED void mbarrier_expect_bytes(u64 address, s32 bytes) {
  change_mbarrier<space>(address, {.bytes = bytes});
}

template <Space space>
POLYGPU_PTX_INLINED void mbarrier_complete_bytes(u64 address, s32 bytes) {
  change_mbarrier<space>(address, {.bytes = -bytes});
}

/// `state` is what an arrival returned, or only its phase, which is its lowest bit. The next parameter is a
/// time limit.
template <bool, Space space>
POLYGPU_PTX_INLINED bool mbarrier_has_passed(u64 address, u64 state, u32 = 0,
                                             SourceLocation where = SourceLocation::current()) {
  const bool has_passed =
      platform::relaxed_load<Scope::cta, MemoryBarrier>(pointer_to<space>(address)).phase != state % 2;
  platform::acquire_fence<Scope::cta>();
  platform::after_looking(has_passed, where);
  return has_passed;
}

__device__ inline u32 mbarrier_pending_count(MemoryBarrier state) { return state.pending; }

}  // namespace polygpu::port::ptx
