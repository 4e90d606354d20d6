// HIP's atomic functions take more types than CUDA's. These templates supply the rest. CUDA's plain
// functions, and a program's own, win over them.
#pragma once

#include <cuda_runtime.h>

#include <type_traits>

namespace polygpu::port::atomics {

/// CUDA lacks some operations for each 64-bit integer type but unsigned long long.
template <class T>
concept WideInteger = std::is_integral_v<T> && sizeof(T) == 8;
template <class T>
concept Real = std::is_same_v<T, float> || std::is_same_v<T, double>;
template <class T>
concept WideIntegerOrReal = WideInteger<T> || Real<T>;

template <class T>
using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
/// The type of CUDA's own minimum and maximum that orders as T does.
template <class T>
using Ordered = std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>;

template <class To, class From>
__device__ To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// As on AMD GPUs, -0 comes before +0, and a NaN neither before nor after anything.
template <Real T>
__device__ bool comes_before(T one, T other) {
  return one < other || (one == other && same_bits<Word<T>>(one) > same_bits<Word<T>>(other));
}

}  // namespace polygpu::port::atomics

// `name` for the types that are `Kind`, through CUDA's function for the type `Native`.
#define POLYGPU_BY_BITS(name, Kind, Native)                                                        \
  template <polygpu::port::atomics::Kind T>                                                        \
  __device__ T name(T* address, std::type_identity_t<T> value) {                                   \
    using namespace polygpu::port::atomics;                                                        \
    return same_bits<T>(name(reinterpret_cast<Native<T>*>(address), same_bits<Native<T>>(value))); \
  }

#define POLYGPU_REAL_EXTREME(name, scope, is_better)                    \
  template <polygpu::port::atomics::Real T>                             \
  __device__ T name##scope(T* address, std::type_identity_t<T> value) { \
    using namespace polygpu::port::atomics;                             \
    /* An atomic read, which a plain load is not. */                    \
    T old = atomicCAS##scope(address, value, value);                    \
    while (is_better) {                                                 \
      const T found = atomicCAS##scope(address, old, value);            \
      if (same_bits<Word<T>>(found) == same_bits<Word<T>>(old)) break;  \
      old = found;                                                      \
    }                                                                   \
    return old;                                                         \
  }

#define POLYGPU_ATOMICS(scope)                                                                              \
  template <polygpu::port::atomics::WideIntegerOrReal T>                                                    \
  __device__ T atomicCAS##scope(T* address, std::type_identity_t<T> expected,                               \
                                std::type_identity_t<T> value) {                                            \
    using namespace polygpu::port::atomics;                                                                 \
    return same_bits<T>(atomicCAS##scope(reinterpret_cast<Word<T>*>(address), same_bits<Word<T>>(expected), \
                                         same_bits<Word<T>>(value)));                                       \
  }                                                                                                         \
  POLYGPU_BY_BITS(atomicExch##scope, WideIntegerOrReal, Word)                                               \
  POLYGPU_BY_BITS(atomicAdd##scope, WideInteger, Word)                                                      \
  POLYGPU_BY_BITS(atomicAnd##scope, WideInteger, Word)                                                      \
  POLYGPU_BY_BITS(atomicOr##scope, WideInteger, Word)                                                       \
  POLYGPU_BY_BITS(atomicXor##scope, WideInteger, Word)                                                      \
  POLYGPU_BY_BITS(atomicMin##scope, WideInteger, Ordered)                                                   \
  POLYGPU_BY_BITS(atomicMax##scope, WideInteger, Ordered)                                                   \
  POLYGPU_REAL_EXTREME(atomicMin, scope, comes_before(value, old))                                          \
  POLYGPU_REAL_EXTREME(atomicMax, scope, comes_before(old, value))                                          \
  template <polygpu::port::atomics::WideIntegerOrReal T>                                                    \
  __device__ T atomicSub##scope(T* address, std::type_identity_t<T> value) {                                \
    using Negatable = std::conditional_t<std::is_integral_v<T>, unsigned long long, T>;                     \
    return atomicAdd##scope(address, static_cast<T>(-static_cast<Negatable>(value)));                       \
  }
POLYGPU_ATOMICS()
POLYGPU_ATOMICS(_system)

#undef POLYGPU_ATOMICS
#undef POLYGPU_REAL_EXTREME
#undef POLYGPU_BY_BITS
