#pragma once

#if !defined(__HIP__) && !defined(__CUDACC__)
#error "This file has device code: give it to polygpu_add_sources() in CMake."
#endif

#include <polygpu/backend/runtime.hpp>

#include <polygpu/backend/gpu_kernel_entry.hpp>

#include <cstdint>

namespace polygpu::detail {

__device__ inline int warp_width() { return warpSize; }

#ifdef __HIP_PLATFORM_NVIDIA__

inline constexpr bool launch_bounds_count_blocks = true;

// HIP maps its maskless forms to instructions that NVIDIA GPUs have not had since Volta.
__device__ inline std::uint32_t warp_read(std::uint32_t word, int lane) {
  return __shfl_sync(~0U, word, lane);
}
__device__ inline std::uint64_t warp_vote(bool vote) { return __ballot_sync(~0U, vote); }
__device__ inline void warp_barrier() { __syncwarp(); }

#else

// On AMD, the second bound counts wavefronts on one SIMD unit.
inline constexpr bool launch_bounds_count_blocks = false;

__device__ inline std::uint32_t warp_read(std::uint32_t word, int lane) { return __shfl(word, lane); }
__device__ inline std::uint64_t warp_vote(bool vote) { return __ballot(vote); }

// A wavefront runs in lockstep, so it only takes fences for the compiler and the memory system.
__device__ inline void warp_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#endif

}  // namespace polygpu::detail
