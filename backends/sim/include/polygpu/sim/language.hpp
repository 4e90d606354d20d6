// What ported kernels have on the simulator beyond the library's own kernel language.
#pragma once

#include <polygpu/backend/kernel_language.hpp>
#include <polygpu/sim/integer_functions.hpp>
#include <polygpu/sim/math_functions.hpp>

#include <ctime>

inline int __syncthreads_count(int vote, polygpu::SourceLocation where = polygpu::SourceLocation::current()) {
  return polygpu::sim::block_barrier(vote != 0, where);
}
inline int __syncthreads_or(int vote, polygpu::SourceLocation where = polygpu::SourceLocation::current()) {
  return polygpu::sim::block_barrier(vote != 0, where) != 0;
}
inline int __syncthreads_and(int vote, polygpu::SourceLocation where = polygpu::SourceLocation::current()) {
  return polygpu::sim::block_barrier(vote == 0, where) == 0;
}

[[noreturn]] inline void __trap() { polygpu::sim::fault(polygpuSimErrorLaunchFailure); }
inline void __nanosleep(unsigned /*nanoseconds*/) { polygpu::sim::hint_spinning(); }

inline long long clock64() { return polygpu::sim::cycles(); }
inline long long wall_clock64() { return clock64(); }

// Loads and stores with hints for the caches.
#define POLYGPU_LOAD(name)   \
  template <class T>         \
  T name(const T* address) { \
    return *address;         \
  }
#define POLYGPU_STORE(name)                              \
  template <class T>                                     \
  void name(T* address, std::type_identity_t<T> value) { \
    *address = value;                                    \
  }
POLYGPU_LOAD(__ldg)
POLYGPU_LOAD(__ldca)
POLYGPU_LOAD(__ldcg)
POLYGPU_LOAD(__ldcs)
POLYGPU_LOAD(__ldlu)
POLYGPU_LOAD(__ldcv)
POLYGPU_STORE(__stwb)
POLYGPU_STORE(__stcg)
POLYGPU_STORE(__stcs)
POLYGPU_STORE(__stwt)
#undef POLYGPU_LOAD
#undef POLYGPU_STORE

#if !__has_builtin(__builtin_assume)
#define __builtin_assume(condition) static_cast<void>(0)
#endif
