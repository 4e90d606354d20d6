// Floating-point numbers of 8 bits, as their bits. The formats are named by the widths of their exponent and
// their fraction. e4m3 has no infinity, and only its greatest pattern is NaN.
#pragma once

#include <polygpu/port/narrow_arithmetic.hpp>

namespace polygpu::port::byte_float {

enum class Format : std::uint8_t { e4m3, e5m2 };

/// Rounds a number that is not negative to the nearest, as if the exponent had no upper limit.
POLYGPU_INTRINSIC_PART std::uint32_t magnitude_bits(float size, unsigned fraction_bits, unsigned bias) {
  const float subnormal_steps = size * static_cast<float>(1U << (bias - 1 + fraction_bits));
  if (subnormal_steps < static_cast<float>(1U << fraction_bits))
    return static_cast<std::uint32_t>(__builtin_rintf(subnormal_steps));
  return detail::shift_rounding(__builtin_bit_cast(std::uint32_t, size) - ((127 - bias) << 23),
                                23 - fraction_bits);
}

/// Rounds to the nearest. A number that is too great becomes the greatest finite one if it `saturates`, and
/// otherwise infinity or NaN.
POLYGPU_INTRINSIC_PART std::uint8_t nearest(float x, Format format, bool saturates) {
  const bool is_e4m3 = format == Format::e4m3;
  const unsigned fraction_bits = is_e4m3 ? 3 : 2, bias = is_e4m3 ? 7 : 15;
  const std::uint32_t greatest = is_e4m3 ? 0x7e : 0x7b, nan = 0x7f;
  if (__builtin_isnan(x)) return nan;

  std::uint32_t bits = magnitude_bits(__builtin_fabsf(x), fraction_bits, bias);
  if (bits > greatest) bits = saturates ? greatest : greatest + 1;
  return static_cast<std::uint8_t>(bits | (__builtin_signbit(x) ? 0x80U : 0U));
}

POLYGPU_INTRINSIC_PART float to_float(std::uint8_t bits, Format format) {
  // e5m2 is the upper byte of a half. In a half's fields, e4m3 is 2^8 too small.
  if (format == Format::e5m2) return narrow::to_float(narrow::from_bits<Half>(bits * 0x100U));
  const std::uint32_t size = bits & 0x7fU, sign = bits & 0x80U;
  return size == 0x7f ? __builtin_nanf("0x3fffff")
                      : narrow::to_float(narrow::from_bits<Half>(sign << 8 | size << 7)) * 256;
}

}  // namespace polygpu::port::byte_float
