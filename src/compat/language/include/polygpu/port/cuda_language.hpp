// What CUDA's kernel language has beyond what AMD GPUs and the simulator come with.
#pragma once

#include <polygpu/port/address_spaces.hpp>
#include <polygpu/port/cuda_dialect.hpp>
#include <polygpu/port/directed_rounding.hpp>
#include <polygpu/port/nth_set_bit.hpp>
#include <polygpu/port/packed_integers.hpp>
#include <polygpu/port/textures/fetches.hpp>
#include <polygpu/port/textures/surfaces.hpp>
#include <polygpu/port/warp_functions.hpp>

#ifdef POLYGPU_PORT_ON_HIP

// Volta: the first with the warp functions that we have, and the last before programs turn to tensor cores,
// whose PTX is slow when it is translated.
#ifndef POLYGPU_CUDA_ARCH
#define POLYGPU_CUDA_ARCH 700
#endif
#ifdef __HIP_DEVICE_COMPILE__
#define __CUDA_ARCH__ POLYGPU_CUDA_ARCH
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

#define POLYGPU_COUNTER(name, next)                                \
  template <class = void>                                          \
  __device__ unsigned name(unsigned* address, unsigned limit) {    \
    for (unsigned old = 0;;) {                                     \
      const unsigned found = atomicCAS_system(address, old, next); \
      if (found == old) return old;                                \
      old = found;                                                 \
    }                                                              \
  }
POLYGPU_COUNTER(atomicInc_system, old >= limit ? 0 : old + 1)
POLYGPU_COUNTER(atomicDec_system, old == 0 || old > limit ? limit : old - 1)
#undef POLYGPU_COUNTER

#endif

// ---- These are templates, so that a release of HIP that has the plain function wins the overload.

#define POLYGPU_EXTREMES(prefix, T)             \
  template <class = void>                       \
  __host__ __device__ T prefix##min(T x, T y) { \
    return y < x ? y : x;                       \
  }                                             \
  template <class = void>                       \
  __host__ __device__ T prefix##max(T x, T y) { \
    return x < y ? y : x;                       \
  }
POLYGPU_EXTREMES(u, unsigned)
POLYGPU_EXTREMES(ll, long long)
POLYGPU_EXTREMES(ull, unsigned long long)
#undef POLYGPU_EXTREMES

POLYGPU_INTRINSIC unsigned __fns(unsigned mask, unsigned base, int offset) {
  return polygpu::port::nth_set_bit(mask, base, offset);
}

POLYGPU_INTRINSIC unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
POLYGPU_INTRINSIC unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
POLYGPU_INTRINSIC unsigned long long __nv_bswap64(unsigned long long x) { return __builtin_bswap64(x); }

#ifdef POLYGPU_PORT_ON_HIP
POLYGPU_INTRINSIC double fdivide(double x, double y) { return x / y; }
template <class = void>
__device__ float __tanhf(float x) {
  return tanhf(x);
}
#endif

// Each component is added atomically, but not the vector as a whole.
#define POLYGPU_VECTOR_ATOMICS(name)                                                            \
  template <class = void>                                                                       \
  [[gnu::always_inline]] __device__ inline float2 name(float2* address, float2 value) {         \
    return {name(&address->x, value.x), name(&address->y, value.y)};                            \
  }                                                                                             \
  template <class = void>                                                                       \
  [[gnu::always_inline]] __device__ inline float4 name(float4* address, float4 value) {         \
    return {name(&address->x, value.x), name(&address->y, value.y), name(&address->z, value.z), \
            name(&address->w, value.w)};                                                        \
  }
POLYGPU_VECTOR_ATOMICS(atomicAdd)
POLYGPU_VECTOR_ATOMICS(atomicAdd_system)
#ifdef POLYGPU_PORT_ON_SIM
POLYGPU_VECTOR_ATOMICS(atomicAdd_block)
#endif
#undef POLYGPU_VECTOR_ATOMICS

// Loads and stores with hints for NVIDIA's caches.
#define POLYGPU_LOAD(name)              \
  template <class T>                    \
  __device__ T name(const T* address) { \
    return *address;                    \
  }
#define POLYGPU_STORE(name)                                         \
  template <class T>                                                \
  __device__ void name(T* address, std::type_identity_t<T> value) { \
    *address = value;                                               \
  }
POLYGPU_LOAD(__ldca)
POLYGPU_LOAD(__ldcg)
POLYGPU_LOAD(__ldcs)
POLYGPU_LOAD(__ldlu)
POLYGPU_STORE(__stwb)
POLYGPU_STORE(__stcg)
POLYGPU_STORE(__stcs)
POLYGPU_STORE(__stwt)
#undef POLYGPU_LOAD
#undef POLYGPU_STORE

POLYGPU_INTRINSIC void* __nv_associate_access_property(const void* address, unsigned long long /*policy*/) {
  return const_cast<void*>(address);
}

template <class T>
__device__ T __ldcv(const T* address) {
  __threadfence();  // it must not come from a cache
  return *address;
}

// A kernel never starts before the one that it depends on has ended.
POLYGPU_INTRINSIC void cudaGridDependencySynchronize() {}
POLYGPU_INTRINSIC void cudaTriggerProgrammaticLaunchCompletion() {}

#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#ifdef POLYGPU_AS_NVCC
#define __NVCC__ 1
#define __CUDACC_VER_BUILD__ 0
#endif
