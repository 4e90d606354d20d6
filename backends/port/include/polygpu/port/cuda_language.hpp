// What CUDA's kernel language has beyond what AMD GPUs and the simulator come with.
#pragma once

#include <polygpu/port/cuda_dialect.hpp>
#include <polygpu/port/warp_functions.hpp>

#ifdef POLYGPU_PORT_ON_HIP

// Volta: the first with the warp functions that we have, and the last before programs turn to tensor cores'
// PTX.
#ifdef __HIP_DEVICE_COMPILE__
#define __CUDA_ARCH__ 700
#endif

#define __grid_constant__
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif

__device__ inline void __trap() { __builtin_trap(); }

// A step of s_sleep is 64 clocks, or about 40 ns.
__device__ inline void __nanosleep(unsigned nanoseconds) {
  for (unsigned slept = 0; slept < nanoseconds; slept += 40) __builtin_amdgcn_s_sleep(1);
}

// HIP has no narrower scope than the device, which includes the block.
#define atomicAdd_block atomicAdd
#define atomicSub_block atomicSub
#define atomicExch_block atomicExch
#define atomicMin_block atomicMin
#define atomicMax_block atomicMax
#define atomicInc_block atomicInc
#define atomicDec_block atomicDec
#define atomicAnd_block atomicAnd
#define atomicOr_block atomicOr
#define atomicXor_block atomicXor
#define atomicCAS_block atomicCAS

#endif

#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
