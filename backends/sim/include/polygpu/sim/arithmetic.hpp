// Conversions, divisions and shifts with a GPU's results where C++ defines none. The values are an H100's.
//
// The rewriter knows no types, so it puts a marker before an operand, and lets C++ decide:
//
//   a / b   becomes   a / (Dividing<__typeof__(a), __typeof__(b)>(), b)
//
// For two integers the marker is a class, whose comma operator wraps b, so that an operator of this file is
// called. For all other types it is void. Then the comma is the built-in one, which changes nothing at all.
#pragma once

#include <limits>
#include <type_traits>

// A debugger steps over these, and a report names the caller's line.
#define POLYGPU_SIM_OPERATOR [[gnu::always_inline, gnu::artificial]] inline constexpr

namespace polygpu::sim::arithmetic {

template <class T>
concept Integer = std::is_integral_v<std::remove_reference_t<T>> && sizeof(T) <= sizeof(long long);
template <class T>
concept Real =
    std::is_same_v<std::remove_cvref_t<T>, float> || std::is_same_v<std::remove_cvref_t<T>, double>;
/// Conversion to bool is defined for every value.
template <class T>
concept Number = Integer<T> && !std::is_reference_v<T> && !std::is_same_v<std::remove_cv_t<T>, bool>;

template <class T>
inline constexpr unsigned bits_of = 8 * sizeof(T);

/// The nearest value of To. A narrower type than int gets the low bits of a 32-bit result.
template <class To, class From>
POLYGPU_SIM_OPERATOR To saturate(From value) noexcept {
  if constexpr (sizeof(To) < sizeof(int)) {
    return static_cast<To>(saturate<std::conditional_t<std::is_signed_v<To>, int, unsigned>>(value));
  } else {
    using Limits = std::numeric_limits<To>;
    constexpr auto lowest = static_cast<From>(Limits::min());
    constexpr auto too_high = static_cast<From>(Limits::max() / 2 + 1) * 2;
    constexpr To for_nan = sizeof(To) == 4 && sizeof(From) == 4 ? 0 : To{1} << (bits_of<To> - 1);
    const To nearest = value > 0 ? Limits::max() : Limits::min();
    const To beyond = __builtin_isnan(value) ? for_nan : nearest;
    const bool is_in_range = value > lowest && value < too_high;
    return is_in_range ? static_cast<To>(value) : beyond;
  }
}

/// The quotient, and also the remainder: all ones. But a dividend that fits 32 bits is divided in 32 bits.
template <class T>
POLYGPU_SIM_OPERATOR T divided_by_zero(T dividend) noexcept {
  constexpr unsigned all_ones = ~0U;
  return static_cast<std::make_unsigned_t<T>>(dividend) <= all_ones ? static_cast<T>(all_ones) : ~T{0};
}

/// The right operand of / or %, in the type of the result.
template <class T>
struct Divisor {
  T value;
};

template <class Left, class T>
POLYGPU_SIM_OPERATOR T operator/(Left left, Divisor<T> divisor) noexcept {
  const auto dividend = static_cast<T>(left);
  if (__builtin_expect(divisor.value == 0, false)) return divided_by_zero(dividend);
  if (std::is_signed_v<T> && __builtin_expect(divisor.value == static_cast<T>(-1), false))
    return static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(dividend));
  return dividend / divisor.value;
}

template <class Left, class T>
POLYGPU_SIM_OPERATOR T operator%(Left left, Divisor<T> divisor) noexcept {
  const auto dividend = static_cast<T>(left);
  if (__builtin_expect(divisor.value == 0, false)) return divided_by_zero(dividend);
  if (std::is_signed_v<T> && __builtin_expect(divisor.value == static_cast<T>(-1), false)) return 0;
  return dividend % divisor.value;
}

/// Whether a shift uses only the low bits of its count, as on AMD GPUs and on the host. NVIDIA's shift all
/// bits out. A host thread serves one device all its life, so the answer never changes.
[[gnu::const]] bool wraps_shift_counts() noexcept;

/// The right operand of << or >>, whose result is a T. A GPU takes its low 32 bits.
template <class T>
struct Count {
  unsigned value;
};

template <class Left, class T>
POLYGPU_SIM_OPERATOR T operator<<(Left left, Count<T> count) noexcept {
  const auto value = static_cast<T>(left);
  if (count.value < bits_of<T>) return value << count.value;
  return wraps_shift_counts() ? value << count.value % bits_of<T> : 0;
}

template <class Left, class T>
POLYGPU_SIM_OPERATOR T operator>>(Left left, Count<T> count) noexcept {
  const auto value = static_cast<T>(left);
  if (count.value < bits_of<T>) return value >> count.value;
  return wraps_shift_counts() ? value >> count.value % bits_of<T> : value >> (bits_of<T> - 1) >> 1;
}

#define POLYGPU_SIM_COMPOUND(compound, plain, Right)                                   \
  template <class Left, class T>                                                       \
  POLYGPU_SIM_OPERATOR Left& operator compound(Left & left, Right<T> right) noexcept { \
    return left = static_cast<Left>(left plain right);                                 \
  }
POLYGPU_SIM_COMPOUND(/=, /, Divisor)
POLYGPU_SIM_COMPOUND(%=, %, Divisor)
POLYGPU_SIM_COMPOUND(<<=, <<, Count)
POLYGPU_SIM_COMPOUND(>>=, >>, Count)
#undef POLYGPU_SIM_COMPOUND

/// The marker that makes the operand after it a Wrapper.
template <class Wrapper>
struct As {};

template <class Wrapper, Integer Right>
POLYGPU_SIM_OPERATOR Wrapper operator,(As<Wrapper>, Right right) noexcept {
  return {static_cast<decltype(Wrapper::value)>(right)};
}

template <class To, Real From>
POLYGPU_SIM_OPERATOR To operator,(As<To>, From value) noexcept {
  return saturate<To>(value);
}

/// The markers for operands of those types.
template <class Left, class Right>
struct Markers {
  using Division = void;
  using Shift = void;
};

template <Integer Left, Integer Right>
struct Markers<Left, Right> {
  using Division = As<Divisor<decltype(std::remove_cvref_t<Left>{} * std::remove_cvref_t<Right>{})>>;
  using Shift = As<Count<decltype(+std::remove_cvref_t<Left>{})>>;
};

// What the rewriter writes.

template <class Left, class Right>
using Dividing = typename Markers<Left, Right>::Division;
template <class Left, class Right>
using Shifting = typename Markers<Left, Right>::Shift;
/// For the left operand of /= and its kin. They stay the compiler's own if it is volatile.
template <class Left>
using Updated = std::conditional_t<std::is_volatile_v<Left>, void, Left>;
template <class To, class From>
using Converting = std::conditional_t<Number<To> && Real<From>, As<std::remove_cv_t<To>>, void>;

}  // namespace polygpu::sim::arithmetic
