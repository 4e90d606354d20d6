#pragma once

#ifndef __CUDACC__
#error "This file has device code: give it to polygpu_add_sources() in CMake."
#endif

#include <cuda_runtime.h>

#include <polygpu/backend/gpu_kernel_entry.hpp>

#include <cstdint>

namespace polygpu::detail {

inline constexpr unsigned all_lanes = 0xffffffffU;
inline constexpr bool launch_bounds_count_blocks = true;

__device__ inline int warp_width() { return 32; }
__device__ inline std::uint32_t warp_read(std::uint32_t word, int lane) {
  return __shfl_sync(all_lanes, word, lane);
}
__device__ inline std::uint64_t warp_vote(bool vote) { return __ballot_sync(all_lanes, vote); }
__device__ inline void warp_barrier() { __syncwarp(all_lanes); }

}  // namespace polygpu::detail
