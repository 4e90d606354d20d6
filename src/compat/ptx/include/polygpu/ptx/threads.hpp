// The special registers, and what a thread does to itself. To PTX a warp has 32 lanes, so each half of a
// wavefront of 64 is a warp of its own.
#pragma once

#include <polygpu/ptx/platform.hpp>

namespace polygpu::port::ptx {

inline constexpr u32 warp_size = 32;

struct Axes {
  u32 x, y, z;
};

__device__ inline Axes thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
__device__ inline Axes block_size() { return {blockDim.x, blockDim.y, blockDim.z}; }
__device__ inline Axes block_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
__device__ inline Axes grid_size() { return {gridDim.x, gridDim.y, gridDim.z}; }

__device__ inline u32 lanes_in_warp() { return warp_size; }
__device__ inline u32 own_lane() { return platform::thread_number() % warp_size; }
__device__ inline u32 own_warp() { return platform::thread_number() / warp_size; }
/// An H100's.
__device__ inline u32 most_warps() { return 64; }

__device__ inline u32 own_lane_bit() { return 1U << own_lane(); }
__device__ inline u32 lanes_before() { return own_lane_bit() - 1; }
__device__ inline u32 lanes_up_to_own() { return lanes_before() | own_lane_bit(); }
__device__ inline u32 lanes_after() { return ~lanes_up_to_own(); }
__device__ inline u32 lanes_from_own() { return ~lanes_before(); }

using platform::compute_unit;
using platform::dynamic_shared_size;

__device__ inline u64 whole_clock() { return static_cast<u64>(clock64()); }
__device__ inline u32 low_word_of_clock() { return static_cast<u32>(whole_clock()); }
__device__ inline u32 high_word_of_clock() { return static_cast<u32>(whole_clock() >> 32); }

#ifdef POLYGPU_PORT_ON_SIM
__device__ inline u64 nanoseconds() { return whole_clock(); }
#else
__device__ inline u64 nanoseconds() {
#if HIP_VERSION < 50300000
  const u64 ticks = __builtin_amdgcn_s_memrealtime();
#else
  const auto ticks = static_cast<u64>(wall_clock64());
#endif
#if defined(__gfx900__) || defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__)
  return 40 * ticks;  // 25 MHz
#else
  return 10 * ticks;  // 100 MHz
#endif
}
#endif
__device__ inline u32 low_word_of_time() { return static_cast<u32>(nanoseconds()); }
__device__ inline u32 high_word_of_time() { return static_cast<u32>(nanoseconds() >> 32); }

__device__ inline void sleep_for(u32 nanoseconds) { __nanosleep(nanoseconds); }
__device__ inline void trap() { __trap(); }

#ifdef POLYGPU_PORT_ON_SIM
using sim::compute_unit_count;
using sim::exit_thread;
#endif

}  // namespace polygpu::port::ptx
