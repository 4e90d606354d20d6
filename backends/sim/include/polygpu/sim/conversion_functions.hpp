// CUDA's and HIP's conversions between numbers: with a rounding mode in their name, or of the same bits.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace polygpu::sim::math {

/// A GPU's conversion saturates. NaN gives 0 in 32 bits from a float, and otherwise the top bit alone.
template <class Integer, class Real>
Integer saturated(Real whole) {
  using Limits = std::numeric_limits<Integer>;
  constexpr bool are_both_32_bits = sizeof(Integer) == 4 && sizeof(Real) == 4;
  if (std::isnan(whole)) return are_both_32_bits ? 0 : Integer{1} << (8 * sizeof(Integer) - 1);
  if (whole >= static_cast<Real>(Limits::max())) return Limits::max();
  return whole <= static_cast<Real>(Limits::min()) ? Limits::min() : static_cast<Integer>(whole);
}

// A long double holds every integer and double exactly.
template <class Real>
Real rounded_rn(long double exact) {
  return static_cast<Real>(exact);
}
template <class Real>
Real rounded_ru(long double exact) {
  const auto nearest = static_cast<Real>(exact);
  return nearest < exact ? std::nextafter(nearest, std::numeric_limits<Real>::infinity()) : nearest;
}
template <class Real>
Real rounded_rd(long double exact) {
  const auto nearest = static_cast<Real>(exact);
  return nearest > exact ? std::nextafter(nearest, -std::numeric_limits<Real>::infinity()) : nearest;
}
template <class Real>
Real rounded_rz(long double exact) {
  return exact < 0 ? rounded_ru<Real>(exact) : rounded_rd<Real>(exact);
}

}  // namespace polygpu::sim::math

#define POLYGPU_TO_REAL(name, From, To, suffix) \
  inline To name##suffix(From x) { return polygpu::sim::math::rounded##suffix<To>(x); }
#define POLYGPU_TO_INTEGER(name, From, To, to_whole) \
  inline To name(From x) { return polygpu::sim::math::saturated<To>(to_whole(x)); }
#define POLYGPU_BOTH_WAYS(name, Integer, suffix, to_whole)               \
  POLYGPU_TO_INTEGER(__float2##name##suffix, float, Integer, to_whole)   \
  POLYGPU_TO_INTEGER(__double2##name##suffix, double, Integer, to_whole) \
  POLYGPU_TO_REAL(__##name##2float, Integer, float, suffix)              \
  POLYGPU_TO_REAL(__##name##2double, Integer, double, suffix)
#define POLYGPU_CONVERSIONS(suffix, to_whole)            \
  POLYGPU_TO_REAL(__double2float, double, float, suffix) \
  POLYGPU_BOTH_WAYS(int, int, suffix, to_whole)          \
  POLYGPU_BOTH_WAYS(uint, unsigned, suffix, to_whole)    \
  POLYGPU_BOTH_WAYS(ll, long long, suffix, to_whole)     \
  POLYGPU_BOTH_WAYS(ull, unsigned long long, suffix, to_whole)
POLYGPU_CONVERSIONS(_rn, std::rint)
POLYGPU_CONVERSIONS(_rz, std::trunc)
POLYGPU_CONVERSIONS(_rd, std::floor)
POLYGPU_CONVERSIONS(_ru, std::ceil)
#undef POLYGPU_CONVERSIONS
#undef POLYGPU_BOTH_WAYS
#undef POLYGPU_TO_INTEGER
#undef POLYGPU_TO_REAL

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
