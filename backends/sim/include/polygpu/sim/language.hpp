// What ported kernels have on the simulator beyond the library's own kernel language.
#pragma once

#include <polygpu/backend/kernel_language.hpp>
#include <polygpu/sim/conversion_functions.hpp>
#include <polygpu/sim/integer_functions.hpp>
#include <polygpu/sim/math_functions.hpp>

#include <ctime>

inline int __syncthreads_count(int vote, polygpu::SourceLocation where = polygpu::SourceLocation::current()) {
  polygpu::sim::block_barrier(vote != 0, where);
  return polygpu::sim::barrier_votes();
}
inline int __syncthreads_or(int vote, polygpu::SourceLocation where = polygpu::SourceLocation::current()) {
  return __syncthreads_count(vote, where) != 0;
}
inline int __syncthreads_and(int vote, polygpu::SourceLocation where = polygpu::SourceLocation::current()) {
  return __syncthreads_count(vote == 0, where) == 0;
}

[[noreturn]] inline void __trap() { polygpu::sim::fault(polygpuSimErrorLaunchFailure); }
inline void __nanosleep(unsigned /*nanoseconds*/) { polygpu::sim::hint_spinning(); }

inline long long clock64() { return polygpu::sim::cycles(); }
inline long long wall_clock64() { return clock64(); }

template <class T>
[[gnu::always_inline]] inline T __ldg(const T* address) {
  return *address;
}

#if !__has_builtin(__builtin_assume)
#define __builtin_assume(condition) static_cast<void>(0)
#endif
