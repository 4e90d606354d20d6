// The conversions of HIP's floating-point numbers of 8 bits, as ROCm 7 makes them on the host. OCP's two
// formats are CUDA's. In the two fnuz ones, the exponent's bias is one more, there is no infinity, and the
// bits of -0 are the only NaN.
#pragma once

#include <polygpu/port/byte_floats.hpp>

enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };

namespace polygpu::port::hip_byte_float {

using Kind = __hip_fp8_interpretation_t;

POLYGPU_INTRINSIC_PART constexpr bool is_fnuz(Kind kind) {
  return kind == __HIP_E4M3_FNUZ || kind == __HIP_E5M2_FNUZ;
}
POLYGPU_INTRINSIC_PART constexpr unsigned fraction_bits_of(Kind kind) {
  return kind == __HIP_E4M3 || kind == __HIP_E4M3_FNUZ ? 3 : 2;
}
POLYGPU_INTRINSIC_PART constexpr unsigned bias_of(Kind kind) {
  return (fraction_bits_of(kind) == 3 ? 7 : 15) + (is_fnuz(kind) ? 1 : 0);
}

/// Of the number in the lowest byte.
POLYGPU_INTRINSIC_PART float decoded(unsigned bits, Kind kind) {
  const auto byte = static_cast<std::uint8_t>(bits);
  if (!is_fnuz(kind))
    return byte_float::to_float(byte,
                                kind == __HIP_E4M3 ? byte_float::Format::e4m3 : byte_float::Format::e5m2);
  if (byte == 0x80) return __builtin_bit_cast(float, 0x7fffffffU);
  const unsigned size = byte & 0x7fU, fraction_bits = fraction_bits_of(kind), bias = bias_of(kind);
  const float magnitude =
      size >> fraction_bits == 0
          ? static_cast<float>(size) / static_cast<float>(1U << (bias - 1 + fraction_bits))
          : __builtin_bit_cast(float, (size << (23 - fraction_bits)) + ((127 - bias) << 23));
  return byte < 0x80 ? magnitude : -magnitude;
}

/// Unlike in CUDA, a number overflows even if it would round to the greatest, and an infinity never
/// saturates.
POLYGPU_INTRINSIC_PART std::uint8_t encoded(float x, __hip_saturation_t saturation, Kind kind) {
  const auto word = __builtin_bit_cast(std::uint32_t, x);
  const std::uint32_t sign = word >> 31 << 7, magnitude = word & detail::float_magnitude_mask;
  const std::uint32_t greatest = is_fnuz(kind) ? 0x7f : kind == __HIP_E4M3 ? 0x7e : 0x7b;
  const auto size = __builtin_bit_cast(float, magnitude);

  // What follows the greatest number is infinity, or else NaN.
  std::uint32_t bits = greatest + 1;
  if (magnitude > detail::float_infinity) {
    if (kind == __HIP_E5M2) bits = 0x7f;
  } else if (size <= decoded(greatest, kind)) {
    bits = byte_float::magnitude_bits(size, fraction_bits_of(kind), bias_of(kind));
  } else if (saturation == __HIP_SATFINITE && magnitude != detail::float_infinity) {
    bits = greatest;
  }
  return static_cast<std::uint8_t>(is_fnuz(kind) && bits == 0 ? 0 : bits | sign);
}

/// The first number goes into the lowest byte.
template <class Storage, class... Numbers>
POLYGPU_INTRINSIC_PART Storage packed(__hip_saturation_t saturation, Kind kind, Numbers... numbers) {
  const std::uint8_t bytes[] = {encoded(narrow::stand_in(numbers), saturation, kind)...};
  return detail::same_bits<Storage>(bytes);
}

}  // namespace polygpu::port::hip_byte_float
