// What floating-point instructions do before and after their arithmetic.
#pragma once

#include <polygpu/port/directed_rounding.hpp>
#include <polygpu/port/narrow_arithmetic.hpp>
#include <polygpu/ptx/platform.hpp>

namespace polygpu::port::ptx {

template <class T>
concept IsNarrow = std::is_same_v<T, f16> || std::is_same_v<T, bf16>;

// The bits of each type's sign and infinity, and the least normal number's.
template <class T>
inline constexpr u64 sign_bit = u64{1} << (width_of<T> - 1);
template <class T>
inline constexpr u64 least_normal = u64{1} << (std::is_same_v<T, f16>    ? 10
                                               : std::is_same_v<T, bf16> ? 7
                                               : sizeof(T) == 4          ? 23
                                                                         : 52);
template <class T>
inline constexpr u64 infinity = sign_bit<T> - least_normal<T>;

template <class T>
__device__ u64 magnitude_bits(T x) {
  return raw_bits(x) & ~sign_bit<T>;
}

template <class T>
__device__ T with_magnitude_bits(T x, u64 bits) {
  return from_raw_bits<T>((raw_bits(x) & sign_bit<T>) | bits);
}

/// A subnormal number becomes a zero of its sign.
template <bool flushes, class T>
__device__ T flushed(T x) {
  return flushes && magnitude_bits(x) < least_normal<T> ? with_magnitude_bits(x, 0) : x;
}

/// For the instructions whose .ftz concerns floats alone.
template <bool flushes, class T>
inline constexpr bool flushes_type = flushes && std::is_same_v<T, f32>;

/// A 16-bit number as a float, and any other as it is.
template <class T>
__device__ auto widened(T x) {
  if constexpr (std::is_same_v<T, f16>) {
    return platform::float_of_half(x);
  } else if constexpr (std::is_same_v<T, bf16>) {
    return narrow::to_float(x);
  } else {
    return x;
  }
}

/// Rounds in a direction. up(sign) is the true result times `sign`, rounded up.
template <Rounding rounding, class Real, class Up>
__device__ Real in_direction(Up up) {
  if constexpr (rounding == Rounding::rp) return up(Real{1});
  if constexpr (rounding == Rounding::rm) return -up(Real{-1});
  return directed::toward_zero(-up(Real{-1}), up(Real{1}));
}

/// A number with the sign of `exact` less `nearest`.
template <class Number>
__device__ f64 rounding_error(Number exact, f64 nearest) {
  if constexpr (std::is_integral_v<Number> && sizeof(Number) == 8) {
    // Each part fits a double.
    const Number low = exact & Number{0xffffffff};
    return static_cast<f64>(exact - low) - nearest + static_cast<f64>(low);
  } else {
    return static_cast<f64>(exact) - nearest;
  }
}

/// `x` is a float, a double or an integer.
template <class T, Rounding rounding = Rounding::rn, class Number>
__device__ T rounded_to(Number x) {
  if constexpr (std::is_same_v<T, f16> && rounding == Rounding::rn) {
    return platform::nearest_half(narrow::stand_in(x));
  } else if constexpr (IsNarrow<T> && rounding == Rounding::rn) {
    return narrow::nearest<T>(x);
  } else if constexpr (IsNarrow<T>) {
    using enum narrow::Direction;
    return narrow::rounded<T>(x, rounding == Rounding::rz ? to_zero : rounding == Rounding::rm ? down : up);
  } else if constexpr (rounding == Rounding::rn) {
    return static_cast<T>(x);
  } else {
    const auto nearest = static_cast<T>(x);
    const f64 error = rounding_error(x, nearest);
    return in_direction<rounding, T>(
        [=](T sign) { return directed::at_least(sign * nearest, sign * error); });
  }
}

/// The result of compute(scaled), flushed if it would round to less than the least normal number but for the
/// limit on exponents. To see that, it is computed at twice the size: scaled(x) gives x, or else 2x.
template <bool flushes, class Compute>
__device__ auto flushed_result(Compute compute) {
  const auto result = compute([](auto x) { return x; });
  if constexpr (flushes) {
    constexpr u64 least = least_normal<std::remove_const_t<decltype(result)>>;
    const auto doubled = []<class T>(T x) { return rounded_to<T>(2 * widened(x)); };
    if (magnitude_bits(result) == least && magnitude_bits(compute(doubled)) < 2 * least)
      return with_magnitude_bits(result, 0);
  }
  return flushed<flushes>(result);
}

/// .sat keeps a result within [0, 1], and .relu at 0 or above.
template <bool saturates, bool rectifies, class T>
__device__ T bounded(T x) {
  const auto value = widened(x);
  if (saturates && value >= 1) return rounded_to<T>(1.0F);
  if ((saturates && !(value > 0)) || (rectifies && value <= 0)) return from_raw_bits<T>(0);
  return x;
}

}  // namespace polygpu::port::ptx
