// CUDA's and HIP's floating-point functions beyond the C library's.
#pragma once

#include <math.h>

#include <polygpu/sim/conversion_functions.hpp>
#include <polygpu/sim/device_facts.hpp>
#include <polygpu/sim/special_functions.hpp>

#include <type_traits>

namespace polygpu::sim::math {

/// As on both vendors' GPUs, a number wins over a NaN, and +0 is greater than -0.
template <class Real>
[[gnu::always_inline]] inline Real greater(Real x, Real y) {
  if (x == y) return __builtin_signbit(x) ? y : x;
  return x > y || __builtin_isnan(y) ? x : y;
}
template <class Real>
[[gnu::always_inline]] inline Real lesser(Real x, Real y) {
  if (x == y) return __builtin_signbit(x) ? x : y;
  return x < y || __builtin_isnan(y) ? x : y;
}

/// NVIDIA's operations on floats all give the same NaN. Those on doubles pass theirs on, as a CPU does.
inline float canonical(float x) { return __builtin_isnan(x) ? __builtin_nanf("0x3fffff") : x; }
inline double canonical(double x) { return x; }

/// Keeps the compiler from fusing the operation that made `x` with the one that uses it.
template <class Real>
Real unfused(Real x) {
#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  const volatile Real copy = x;
  return copy;
#else
  return x;
#endif
}

}  // namespace polygpu::sim::math

// ---- In three spellings: name(double), name(float) and namef(float). `result` is an expression of a wider
// x.

#define POLYGPU_FUNCTION(name, result)  \
  inline double name(double argument) { \
    using namespace polygpu::sim::math; \
    const Wide x = argument;            \
    return static_cast<double>(result); \
  }                                     \
  inline float name##f(float x) { return static_cast<float>(name(static_cast<double>(x))); }
#define POLYGPU_OVERLOAD(name)           \
  template <class Real>                  \
    requires std::is_same_v<Real, float> \
  float name(Real x) {                   \
    return name##f(x);                   \
  }
#define POLYGPU_NEW_FUNCTION(name, result) POLYGPU_FUNCTION(name, result) POLYGPU_OVERLOAD(name)

#ifdef __GLIBC__
#define POLYGPU_GLIBC_MINOR __GLIBC_MINOR__
#else
#define POLYGPU_GLIBC_MINOR 0
#endif
#if POLYGPU_GLIBC_MINOR < 41
POLYGPU_FUNCTION(sinpi, sin_pi(x))
POLYGPU_FUNCTION(cospi, cos_pi(x))
#endif
#if POLYGPU_GLIBC_MINOR < 42
inline double rsqrt(double x) { return 1 / std::sqrt(x); }
inline float rsqrtf(float x) { return static_cast<float>(rsqrt(x)); }
#endif
POLYGPU_OVERLOAD(sinpi)
POLYGPU_OVERLOAD(cospi)
POLYGPU_OVERLOAD(rsqrt)
POLYGPU_OVERLOAD(exp10)
POLYGPU_OVERLOAD(j0)
POLYGPU_OVERLOAD(j1)
POLYGPU_OVERLOAD(y0)
POLYGPU_OVERLOAD(y1)
POLYGPU_NEW_FUNCTION(rcbrt, 1 / std::cbrt(x))
POLYGPU_NEW_FUNCTION(erfinv, inverse_erf(x))
POLYGPU_NEW_FUNCTION(erfcinv, inverse_erfc(x))
POLYGPU_NEW_FUNCTION(erfcx, scaled_erfc(x))
POLYGPU_NEW_FUNCTION(normcdf, std::erfc(-x / std::numbers::sqrt2_v<Wide>) / 2)
POLYGPU_NEW_FUNCTION(normcdfinv, 0 - std::numbers::sqrt2_v<Wide> * inverse_erfc(2 * x))
POLYGPU_NEW_FUNCTION(cyl_bessel_i0, bessel_i(0, x))
POLYGPU_NEW_FUNCTION(cyl_bessel_i1, bessel_i(1, x))
#undef POLYGPU_FUNCTION
#undef POLYGPU_OVERLOAD
#undef POLYGPU_NEW_FUNCTION
#undef POLYGPU_GLIBC_MINOR

template <class Real>
  requires std::is_same_v<Real, float>
float jn(int order, Real x) {
  return jnf(order, x);
}
template <class Real>
  requires std::is_same_v<Real, float>
float yn(int order, Real x) {
  return ynf(order, x);
}

// ---- In two spellings: name(double) and namef(float)

#define POLYGPU_LENGTH(Real, name, count, parameters, ...)                    \
  inline Real name parameters {                                               \
    const Real coordinates[] = {__VA_ARGS__};                                 \
    return static_cast<Real>(polygpu::sim::math::length(count, coordinates)); \
  }
#define POLYGPU_RECIPROCAL_LENGTH(Real, name, count, parameters, ...)             \
  inline Real name parameters {                                                   \
    const Real coordinates[] = {__VA_ARGS__};                                     \
    return static_cast<Real>(1 / polygpu::sim::math::length(count, coordinates)); \
  }
#define POLYGPU_FUNCTIONS(Real, f)                                                                  \
  POLYGPU_LENGTH(Real, norm3d##f, 3, (Real x, Real y, Real z), x, y, z)                             \
  POLYGPU_LENGTH(Real, norm4d##f, 4, (Real x, Real y, Real z, Real w), x, y, z, w)                  \
  POLYGPU_RECIPROCAL_LENGTH(Real, rhypot##f, 2, (Real x, Real y), x, y)                             \
  POLYGPU_RECIPROCAL_LENGTH(Real, rnorm3d##f, 3, (Real x, Real y, Real z), x, y, z)                 \
  POLYGPU_RECIPROCAL_LENGTH(Real, rnorm4d##f, 4, (Real x, Real y, Real z, Real w), x, y, z, w)      \
  inline Real norm##f(int count, const Real* coordinates) {                                         \
    return static_cast<Real>(polygpu::sim::math::length(count, coordinates));                       \
  }                                                                                                 \
  inline Real rnorm##f(int count, const Real* coordinates) {                                        \
    return static_cast<Real>(1 / polygpu::sim::math::length(count, coordinates));                   \
  }                                                                                                 \
  inline void sincospi##f(Real x, std::add_pointer_t<Real> sine, std::add_pointer_t<Real> cosine) { \
    *sine = sinpi(x);                                                                               \
    *cosine = cospi(x);                                                                             \
  }                                                                                                 \
  inline Real fdivide##f(Real x, Real y) { return x / y; }
POLYGPU_FUNCTIONS(float, f)
POLYGPU_FUNCTIONS(double, )
#undef POLYGPU_FUNCTIONS
#undef POLYGPU_RECIPROCAL_LENGTH
#undef POLYGPU_LENGTH

inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }

// ---- Where C leaves a result open: which of two zeros is greater, and an integer that is out of range.
// These bodies serve only for inlining, and do not replace the C library's.

#define POLYGPU_INLINED(Result, name, parameters, result)                                 \
  [[gnu::gnu_inline, gnu::always_inline]] extern inline Result name parameters noexcept { \
    return polygpu::sim::math::result;                                                    \
  }
#define POLYGPU_FUNCTIONS(Real, f)                                                    \
  POLYGPU_INLINED(Real, fmax##f, (Real x, Real y), greater(x, y))                     \
  POLYGPU_INLINED(Real, fmin##f, (Real x, Real y), lesser(x, y))                      \
  POLYGPU_INLINED(long, lrint##f, (Real x), saturated<long>(std::rint(x)))            \
  POLYGPU_INLINED(long, lround##f, (Real x), saturated<long>(std::round(x)))          \
  POLYGPU_INLINED(long long, llrint##f, (Real x), saturated<long long>(std::rint(x))) \
  POLYGPU_INLINED(long long, llround##f, (Real x), saturated<long long>(std::round(x)))
extern "C" {
POLYGPU_FUNCTIONS(float, f)
POLYGPU_FUNCTIONS(double, )
}
#undef POLYGPU_FUNCTIONS
#undef POLYGPU_INLINED

// ---- The fast forms. They are as exact as the plain ones, but where CUDA documents another result.

inline float __saturatef(float x) { return x >= 1 ? 1 : x > 0 ? x : 0; }

/// NVIDIA's multiplies by a reciprocal, which is flushed to zero for a huge divisor.
inline float __fdividef(float x, float y) {
  const bool is_flushed = std::abs(y) > 0x1p126F && !polygpu::sim::is_amd_machine();
  return is_flushed ? x * std::copysign(0.0F, y) : x / y;
}

// glibc declares these names, and does not define them.
extern "C" {
inline float __expf(float x) noexcept { return expf(x); }
inline float __exp10f(float x) noexcept { return exp10f(x); }
inline float __logf(float x) noexcept { return logf(x); }
inline float __log2f(float x) noexcept { return log2f(x); }
inline float __log10f(float x) noexcept { return log10f(x); }
inline float __sinf(float x) noexcept { return sinf(x); }
inline float __cosf(float x) noexcept { return cosf(x); }
inline float __tanf(float x) noexcept { return tanf(x); }
inline float __tanhf(float x) noexcept { return tanhf(x); }
inline void __sincosf(float x, float* sine, float* cosine) noexcept { sincosf(x, sine, cosine); }

/// NVIDIA's goes through the logarithm, so a negative x gives NaN.
inline float __powf(float x, float y) noexcept {
  const bool is_ordinary = x > 0 && std::isfinite(x) && std::isfinite(y);
  return is_ordinary || polygpu::sim::is_amd_machine() ? powf(x, y) : exp2f(y * log2f(x));
}
}

// ---- Rounded to nearest, and never fused. The other directions are in port/directed_rounding.hpp.

#define POLYGPU_NEAREST(Real, name, parameters, result)    \
  inline Real name parameters {                            \
    using polygpu::sim::math::unfused;                     \
    return polygpu::sim::math::canonical(unfused(result)); \
  }
#define POLYGPU_ARITHMETIC(Real, f, fused)                                        \
  POLYGPU_NEAREST(Real, __##f##add_rn, (Real x, Real y), unfused(x) + unfused(y)) \
  POLYGPU_NEAREST(Real, __##f##sub_rn, (Real x, Real y), unfused(x) - unfused(y)) \
  POLYGPU_NEAREST(Real, __##f##mul_rn, (Real x, Real y), (x * y))                 \
  POLYGPU_NEAREST(Real, __##f##div_rn, (Real x, Real y), x / y)                   \
  POLYGPU_NEAREST(Real, __##f##rcp_rn, (Real x), 1 / x)                           \
  POLYGPU_NEAREST(Real, __##f##sqrt_rn, (Real x), std::sqrt(x))                   \
  POLYGPU_NEAREST(Real, __##fused##_rn, (Real x, Real y, Real z), std::fma(x, y, z))
POLYGPU_ARITHMETIC(float, f, fmaf)
POLYGPU_ARITHMETIC(double, d, fma)
POLYGPU_NEAREST(float, __frsqrt_rn, (float x), static_cast<float>(1 / std::sqrt(static_cast<double>(x))))
#undef POLYGPU_ARITHMETIC
#undef POLYGPU_NEAREST
