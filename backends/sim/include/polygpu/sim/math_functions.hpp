// CUDA's and HIP's floating-point functions beyond the C library's. The fast forms are as exact as the plain
// ones.
#pragma once

#include <math.h>

#include <bit>
#include <cfenv>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

namespace polygpu::sim::math {

/// Volatile copies keep the arithmetic between the two changes of mode, and apart from any other.
template <class Result, class Compute, class... Values>
Result rounded(int mode, Compute compute, Values... values) {
  if (mode != FE_TONEAREST) std::fesetround(mode);
  const auto fresh = []<class Value>(Value value) {
    const volatile Value copy = value;
    return copy;
  };
  const volatile auto result = static_cast<Result>(compute(fresh(values)...));
  if (mode != FE_TONEAREST) std::fesetround(FE_TONEAREST);
  return result;
}

/// A GPU's conversion saturates. NaN gives 0 in 32 bits from a float, and otherwise the top bit alone.
template <class Integer, class Real>
Integer saturated(Real whole) {
  using Limits = std::numeric_limits<Integer>;
  constexpr bool are_both_32_bits = sizeof(Integer) == 4 && sizeof(Real) == 4;
  if (std::isnan(whole)) return are_both_32_bits ? 0 : Integer{1} << (8 * sizeof(Integer) - 1);
  if (whole >= static_cast<Real>(Limits::max())) return Limits::max();
  return whole <= static_cast<Real>(Limits::min()) ? Limits::min() : static_cast<Integer>(whole);
}

/// x is brought into [-0.5, 0.5] exactly before it is multiplied by pi.
inline double sin_pi(double x) {
  const double turn = std::remainder(x, 2.0);
  return std::sin(std::numbers::pi * (std::abs(turn) > 0.5 ? std::copysign(1.0, turn) - turn : turn));
}
inline double cos_pi(double x) { return sin_pi(0.5 - std::abs(std::remainder(x, 2.0))); }

/// By Newton's method on the logarithm, which stays quick far out in the tail.
inline double inverse_erfc(double y) {
  if (y > 1) return -inverse_erfc(2 - y);
  if (!(y > 0)) return y == 0 ? HUGE_VAL : NAN;
  long double x = std::sqrt(-std::log(y));
  constexpr int newton_steps = 12;  // each about doubles the digits that are right
  for (int step = 0; step < newton_steps; ++step)
    x += std::log(std::erfc(x) / y) * std::erfc(x) * std::exp(x * x) /
         (2 * std::numbers::inv_sqrtpi_v<long double>);
  return static_cast<double>(x);
}

inline double inverse_erf(double y) {
  const double x = std::copysign(inverse_erfc(1 - std::abs(y)), y);
  // 1 - y has lost the digits of a small y, which one more step brings back.
  return std::abs(y) < 0.5 ? x - (std::erf(x) - y) * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi) : x;
}

/// exp(x^2) erfc(x). Not far beyond 100 the first factor overflows a long double, so there it takes the first
/// four terms of the asymptotic series.
inline double scaled_erfc(double x) {
  if (x > 100)
    return std::numbers::inv_sqrtpi / x * (1 - (0.5 - (0.75 - 1.875 / (x * x)) / (x * x)) / (x * x));
  const long double wide = x;
  return static_cast<double>(std::exp(wide * wide) * std::erfc(wide));
}

}  // namespace polygpu::sim::math

// ---- In three spellings: name(double), name(float) and namef(float)

#define POLYGPU_FUNCTION(name, result)              \
  inline double name(double x) { return (result); } \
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
POLYGPU_FUNCTION(sinpi, polygpu::sim::math::sin_pi(x))
POLYGPU_FUNCTION(cospi, polygpu::sim::math::cos_pi(x))
#endif
#if POLYGPU_GLIBC_MINOR < 42
POLYGPU_FUNCTION(rsqrt, 1 / std::sqrt(x))
#endif
POLYGPU_OVERLOAD(sinpi)
POLYGPU_OVERLOAD(cospi)
POLYGPU_OVERLOAD(rsqrt)
POLYGPU_OVERLOAD(exp10)
POLYGPU_NEW_FUNCTION(rcbrt, 1 / std::cbrt(x))
POLYGPU_NEW_FUNCTION(erfinv, polygpu::sim::math::inverse_erf(x))
POLYGPU_NEW_FUNCTION(erfcinv, polygpu::sim::math::inverse_erfc(x))
POLYGPU_NEW_FUNCTION(erfcx, polygpu::sim::math::scaled_erfc(x))
POLYGPU_NEW_FUNCTION(normcdf, std::erfc(-x / std::numbers::sqrt2) / 2)
POLYGPU_NEW_FUNCTION(normcdfinv, -std::numbers::sqrt2* erfcinv(2 * x))
#undef POLYGPU_FUNCTION
#undef POLYGPU_OVERLOAD
#undef POLYGPU_NEW_FUNCTION
#undef POLYGPU_GLIBC_MINOR

#define POLYGPU_FUNCTIONS(Real, f)                                                                    \
  inline Real rhypot##f(Real x, Real y) { return 1 / std::hypot(x, y); }                              \
  inline Real norm3d##f(Real x, Real y, Real z) { return std::hypot(std::hypot(x, y), z); }           \
  inline Real norm4d##f(Real x, Real y, Real z, Real w) { return std::hypot(norm3d##f(x, y, z), w); } \
  inline Real rnorm3d##f(Real x, Real y, Real z) { return 1 / norm3d##f(x, y, z); }                   \
  inline Real rnorm4d##f(Real x, Real y, Real z, Real w) { return 1 / norm4d##f(x, y, z, w); }        \
  inline void sincospi##f(Real x, std::add_pointer_t<Real> sine, std::add_pointer_t<Real> cosine) {   \
    *sine = sinpi(x);                                                                                 \
    *cosine = cospi(x);                                                                               \
  }
POLYGPU_FUNCTIONS(float, f)
POLYGPU_FUNCTIONS(double, )
#undef POLYGPU_FUNCTIONS

inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __frsqrt_rn(float x) { return static_cast<float>(1 / std::sqrt(static_cast<double>(x))); }
inline float __saturatef(float x) { return std::fmin(std::fmax(x, 0.0F), 1.0F); }

// Macros, since glibc declares these names and does not define them.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf

// ---- With a rounding mode in their name

#define POLYGPU_ROUNDED_ARITHMETIC(f, fused, Real, suffix, mode)                                \
  inline Real __##f##add##suffix(Real x, Real y) {                                              \
    return polygpu::sim::math::rounded<Real>(mode, [](Real p, Real q) { return p + q; }, x, y); \
  }                                                                                             \
  inline Real __##f##sub##suffix(Real x, Real y) { return __##f##add##suffix(x, -y); }          \
  inline Real __##f##mul##suffix(Real x, Real y) {                                              \
    return polygpu::sim::math::rounded<Real>(mode, [](Real p, Real q) { return p * q; }, x, y); \
  }                                                                                             \
  inline Real __##f##div##suffix(Real x, Real y) {                                              \
    return polygpu::sim::math::rounded<Real>(mode, [](Real p, Real q) { return p / q; }, x, y); \
  }                                                                                             \
  inline Real __##f##rcp##suffix(Real x) { return __##f##div##suffix(1, x); }                   \
  inline Real __##f##sqrt##suffix(Real x) {                                                     \
    return polygpu::sim::math::rounded<Real>(mode, [](Real p) { return std::sqrt(p); }, x);     \
  }                                                                                             \
  inline Real __##fused##suffix(Real x, Real y, Real z) {                                       \
    return polygpu::sim::math::rounded<Real>(                                                   \
        mode, [](Real p, Real q, Real r) { return std::fma(p, q, r); }, x, y, z);               \
  }
#define POLYGPU_ROUNDED_CONVERSION(name, From, To, mode)                       \
  inline To name(From x) {                                                     \
    return polygpu::sim::math::rounded<To>(mode, [](From p) { return p; }, x); \
  }
#define POLYGPU_ROUNDED_INTEGER(name, Integer, suffix, mode, to_whole)       \
  inline Integer __float2##name##suffix(float x) {                           \
    return polygpu::sim::math::saturated<Integer>(to_whole(x));              \
  }                                                                          \
  inline Integer __double2##name##suffix(double x) {                         \
    return polygpu::sim::math::saturated<Integer>(to_whole(x));              \
  }                                                                          \
  POLYGPU_ROUNDED_CONVERSION(__##name##2float##suffix, Integer, float, mode) \
  POLYGPU_ROUNDED_CONVERSION(__##name##2double##suffix, Integer, double, mode)
#define POLYGPU_ROUNDED(suffix, mode, to_whole)                           \
  POLYGPU_ROUNDED_ARITHMETIC(f, fmaf, float, suffix, mode)                \
  POLYGPU_ROUNDED_ARITHMETIC(d, fma, double, suffix, mode)                \
  POLYGPU_ROUNDED_CONVERSION(__double2float##suffix, double, float, mode) \
  POLYGPU_ROUNDED_INTEGER(int, int, suffix, mode, to_whole)               \
  POLYGPU_ROUNDED_INTEGER(uint, unsigned, suffix, mode, to_whole)         \
  POLYGPU_ROUNDED_INTEGER(ll, long long, suffix, mode, to_whole)          \
  POLYGPU_ROUNDED_INTEGER(ull, unsigned long long, suffix, mode, to_whole)
POLYGPU_ROUNDED(_rn, FE_TONEAREST, std::nearbyint)
POLYGPU_ROUNDED(_rz, FE_TOWARDZERO, std::trunc)
POLYGPU_ROUNDED(_rd, FE_DOWNWARD, std::floor)
POLYGPU_ROUNDED(_ru, FE_UPWARD, std::ceil)
#undef POLYGPU_ROUNDED
#undef POLYGPU_ROUNDED_INTEGER
#undef POLYGPU_ROUNDED_CONVERSION
#undef POLYGPU_ROUNDED_ARITHMETIC

// ---- The same bits as another type

inline int __float_as_int(float x) { return std::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline float __int_as_float(int x) { return std::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }
inline long long __double_as_longlong(double x) { return std::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return std::bit_cast<double>(x); }
inline int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
  return __longlong_as_double(std::int64_t{high} << 32 | static_cast<unsigned>(low));
}
