// The 16-bit floating-point types of CUDA and HIP, where the toolchain lacks them. Each operation is done in
// a wider type and rounded once.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/half.hpp>

#include <cmath>
#include <type_traits>

namespace polygpu::port {

/// Rounds toward zero and then sets the last bit if anything was lost, so that a second rounding is right
/// too.
POLYGPU_HOST_DEVICE inline float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const auto widened = static_cast<double>(nearest);
  if (widened == value || __builtin_isnan(value)) return nearest;
  auto bits = detail::same_bits<std::uint32_t>(nearest);
  if (__builtin_fabs(widened) > __builtin_fabs(value)) --bits;  // one step toward zero
  return detail::same_bits<float>(bits | 1U);
}

/// The bits of a 16-bit number, and those of a pair.
template <class Storage>
struct NarrowBits {
  unsigned short x;
};
template <class Storage>
struct alignas(4) NarrowPairBits {
  unsigned short x, y;
};

template <class Storage>
struct NarrowFloat {
  NarrowFloat() = default;
  POLYGPU_HOST_DEVICE NarrowFloat(NarrowBits<Storage> bits) : stored(detail::same_bits<Storage>(bits.x)) {}
  POLYGPU_HOST_DEVICE NarrowFloat(float value) : stored(value) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  POLYGPU_HOST_DEVICE NarrowFloat(Number value) : stored(round_to_odd(static_cast<double>(value))) {}

  POLYGPU_HOST_DEVICE operator float() const { return static_cast<float>(stored); }
  POLYGPU_HOST_DEVICE operator NarrowBits<Storage>() const { return {stored.bits}; }

  /// The nearest value that is not above `value` (direction < 0) or not below it.
  POLYGPU_HOST_DEVICE static NarrowFloat toward(float value, float direction) {
    NarrowFloat result(value);
    const bool is_down = direction < 0;
    const bool is_on_wrong_side = is_down ? float{result} > value : float{result} < value;
    if (!is_on_wrong_side) return result;
    // The bits hold a sign and a magnitude, so the next ones are a step away from zero.
    const bool is_away_from_zero = is_down == (value < 0);
    result.stored.bits += is_away_from_zero ? 1 : -1;
    return result;
  }

  Storage stored;
};

template <class Storage>
struct alignas(4) NarrowPair {
  NarrowPair() = default;
  POLYGPU_HOST_DEVICE NarrowPair(NarrowFloat<Storage> low, NarrowFloat<Storage> high) : x(low), y(high) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  POLYGPU_HOST_DEVICE explicit NarrowPair(Number both) : x(both), y(both) {}
  POLYGPU_HOST_DEVICE NarrowPair(NarrowPairBits<Storage> bits)
      : x(NarrowBits<Storage>{bits.x}), y(NarrowBits<Storage>{bits.y}) {}

  POLYGPU_HOST_DEVICE operator NarrowPairBits<Storage>() const { return {x.stored.bits, y.stored.bits}; }

  NarrowFloat<Storage> x, y;
};

template <class T>
inline constexpr bool is_narrow = false;
template <class Storage>
inline constexpr bool is_narrow<NarrowFloat<Storage>> = true;
template <class Storage>
inline constexpr bool is_narrow<NarrowPair<Storage>> = true;

template <class T>
concept Narrow = is_narrow<T>;

/// Applies a function of floats to 16-bit numbers; the next form does so to each half of pairs.
template <class Function, class Storage, class... More>
POLYGPU_HOST_DEVICE NarrowFloat<Storage> each(Function function, NarrowFloat<Storage> first, More... more) {
  return function(float{first}, float{more}...);
}

template <class Function, class Storage, class... More>
POLYGPU_HOST_DEVICE NarrowPair<Storage> each(Function function, NarrowPair<Storage> first, More... more) {
  return {each(function, first.x, more.x...), each(function, first.y, more.y...)};
}

#define POLYGPU_OPERATOR(op)                                                      \
  template <Narrow T>                                                             \
  POLYGPU_HOST_DEVICE T operator op(T one, T other) {                             \
    return each([](float x, float y) { return x op y; }, one, other);             \
  }                                                                               \
  template <Narrow T>                                                             \
  POLYGPU_HOST_DEVICE T& operator op##=(T & one, std::type_identity_t<T> other) { \
    return one = one op other;                                                    \
  }
POLYGPU_OPERATOR(+)
POLYGPU_OPERATOR(-)
POLYGPU_OPERATOR(*)
POLYGPU_OPERATOR(/)
#undef POLYGPU_OPERATOR

template <Narrow T>
POLYGPU_HOST_DEVICE T operator-(T value) {
  return each([](float x) { return -x; }, value);
}

// A comparison of pairs holds if it holds for both halves.
#define POLYGPU_OPERATOR(op)                                                                 \
  template <class Storage>                                                                   \
  POLYGPU_HOST_DEVICE bool operator op(NarrowPair<Storage> one, NarrowPair<Storage> other) { \
    return one.x op other.x && one.y op other.y;                                             \
  }
POLYGPU_OPERATOR(==)
POLYGPU_OPERATOR(<)
POLYGPU_OPERATOR(<=)
POLYGPU_OPERATOR(>)
POLYGPU_OPERATOR(>=)
#undef POLYGPU_OPERATOR

/// The functions that take either kind of 16-bit number.
namespace narrow_functions {

// Both spellings, for one number and for a pair, serve for either.
#define POLYGPU_ELEMENTWISE(name, pair_name, result, ...)                 \
  template <Narrow T, class... More>                                      \
  POLYGPU_HOST_DEVICE T name(T first, More... more) {                     \
    return each([](__VA_ARGS__) { return (result); }, first, T(more)...); \
  }                                                                       \
  template <Narrow T, class... More>                                      \
  POLYGPU_HOST_DEVICE T pair_name(T first, More... more) {                \
    return name(first, more...);                                          \
  }
#define POLYGPU_ARITHMETIC(name, pair_name, result, ...)              \
  POLYGPU_ELEMENTWISE(name, pair_name, result, __VA_ARGS__)           \
  POLYGPU_ELEMENTWISE(name##_rn, pair_name##_rn, result, __VA_ARGS__) \
  POLYGPU_ELEMENTWISE(name##_sat, pair_name##_sat, fmin(fmax(result, 0.0), 1.0), __VA_ARGS__)
#define POLYGPU_MATH(name, result) POLYGPU_ELEMENTWISE(h##name, h2##name, result, float x)
#define POLYGPU_COMPARISON(name, result)                                                                     \
  template <class Storage>                                                                                   \
  POLYGPU_HOST_DEVICE bool __h##name(NarrowFloat<Storage> one,                                               \
                                     std::type_identity_t<NarrowFloat<Storage>> other) {                     \
    const float x = one, y = other;                                                                          \
    return (result);                                                                                         \
  }                                                                                                          \
  template <class Storage>                                                                                   \
  POLYGPU_HOST_DEVICE NarrowPair<Storage> __h##name##2(NarrowPair<Storage> one, NarrowPair<Storage> other) { \
    return {__h##name(one.x, other.x), __h##name(one.y, other.y)};                                           \
  }                                                                                                          \
  template <class Storage>                                                                                   \
  POLYGPU_HOST_DEVICE bool __hb##name##2(NarrowPair<Storage> one, NarrowPair<Storage> other) {               \
    return __h##name(one.x, other.x) && __h##name(one.y, other.y);                                           \
  }

POLYGPU_ARITHMETIC(__hadd, __hadd2, x + y, double x, double y)
POLYGPU_ARITHMETIC(__hsub, __hsub2, x - y, double x, double y)
POLYGPU_ARITHMETIC(__hmul, __hmul2, (x * y), double x, double y)
POLYGPU_ARITHMETIC(__hfma, __hfma2, (x * y + z), double x, double y, double z)
POLYGPU_ELEMENTWISE(__hfma_relu, __hfma2_relu, x* y + z < 0 ? 0 : x * y + z, double x, double y, double z)
POLYGPU_ELEMENTWISE(__hdiv, __h2div, x / y, float x, float y)
POLYGPU_ELEMENTWISE(__hmax, __hmax2, fmaxf(x, y), float x, float y)
POLYGPU_ELEMENTWISE(__hmin, __hmin2, fminf(x, y), float x, float y)
POLYGPU_ELEMENTWISE(__hneg, __hneg2, -x, float x)
POLYGPU_ELEMENTWISE(__habs, __habs2, fabsf(x), float x)
POLYGPU_MATH(sqrt, sqrtf(x))
POLYGPU_MATH(rsqrt, 1 / sqrtf(x))
POLYGPU_MATH(rcp, 1 / x)
POLYGPU_MATH(exp, expf(x))
POLYGPU_MATH(exp2, exp2f(x))
POLYGPU_MATH(exp10, powf(10.0F, x))
POLYGPU_MATH(log, logf(x))
POLYGPU_MATH(log2, log2f(x))
POLYGPU_MATH(log10, log10f(x))
POLYGPU_MATH(sin, sinf(x))
POLYGPU_MATH(cos, cosf(x))
POLYGPU_MATH(tanh, tanhf(x))
POLYGPU_MATH(floor, floorf(x))
POLYGPU_MATH(ceil, ceilf(x))
POLYGPU_MATH(trunc, truncf(x))
POLYGPU_MATH(rint, rintf(x))
POLYGPU_COMPARISON(eq, x == y)
POLYGPU_COMPARISON(ne, x<y || x> y)
POLYGPU_COMPARISON(lt, x < y)
POLYGPU_COMPARISON(le, x <= y)
POLYGPU_COMPARISON(gt, x > y)
POLYGPU_COMPARISON(ge, x >= y)
// These also hold if either number is a NaN.
POLYGPU_COMPARISON(equ, !(x < y) && !(x > y))
POLYGPU_COMPARISON(neu, x != y)
POLYGPU_COMPARISON(ltu, !(x >= y))
POLYGPU_COMPARISON(leu, !(x > y))
POLYGPU_COMPARISON(gtu, !(x <= y))
POLYGPU_COMPARISON(geu, !(x < y))

#undef POLYGPU_ELEMENTWISE
#undef POLYGPU_ARITHMETIC
#undef POLYGPU_MATH
#undef POLYGPU_COMPARISON

template <class Storage>
POLYGPU_HOST_DEVICE bool __hisnan(NarrowFloat<Storage> value) {
  return __builtin_isnan(float{value});
}
template <class Storage>
POLYGPU_HOST_DEVICE int __hisinf(NarrowFloat<Storage> value) {
  if (__builtin_isinf(float{value}) == 0) return 0;
  return float{value} < 0 ? -1 : 1;
}
template <class Storage>
POLYGPU_HOST_DEVICE float __low2float(NarrowPair<Storage> pair) {
  return pair.x;
}
template <class Storage>
POLYGPU_HOST_DEVICE float __high2float(NarrowPair<Storage> pair) {
  return pair.y;
}
template <class Storage>
POLYGPU_HOST_DEVICE NarrowPair<Storage> __lowhigh2highlow(NarrowPair<Storage> pair) {
  return {pair.y, pair.x};
}

}  // namespace narrow_functions
}  // namespace polygpu::port

using namespace polygpu::port::narrow_functions;

#define POLYGPU_NARROW_INTEGER(name, One, integer, Integer)                                 \
  POLYGPU_HOST_DEVICE inline One __##integer##2##name##_rn(Integer value) { return value; } \
  POLYGPU_HOST_DEVICE inline Integer __##name##2##integer##_rn(One value) {                 \
    return static_cast<Integer>(rintf(value));                                              \
  }                                                                                         \
  POLYGPU_HOST_DEVICE inline Integer __##name##2##integer##_rz(One value) {                 \
    return static_cast<Integer>(truncf(value));                                             \
  }                                                                                         \
  POLYGPU_HOST_DEVICE inline Integer __##name##2##integer##_rd(One value) {                 \
    return static_cast<Integer>(floorf(value));                                             \
  }                                                                                         \
  POLYGPU_HOST_DEVICE inline Integer __##name##2##integer##_ru(One value) {                 \
    return static_cast<Integer>(ceilf(value));                                              \
  }

/// The conversions, whose names spell the type: `name` is half or bfloat16.
#define POLYGPU_NARROW_CONVERSIONS(name, One, Pair)                                                       \
  POLYGPU_HOST_DEVICE inline One __float2##name(float value) { return value; }                            \
  POLYGPU_HOST_DEVICE inline One __float2##name##_rn(float value) { return value; }                       \
  POLYGPU_HOST_DEVICE inline One __float2##name##_rz(float value) { return One::toward(value, -value); }  \
  POLYGPU_HOST_DEVICE inline One __float2##name##_rd(float value) { return One::toward(value, -1); }      \
  POLYGPU_HOST_DEVICE inline One __float2##name##_ru(float value) { return One::toward(value, 1); }       \
  POLYGPU_HOST_DEVICE inline One __double2##name(double value) { return value; }                          \
  POLYGPU_HOST_DEVICE inline float __##name##2float(One value) { return value; }                          \
  POLYGPU_NARROW_INTEGER(name, One, short, short)                                                         \
  POLYGPU_NARROW_INTEGER(name, One, int, int)                                                             \
  POLYGPU_NARROW_INTEGER(name, One, uint, unsigned)                                                       \
  POLYGPU_NARROW_INTEGER(name, One, ll, long long)                                                        \
  POLYGPU_HOST_DEVICE inline short __##name##_as_short(One value) {                                       \
    return static_cast<short>(value.stored.bits);                                                         \
  }                                                                                                       \
  POLYGPU_HOST_DEVICE inline unsigned short __##name##_as_ushort(One value) { return value.stored.bits; } \
  POLYGPU_HOST_DEVICE inline One __short_as_##name(short bits) {                                          \
    return polygpu::detail::same_bits<One>(bits);                                                         \
  }                                                                                                       \
  POLYGPU_HOST_DEVICE inline One __ushort_as_##name(unsigned short bits) {                                \
    return polygpu::detail::same_bits<One>(bits);                                                         \
  }                                                                                                       \
  POLYGPU_HOST_DEVICE inline Pair make_##name##2(One low, One high) { return {low, high}; }               \
  POLYGPU_HOST_DEVICE inline Pair __halves2##name##2(One low, One high) { return {low, high}; }           \
  POLYGPU_HOST_DEVICE inline Pair __##name##2##name##2(One value) { return {value, value}; }              \
  POLYGPU_HOST_DEVICE inline Pair __float2##name##2_rn(float value) { return {value, value}; }            \
  POLYGPU_HOST_DEVICE inline Pair __floats2##name##2_rn(float low, float high) { return {low, high}; }    \
  POLYGPU_HOST_DEVICE inline Pair __float22##name##2_rn(float2 values) {                                  \
    return {float{values.x}, float{values.y}};                                                            \
  }                                                                                                       \
  POLYGPU_HOST_DEVICE inline float2 __##name##22float2(Pair pair) { return make_float2(pair.x, pair.y); } \
  POLYGPU_HOST_DEVICE inline One __low2##name(Pair pair) { return pair.x; }                               \
  POLYGPU_HOST_DEVICE inline One __high2##name(Pair pair) { return pair.y; }                              \
  POLYGPU_HOST_DEVICE inline Pair __low2##name##2(Pair pair) { return {pair.x, pair.x}; }                 \
  POLYGPU_HOST_DEVICE inline Pair __high2##name##2(Pair pair) { return {pair.y, pair.y}; }                \
  POLYGPU_HOST_DEVICE inline Pair __lows2##name##2(Pair one, Pair other) { return {one.x, other.x}; }     \
  POLYGPU_HOST_DEVICE inline Pair __highs2##name##2(Pair one, Pair other) { return {one.y, other.y}; }
