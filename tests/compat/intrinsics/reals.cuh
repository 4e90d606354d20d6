// The functions and intrinsics on floats and doubles.
#pragma once

#include "results.cuh"

namespace intrinsics {

template <class Real>
__device__ constexpr double by_size(double of_float, double of_double) {
  return sizeof(Real) == sizeof(float) ? of_float : of_double;
}

__device__ inline void try_float_library(Column& column, const Arguments& given) {
  using Real = float;
#define NAMED(name) name##f
#include "library.inc"
}

__device__ inline void try_double_library(Column& column, const Arguments& given) {
  using Real = double;
#define NAMED(name) name
#include "library.inc"
}

#define TO_INTEGERS(prefix)                       \
  IN_ALL_DIRECTIONS(SAME_BITS, prefix##2int, x);  \
  IN_ALL_DIRECTIONS(SAME_BITS, prefix##2uint, x); \
  IN_ALL_DIRECTIONS(SAME_BITS, prefix##2ll, x);   \
  IN_ALL_DIRECTIONS(SAME_BITS, prefix##2ull, x)
#define ARITHMETIC(row, prefix, fused)       \
  IN_ALL_DIRECTIONS(row, prefix##add, x, y); \
  IN_ALL_DIRECTIONS(row, prefix##sub, x, y); \
  IN_ALL_DIRECTIONS(row, prefix##mul, x, y); \
  IN_ALL_DIRECTIONS(row, prefix##div, x, y); \
  IN_ALL_DIRECTIONS(row, prefix##rcp, x);    \
  IN_ALL_DIRECTIONS(row, prefix##sqrt, x);   \
  IN_ALL_DIRECTIONS(row, fused, x, y, z);    \
  IN_ALL_DIRECTIONS(row, fused, x, y, -prefix##mul_rn(x, y))

__device__ inline void try_float_intrinsics(Column& column, const Arguments& given) {
  const auto x = from_bits<float>(given.x), y = from_bits<float>(given.y), z = from_bits<float>(given.z);
  TO_INTEGERS(__float);
  ARITHMETIC(SAME_BITS, __f, __fmaf);
  IN_ALL_DIRECTIONS(SAME_BITS, __fmaf_ieee, x, y, z);
  SAME_BITS(__frsqrt_rn(x));
  SAME_BITS(__saturatef(x));
  SAME_BITS(__float_as_int(x));
  SAME_BITS(__float_as_uint(x));

  // The fast forms, with the bounds of the guide's "Intrinsic Functions". Where one grows with the argument,
  // it is that of the largest argument here.
  const float angle = only_if(!(fabsf(x) > 3.14159F) || isinf(x), x);
  const float small = only_if(!(fabsf(x) > 16) || isinf(x), x);
  float sine = 0, cosine = 0;
  WITHIN_ULPS(2, __fdividef(x, only_if(!(fabsf(y) < 0x1p-126F) || y == 0, y)));
  WITHIN_ULPS(2 + 18, __expf(small));
  WITHIN_ULPS(2 + 47, __exp10f(small));
  WITHIN_EITHER(3, 3.6e-7, __logf(x));
  WITHIN_EITHER(2, 0x1p-22, __log2f(x));
  WITHIN_EITHER(3, 0x1p-24, __log10f(x));
  WITHIN_EITHER(1, 3.6e-7, __sinf(angle));
  WITHIN_EITHER(1, 4.2e-7, __cosf(angle));
  WITHIN_EITHER(1, 3.6e-7, (__sincosf(angle, &sine, &cosine), sine));
  WITHIN_EITHER(1, 4.2e-7, (__sincosf(angle, &sine, &cosine), cosine));
#ifndef __CUDA__                    // clang's own headers for CUDA, which the linter reads, lack it
  WITHIN_ULPS(0x1p13, __tanhf(x));  // a relative error of 2^-11
#endif
  // These are derived from those of the sine and cosine, and of the logarithm and exponential.
  WITHIN_EITHER(1, 2e-6, __tanf(angle / 4));
  WITHIN_ULPS(256, __powf(only_if(!(fabsf(x) < 0x1p-8F) || x == 0, small), only_if(!(fabsf(y) > 4), y)));
}

__device__ inline void try_double_intrinsics(Column& column, const Arguments& given) {
  const auto x = from_bits<double>(given.x), y = from_bits<double>(given.y), z = from_bits<double>(given.z);
  TO_INTEGERS(__double);
  ARITHMETIC(SAME_VALUE, __d, __fma);
  IN_ALL_DIRECTIONS(SAME_VALUE, __double2float, x);
  SAME_BITS(__double_as_longlong(x));
  SAME_BITS(__double2hiint(x));
  SAME_BITS(__double2loint(x));
}

#undef ARITHMETIC
#undef TO_INTEGERS

}  // namespace intrinsics
