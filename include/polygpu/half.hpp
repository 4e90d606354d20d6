// 16-bit floating-point storage, the same on every backend. Compute in float.
#pragma once

#include <polygpu/annotations.hpp>

#include <cstdint>

namespace polygpu {

namespace detail {

template <class To, class From>
POLYGPU_HOST_DEVICE To same_bits(const From& from) noexcept {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

/// Drops the low `count` bits, rounding to nearest and ties to even.
POLYGPU_HOST_DEVICE constexpr std::uint32_t shift_rounding(std::uint32_t bits, unsigned count) noexcept {
  return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1)) >> count;
}

// The fields of a float, and of a Half.
inline constexpr std::uint32_t float_magnitude_mask = 0x7fffffffU;
inline constexpr std::uint32_t float_infinity = 0x7f800000U;
inline constexpr std::uint32_t half_sign_mask = 0x8000U;
inline constexpr std::uint32_t half_magnitude_mask = 0x7fffU;
inline constexpr std::uint32_t half_infinity = 0x7c00U;
/// A float has so many more bits in all than a Half or a BFloat16, and so many more fraction bits than a
/// Half.
inline constexpr unsigned extra_float_bits = 16;
inline constexpr unsigned extra_fraction_bits = 13;
/// The difference of the two exponent biases, 127 - 15, in a float's exponent field.
inline constexpr std::uint32_t exponent_bias_difference = 0x38000000U;

}  // namespace detail

/// IEEE 754 binary16, laid out like CUDA's and HIP's __half.
struct Half {
  std::uint16_t bits;

  Half() = default;

  POLYGPU_HOST_DEVICE explicit Half(float value) noexcept {
#if defined(__CUDA_ARCH__) && defined(__NVCC__) && !defined(POLYGPU_AS_NVCC)
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    constexpr std::uint32_t quiet_nan = 0x7e00U;
    // These three are the bits of floats: 2^-14, 2^16 and 0.5.
    constexpr std::uint32_t least_normal = 0x38800000U;
    constexpr std::uint32_t too_large = 0x47800000U;
    constexpr std::uint32_t one_half = 0x3f000000U;

    const auto word = detail::same_bits<std::uint32_t>(value);
    const std::uint32_t magnitude = word & detail::float_magnitude_mask;
    std::uint32_t narrow = detail::half_infinity;
    if (magnitude > detail::float_infinity) {
      narrow = quiet_nan;
    } else if (magnitude < least_normal) {
      // A subnormal result: floats from 0.5 to 1 are 2^-24 apart too, so an addition does the rounding.
      narrow = detail::same_bits<std::uint32_t>(detail::same_bits<float>(magnitude) + 0.5F) - one_half;
    } else if (magnitude < too_large) {
      narrow =
          detail::shift_rounding(magnitude - detail::exponent_bias_difference, detail::extra_fraction_bits);
    }
    bits = static_cast<std::uint16_t>(((word >> detail::extra_float_bits) & detail::half_sign_mask) | narrow);
#endif
  }

  POLYGPU_HOST_DEVICE explicit operator float() const noexcept {
#if defined(__CUDA_ARCH__) && defined(__NVCC__) && !defined(POLYGPU_AS_NVCC)
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    constexpr std::uint32_t least_normal = 0x400U;
    constexpr float subnormal_step = 1.0F / (1U << 24);

    const std::uint32_t magnitude = bits & detail::half_magnitude_mask;
    std::uint32_t wide = (magnitude << detail::extra_fraction_bits) + detail::exponent_bias_difference;
    // For infinity and NaN, adding the difference again makes the exponent all ones.
    if (magnitude >= detail::half_infinity) wide += detail::exponent_bias_difference;
    if (magnitude < least_normal)
      wide = detail::same_bits<std::uint32_t>(static_cast<float>(magnitude) * subnormal_step);
    return detail::same_bits<float>(((bits & detail::half_sign_mask) << detail::extra_float_bits) | wide);
#endif
  }
};

/// The upper half of a float, laid out like __nv_bfloat16 and hip_bfloat16.
struct BFloat16 {
  std::uint16_t bits;

  BFloat16() = default;

  POLYGPU_HOST_DEVICE explicit BFloat16(float value) noexcept {
    const auto word = detail::same_bits<std::uint32_t>(value);
    const bool is_nan = (word & detail::float_magnitude_mask) > detail::float_infinity;
    // Setting this bit keeps a NaN from becoming infinity when its low bits are dropped.
    constexpr std::uint32_t quiet_bit = 0x40U;
    bits = static_cast<std::uint16_t>(is_nan ? (word >> detail::extra_float_bits) | quiet_bit
                                             : detail::shift_rounding(word, detail::extra_float_bits));
  }

  POLYGPU_HOST_DEVICE explicit operator float() const noexcept {
    return detail::same_bits<float>(std::uint32_t{bits} << detail::extra_float_bits);
  }
};

}  // namespace polygpu
