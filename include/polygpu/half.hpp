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

}  // namespace detail

/// IEEE 754 binary16, laid out like CUDA's and HIP's __half.
struct Half {
  std::uint16_t bits;

  Half() = default;

  POLYGPU_HOST_DEVICE explicit Half(float value) noexcept {
#if defined(__CUDA_ARCH__) && defined(__NVCC__)
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
    const auto word = detail::same_bits<std::uint32_t>(value);
    const std::uint32_t magnitude = word & 0x7fffffffU;
    std::uint32_t narrow = 0x7c00;
    if (magnitude > 0x7f800000U) {
      narrow = 0x7e00;
    } else if (magnitude < 0x38800000U) {
      // A subnormal result: floats from 0.5 to 1 are 2^-24 apart too, so an addition does the rounding.
      narrow = detail::same_bits<std::uint32_t>(detail::same_bits<float>(magnitude) + 0.5F) - 0x3f000000U;
    } else if (magnitude < 0x47800000U) {
      narrow = detail::shift_rounding(magnitude - 0x38000000U, 13);
    }
    bits = static_cast<std::uint16_t>(((word >> 16) & 0x8000U) | narrow);
#endif
  }

  POLYGPU_HOST_DEVICE explicit operator float() const noexcept {
#if defined(__CUDA_ARCH__) && defined(__NVCC__)
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const std::uint32_t magnitude = bits & 0x7fffU;
    std::uint32_t wide = (magnitude << 13) + (magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U);
    if (magnitude < 0x400U) wide = detail::same_bits<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    return detail::same_bits<float>(((bits & 0x8000U) << 16) | wide);
#endif
  }
};

/// The upper half of a float, laid out like __nv_bfloat16 and hip_bfloat16.
struct BFloat16 {
  std::uint16_t bits;

  BFloat16() = default;

  POLYGPU_HOST_DEVICE explicit BFloat16(float value) noexcept {
    const auto word = detail::same_bits<std::uint32_t>(value);
    const bool is_nan = (word & 0x7fffffffU) > 0x7f800000U;
    bits = static_cast<std::uint16_t>(is_nan ? (word >> 16) | 0x40U : detail::shift_rounding(word, 16));
  }

  POLYGPU_HOST_DEVICE explicit operator float() const noexcept {
    return detail::same_bits<float>(std::uint32_t{bits} << 16);
  }
};

}  // namespace polygpu
