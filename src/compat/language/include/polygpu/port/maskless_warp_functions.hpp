// HIP's warp functions on CUDA and the simulator. They take no mask, and act on the lanes that reach the call
// together. They are global functions, which a program may overload.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/port/shuffle_overloads.hpp>

#ifndef POLYGPU_PORT_ON_SIM

// CUDA still declares these names, for GPUs before Volta. So its headers come first, and from here on each
// name stands for another, in a program's own overloads too.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#undef __shfl
#undef __shfl_up
#undef __shfl_down
#undef __shfl_xor
#undef __ballot
#undef __ballot64
#undef __any
#undef __all
#define __shfl polygpu_shfl
#define __shfl_up polygpu_shfl_up
#define __shfl_down polygpu_shfl_down
#define __shfl_xor polygpu_shfl_xor
#define __ballot polygpu_ballot
// CUDA's C++ library has a class __any, which must keep matching its constructor, and an alias template
// __all.
#define __any polygpu_any
#define __all(...) polygpu_all(__VA_ARGS__)

#endif

#define POLYGPU_NUMBER_SHUFFLE(T, name, masked, Lane)                  \
  __device__ inline T name(T value, Lane lane, int width = warpSize) { \
    return masked(__activemask(), value, lane, width);                 \
  }
#define POLYGPU_SHUFFLE(name, masked, Lane)                                           \
  POLYGPU_FOR_SHUFFLED_NUMBERS(POLYGPU_NUMBER_SHUFFLE, name, masked, Lane)            \
  template <polygpu::port::ConvertsToNumber T>                                        \
  POLYGPU_NUMBER_SHUFFLE(T, name, masked, Lane)                                       \
  template <class T>                                                                  \
    requires(!polygpu::port::ConvertsToNumber<T>)                                     \
  __device__ T name(T value, polygpu::port::FallbackInt lane,                         \
                    polygpu::port::FallbackInt width = static_cast<int>(warpSize)) {  \
    return masked(__activemask(), value, static_cast<Lane>(lane.value), width.value); \
  }
POLYGPU_SHUFFLE(__shfl, __shfl_sync, int)
POLYGPU_SHUFFLE(__shfl_up, __shfl_up_sync, unsigned)
POLYGPU_SHUFFLE(__shfl_down, __shfl_down_sync, unsigned)
POLYGPU_SHUFFLE(__shfl_xor, __shfl_xor_sync, int)
#undef POLYGPU_SHUFFLE
#undef POLYGPU_NUMBER_SHUFFLE

__device__ inline unsigned long long __ballot(int vote) { return __ballot_sync(__activemask(), vote); }
__device__ inline unsigned long long __ballot64(int vote) { return __ballot_sync(__activemask(), vote); }
__device__ inline int __any(int vote) { return __any_sync(__activemask(), vote); }
__device__ inline int __all(int vote) { return __all_sync(__activemask(), vote); }

template <class T>
__device__ unsigned long long __match_any(T value) {
  return __match_any_sync(__activemask(), value);
}
template <class T>
__device__ unsigned long long __match_all(T value, int* all_match) {
  return __match_all_sync(__activemask(), value, all_match);
}
