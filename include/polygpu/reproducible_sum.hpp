#pragma once

#include <polygpu/annotations.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace polygpu {

/// A sum of floats or doubles whose bits do not depend on the order or the grouping of its terms, and so not
/// on the number of devices or on their vendor. It takes up to 2^39 terms, in kernels and on the host.
///
/// Each term is cut into digits of 24 bits at fixed binary places, and the digits of each place are added as
/// integers. Only the highest places are kept: at least 72 bits below the largest term for floats, and 96 for
/// doubles. So it is also far more accurate than a plain sum. Infinities and NaNs act as they do in one.
template <class Real>
class ReproducibleSum {
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>, "it adds floats or doubles");

 public:
  /// Starts at zero.
  ReproducibleSum() = default;

  POLYGPU_HOST_DEVICE ReproducibleSum& operator+=(Real term) noexcept {
    Bits bits = 0;
    __builtin_memcpy(&bits, &term, sizeof bits);
    const bool is_negative = (bits >> (8 * sizeof bits - 1)) != 0;
    const auto exponent = static_cast<int>((bits >> fraction_bits) & special_exponent);
    const Bits fraction = bits & ((Bits{1} << fraction_bits) - 1);
    if (exponent == special_exponent) {
      // A NaN counts as both infinities, whose sum is one.
      if (fraction != 0 || !is_negative) infinities_ |= positive_infinity;
      if (fraction != 0 || is_negative) infinities_ |= negative_infinity;
      return *this;
    }
    // The term is significand * 2^lowest_bit, in units of the smallest number of its type.
    const Bits significand = exponent == 0 ? fraction : fraction | Bits{1} << fraction_bits;
    const int lowest_bit = exponent == 0 ? 0 : exponent - 1;
    raise_top_to((lowest_bit + fraction_bits) / digit_bits);
    for (int below = 0; below < places; ++below) {
      const std::int32_t digit = digit_of(significand, (top_ - below) * digit_bits - lowest_bit);
      sums_[below] += is_negative ? -digit : digit;
    }
    return *this;
  }

  POLYGPU_HOST_DEVICE ReproducibleSum& operator+=(ReproducibleSum other) noexcept {
    raise_top_to(other.top_);
    other.raise_top_to(top_);
    for (int below = 0; below < places; ++below) sums_[below] += other.sums_[below];
    infinities_ |= other.infinities_;
    return *this;
  }

  POLYGPU_HOST_DEVICE friend ReproducibleSum operator+(ReproducibleSum sum, Real term) noexcept {
    return sum += term;
  }
  POLYGPU_HOST_DEVICE friend ReproducibleSum operator+(ReproducibleSum sum,
                                                       const ReproducibleSum& other) noexcept {
    return sum += other;
  }

  /// The sum, rounded.
  [[nodiscard]] POLYGPU_HOST_DEVICE Real value() const noexcept {
    using Limits = std::numeric_limits<Real>;
    if (infinities_ == positive_infinity) return Limits::infinity();
    if (infinities_ == negative_infinity) return -Limits::infinity();
    if (infinities_ != 0) return Limits::quiet_NaN();
    // With the wrong sign the digits would cancel, and rounding would lose what is left.
    const double as_it_is = total_times(1);
    const double total = as_it_is >= 0 ? as_it_is : -total_times(-1);
    constexpr int smallest_exponent = Limits::min_exponent - Limits::digits;
    return static_cast<Real>(std::ldexp(total, top_ * digit_bits + smallest_exponent));
  }

 private:
  using Bits = std::conditional_t<std::is_same_v<Real, float>, std::uint32_t, std::uint64_t>;

  static constexpr int digit_bits = 24;
  static constexpr std::int32_t digit_mask = (1 << digit_bits) - 1;
  static constexpr int places = std::is_same_v<Real, float> ? 4 : 5;
  static constexpr int fraction_bits = std::numeric_limits<Real>::digits - 1;
  static constexpr int special_exponent = 2 * std::numeric_limits<Real>::max_exponent - 1;
  static constexpr int positive_infinity = 1;
  static constexpr int negative_infinity = 2;

  /// The digit that starts at bit `first` of the significand, which may lie outside it.
  POLYGPU_HOST_DEVICE static std::int32_t digit_of(Bits significand, int first) noexcept {
    if (first <= -digit_bits || first > fraction_bits) return 0;
    const Bits shifted = first >= 0 ? significand >> first : significand << -first;
    return static_cast<std::int32_t>(shifted & digit_mask);
  }

  POLYGPU_HOST_DEVICE void raise_top_to(int place) noexcept {
    if (place - top_ > places) top_ = place - places;  // So many steps drop every sum.
    for (; top_ < place; ++top_) {
      for (int below = places - 1; below > 0; --below) sums_[below] = sums_[below - 1];
      sums_[0] = 0;
    }
  }

  /// The sum times `sign`, in units of the top place. Carries make every digit but the top one positive.
  [[nodiscard]] POLYGPU_HOST_DEVICE double total_times(int sign) const noexcept {
    std::int64_t carry = 0;
    double fraction = 0;
    for (int below = places - 1; below > 0; --below) {
      carry += sign * sums_[below];
      fraction = (fraction + static_cast<double>(carry & digit_mask)) / (digit_mask + 1);
      carry >>= digit_bits;
    }
    const std::int64_t whole = carry + sign * sums_[0];
    // A fraction that was rounded up to 1 must not hide that the sum is negative.
    return whole < 0 ? -1 : static_cast<double>(whole) + fraction;
  }

  std::int64_t sums_[places] = {};  ///< From the top place down.
  int top_ = 0;                     ///< The highest place that any term has reached.
  int infinities_ = 0;
};

}  // namespace polygpu
