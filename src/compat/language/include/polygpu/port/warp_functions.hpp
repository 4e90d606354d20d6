// CUDA's warp functions on AMD GPUs and the simulator. They are global functions, which a program may
// overload.
//
// ROCm has templates of these names too, which refuse 32-bit masks. on_hip.hpp leaves them out, unless HIP's
// header came first. Where they are present ours win, by having the same parameters and a constraint.
#pragma once

#include <polygpu/port/shuffle_overloads.hpp>
#include <polygpu/port/warp_operations.hpp>

#include <type_traits>

#if defined(POLYGPU_PORT_ON_HIP) && !defined(POLYGPU_PORT_HID_AMD_WARP_FUNCTIONS)
#if HIP_VERSION_MAJOR >= 7 ? !defined(HIP_DISABLE_WARP_SYNC_BUILTINS) \
                           : HIP_VERSION >= 60200000 && defined(HIP_ENABLE_WARP_SYNC_BUILTINS)
#define POLYGPU_PORT_HAS_AMD_WARP_FUNCTIONS
#endif
#endif

namespace polygpu::port::warp {

// What a vote returns. AMD's GPUs from gfx10 on have warps of 32, as CUDA's do. On the simulator it is the
// rewriter that narrows it.
#if defined(POLYGPU_PORT_ON_HIP) && defined(__HIP_DEVICE_COMPILE__) && __clang_major__ < 17
using Ballot = std::conditional_t<__AMDGCN_WAVEFRONT_SIZE == 32, unsigned, Mask>;
#elif defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
using Ballot = unsigned;
#else
using Ballot = Mask;
#endif

template <class T>
concept MaskType = std::is_convertible_v<T, Mask>;

/// The types that are not left to the fallback shuffle. It would lose to ROCm's templates.
template <class T>
#ifdef POLYGPU_PORT_HAS_AMD_WARP_FUNCTIONS
concept ShuffledDirectly = true;
#else
concept ShuffledDirectly = ConvertsToNumber<T>;
#endif

}  // namespace polygpu::port::warp

/// Begins a function template whose mask has the type M, with any further template parameters.
#define POLYGPU_MASKED(...)                     \
  template <class M __VA_OPT__(, ) __VA_ARGS__> \
    requires polygpu::port::warp::MaskType<M>   \
  __device__

// ---- Lanes and votes

#ifndef POLYGPU_PORT_HAS_AMD_WARP_FUNCTIONS
__device__ inline polygpu::port::warp::Ballot __activemask() {
  return static_cast<polygpu::port::warp::Ballot>(polygpu::port::warp::activemask());
}
#endif

#if !defined(POLYGPU_PORT_HAS_AMD_WARP_FUNCTIONS) || HIP_VERSION_MAJOR < 7
__device__ inline void __syncwarp() { polygpu::port::warp::syncwarp(); }
#endif

POLYGPU_MASKED() void __syncwarp(M mask) { polygpu::port::warp::syncwarp(mask); }

POLYGPU_MASKED() polygpu::port::warp::Ballot __ballot_sync(M mask, int vote) {
  return static_cast<polygpu::port::warp::Ballot>(polygpu::port::warp::ballot_sync(mask, vote));
}

POLYGPU_MASKED() int __any_sync(M mask, int vote) { return polygpu::port::warp::any_sync(mask, vote); }

POLYGPU_MASKED() int __all_sync(M mask, int vote) { return polygpu::port::warp::all_sync(mask, vote); }

POLYGPU_MASKED() int __uni_sync(M mask, int vote) { return polygpu::port::warp::uni_sync(mask, vote); }

POLYGPU_MASKED(class T) polygpu::port::warp::Ballot __match_any_sync(M mask, T value) {
  return static_cast<polygpu::port::warp::Ballot>(polygpu::port::warp::match_any_sync(mask, value));
}

POLYGPU_MASKED(class T) polygpu::port::warp::Ballot __match_all_sync(M mask, T value, int* all_match) {
  return static_cast<polygpu::port::warp::Ballot>(
      polygpu::port::warp::match_all_sync(mask, value, all_match));
}

// ---- Shuffles

#define POLYGPU_NUMBER_SHUFFLE(T, name, Lane)                                             \
  __device__ inline T __##name(unsigned mask, T value, Lane lane, int width = warpSize) { \
    return polygpu::port::warp::name(mask, value, lane, width);                           \
  }
#define POLYGPU_SHUFFLE(name, Lane)                                                                 \
  POLYGPU_FOR_SHUFFLED_NUMBERS(POLYGPU_NUMBER_SHUFFLE, name, Lane)                                  \
  template <class M, class T>                                                                       \
    requires polygpu::port::warp::MaskType<M> && polygpu::port::warp::ShuffledDirectly<T>           \
  __device__ T __##name(M mask, T value, Lane lane, int width = warpSize) {                         \
    return polygpu::port::warp::name(mask, value, lane, width);                                     \
  }                                                                                                 \
  template <class T>                                                                                \
    requires(!polygpu::port::warp::ShuffledDirectly<T>)                                             \
  __device__ T __##name(polygpu::port::warp::Lanes lanes, T value, polygpu::port::FallbackInt lane, \
                        polygpu::port::FallbackInt width = static_cast<int>(warpSize)) {            \
    return polygpu::port::warp::name(lanes, value, static_cast<Lane>(lane.value), width.value);     \
  }
POLYGPU_SHUFFLE(shfl_sync, int)
POLYGPU_SHUFFLE(shfl_up_sync, unsigned)
POLYGPU_SHUFFLE(shfl_down_sync, unsigned)
POLYGPU_SHUFFLE(shfl_xor_sync, int)
#undef POLYGPU_SHUFFLE
#undef POLYGPU_NUMBER_SHUFFLE

// ---- Reductions. ROCm's for int and unsigned would win over a template for all types.

#define POLYGPU_REDUCTION(name)                                                                       \
  POLYGPU_MASKED() int __##name(M mask, int value) { return polygpu::port::warp::name(mask, value); } \
  POLYGPU_MASKED() unsigned __##name(M mask, unsigned value) {                                        \
    return polygpu::port::warp::name(mask, value);                                                    \
  }                                                                                                   \
  POLYGPU_MASKED(class T) T __##name(M mask, T value) { return polygpu::port::warp::name(mask, value); }
POLYGPU_REDUCTION(reduce_add_sync)
POLYGPU_REDUCTION(reduce_min_sync)
POLYGPU_REDUCTION(reduce_max_sync)
POLYGPU_REDUCTION(reduce_and_sync)
POLYGPU_REDUCTION(reduce_or_sync)
POLYGPU_REDUCTION(reduce_xor_sync)
#undef POLYGPU_REDUCTION
#undef POLYGPU_MASKED
