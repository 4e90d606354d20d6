// Comparisons, and choices between two values.
#pragma once

#include <polygpu/ptx/integers.hpp>
#include <polygpu/ptx/rounding.hpp>

namespace polygpu::port::ptx {

template <Comparison comparison, class Number>
__device__ bool holds(Number x, Number y) {
  using enum Comparison;
  const bool is_less = x < y, is_equal = x == y, is_greater = x > y;
  if (!is_less && !is_equal && !is_greater) return comparison >= equ && comparison != num;
  if constexpr (comparison == eq || comparison == equ) return is_equal;
  if constexpr (comparison == ne || comparison == neu) return !is_equal;
  if constexpr (comparison == lt || comparison == ltu) return is_less;
  if constexpr (comparison == le || comparison == leu) return !is_greater;
  if constexpr (comparison == gt || comparison == gtu) return is_greater;
  if constexpr (comparison == ge || comparison == geu) return !is_less;
  return comparison == num;
}

/// The second predicate is for the high halves of pairs, and otherwise for the opposite comparison. Both are
/// combined with `c`.
template <Comparison comparison, Operation logic, bool flushes, class T>
__device__ WithPredicate<bool> compared(T a, T b, bool c = false) {
  const auto test = [](auto x, auto y) {
    return holds<comparison>(widened(flushed<flushes>(x)), widened(flushed<flushes>(y)));
  };
  if constexpr (IsPair<T>) {
    return {combined<logic>(test(a.low, b.low), c), combined<logic>(test(a.high, b.high), c)};
  } else {
    return {combined<logic>(test(a, b), c), combined<logic>(!test(a, b), c)};
  }
}

/// True is all ones in an integer, and 1 in a floating-point number.
template <class T>
__device__ T as_number(bool truth) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(truth ? -1 : 0);
  } else {
    return rounded_to<T>(truth ? 1.0F : 0.0F);
  }
}

template <Comparison comparison, Operation logic, bool flushes, class Result, class T>
__device__ auto truth_value(T a, T b, bool c = false) {
  const auto [first, second] = compared<comparison, logic, flushes>(a, b, c);
  if constexpr (IsPair<T>) {
    using One = typename std::conditional_t<IsPair<Result>, Result, u16x2>::Element;
    return Pair<One>{as_number<One>(first), as_number<One>(second)};
  } else {
    return as_number<Result>(first);
  }
}

template <class T>
__device__ T selected(T a, T b, bool takes_first) {
  return takes_first ? a : b;
}

template <bool flushes, class T, class Signed>
__device__ T selected_by_sign(T a, T b, Signed c) {
  return flushed<flushes>(c) >= 0 ? a : b;
}

}  // namespace polygpu::port::ptx
