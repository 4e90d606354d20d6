// CUDA's and HIP's vector types, with each one's alignment.
#pragma once

#include <polygpu/sim/runtime_types.h>
#include <polygpu/sim/vector_struct.hpp>

// clang-format off
#define POLYGPU_VECTORS_BUT_3(name, T) \
  POLYGPU_SIM_VECTOR(name##1, T, 1, sizeof(T), x) \
  POLYGPU_SIM_VECTOR(name##2, T, 2, 2 * sizeof(T), x, y) \
  POLYGPU_SIM_VECTOR(name##4, T, 4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, x, y, z, w) \
  constexpr name##1 make_##name##1(T x) { return {x}; } \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; } \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
#define POLYGPU_VECTORS(name, T) \
  POLYGPU_SIM_VECTOR(name##3, T, 3, sizeof(T), x, y, z) \
  POLYGPU_VECTORS_BUT_3(name, T)
// clang-format on

#ifdef POLYGPU_SIM_IS_HIP_FILE
POLYGPU_VECTORS(char, char)
#else
POLYGPU_VECTORS(char, signed char)
#endif
POLYGPU_VECTORS(uchar, unsigned char)
POLYGPU_VECTORS(short, short)
POLYGPU_VECTORS(ushort, unsigned short)
POLYGPU_VECTORS(int, int)
POLYGPU_VECTORS_BUT_3(uint, unsigned)  // the runtime has uint3
POLYGPU_VECTORS(long, long)
POLYGPU_VECTORS(ulong, unsigned long)
POLYGPU_VECTORS(longlong, long long)
POLYGPU_VECTORS(ulonglong, unsigned long long)
POLYGPU_VECTORS(float, float)
POLYGPU_VECTORS(double, double)

#undef POLYGPU_VECTORS
#undef POLYGPU_VECTORS_BUT_3
