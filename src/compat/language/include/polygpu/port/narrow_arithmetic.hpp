// What the functions on 16-bit floating-point numbers are made of. Each computes in a wider type and rounds
// once. A `Narrow` is a half or a bfloat16, ours or ROCm's, of which only the bits are used.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/half.hpp>
#include <polygpu/port/intrinsic.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

struct __half;

namespace polygpu::port::narrow {

template <class Narrow>
using IsHalf =
    std::integral_constant<bool, std::is_same<Narrow, __half>::value || std::is_same<Narrow, Half>::value>;
template <class Narrow>
using Storage = std::conditional_t<IsHalf<Narrow>::value, Half, BFloat16>;

/// The one NaN that NVIDIA's arithmetic gives, in either format.
inline constexpr std::uint16_t nan_bits = 0x7fff;

// ---- Bits

template <class Narrow>
POLYGPU_INTRINSIC_PART std::uint16_t bits_of(Narrow value) {
  return __builtin_bit_cast(std::uint16_t, value);
}

template <class Narrow>
POLYGPU_INTRINSIC_PART Narrow from_bits(std::uint32_t bits) {
  return __builtin_bit_cast(Narrow, static_cast<std::uint16_t>(bits));
}

// ROCm 5's pairs have no members of the type of their halves.
template <class Narrow, class Pair>
POLYGPU_INTRINSIC_PART Narrow low(const Pair& pair) {
  return from_bits<Narrow>(polygpu::detail::same_bits<std::uint32_t>(pair));
}
template <class Narrow, class Pair>
POLYGPU_INTRINSIC_PART Narrow high(const Pair& pair) {
  return from_bits<Narrow>(polygpu::detail::same_bits<std::uint32_t>(pair) >> 16);
}

// ---- To a wider type

template <class Narrow>
POLYGPU_INTRINSIC_PART float to_float(Narrow value) {
  const auto wide = static_cast<float>(__builtin_bit_cast(Storage<Narrow>, value));
  // A bfloat16 is only shifted, so its NaN keeps its bits.
  return IsHalf<Narrow>::value && __builtin_isnan(wide) ? __builtin_nanf("0x3fffff") : wide;
}

/// Saturates, and drops any fraction. NaN gives 0, or in 64 bits the top bit alone.
template <class Integer>
POLYGPU_INTRINSIC_PART Integer to_integer(float value) {
  constexpr Integer least = std::numeric_limits<Integer>::min();
  constexpr Integer most = std::numeric_limits<Integer>::max();
  if (__builtin_isnan(value)) return static_cast<Integer>(sizeof(Integer) == 8 ? 1ULL << 63 : 0);
  if (value >= static_cast<float>(most)) return most;
  return value <= static_cast<float>(least) ? least : static_cast<Integer>(value);
}

// ---- From a wider type

/// Rounds to odd: toward zero, with the last bit set if anything was lost. After that, a second rounding to
/// fewer bits is as right as a single one. `error` is the true value less `nearest`, or has that sign.
template <class Real>
POLYGPU_INTRINSIC_PART Real odd_neighbour(Real nearest, double error) {
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  if (error == 0 || __builtin_isnan(error)) return nearest;
  auto bits = __builtin_bit_cast(Word, nearest);
  const bool is_negative = bits >> (8 * sizeof(Word) - 1) != 0;
  if ((error > 0) == is_negative) --bits;
  return __builtin_bit_cast(Real, bits | 1U);
}

/// A float that rounds to 16 bits, in every direction, as `value` does.
template <class Number>
POLYGPU_INTRINSIC_PART float stand_in(Number value) {
  if constexpr (std::is_same<Number, float>::value) {
    return value;
  } else if constexpr (std::is_integral<Number>::value && sizeof(Number) == 8) {
    // Each part fits a double.
    const auto upper = static_cast<double>(value & ~Number{0xffffffff});
    const auto lower = static_cast<double>(value & Number{0xffffffff});
    const double sum = upper + lower;
    return stand_in(odd_neighbour(sum, lower - (sum - upper)));
  } else {
    const auto exact = static_cast<double>(value);
    const auto nearest = static_cast<float>(exact);
    return odd_neighbour(nearest, exact - static_cast<double>(nearest));
  }
}

template <class Narrow, class Number>
POLYGPU_INTRINSIC_PART Narrow nearest(Number number) {
  const float value = stand_in(number);
  return from_bits<Narrow>(__builtin_isnan(value) ? nan_bits : Storage<Narrow>(value).bits);
}

/// The same for CUDA's conversion from double, in which a NaN keeps its sign and its leading bits.
template <class Narrow, class Number>
POLYGPU_INTRINSIC_PART Narrow converted(Number number) {
  if constexpr (std::is_same<Number, double>::value) {
    if (__builtin_isnan(number)) {
      const auto bits = __builtin_bit_cast(std::uint32_t, static_cast<float>(number));
      constexpr unsigned dropped = IsHalf<Narrow>::value ? 13 : 16;
      return from_bits<Narrow>((bits >> 16 & 0x8000) | (bits >> dropped & 0x7fff));
    }
  }
  return nearest<Narrow>(number);
}

enum class Direction { to_zero, down, up };

template <class Narrow, class Number>
POLYGPU_INTRINSIC_PART Narrow rounded(Number number, Direction direction) {
  const float value = stand_in(number);
  const auto result = nearest<Narrow>(value);
  const bool is_down = direction == Direction::down || (direction == Direction::to_zero && value > 0);
  const bool is_on_wrong_side = is_down ? to_float(result) > value : to_float(result) < value;
  if (!is_on_wrong_side) return result;
  // The bits hold a sign and a magnitude, so the next ones are a step away from zero.
  const bool is_away_from_zero = is_down == (value < 0);
  return from_bits<Narrow>(is_away_from_zero ? bits_of(result) + 1U : bits_of(result) - 1U);
}

// ---- Arithmetic, whose results are still to be rounded

/// What the mathematical functions compute in. Through float, a few of their results are 1 ulp from CUDA's.
#ifdef POLYGPU_PORT_ON_SIM
using Working = double;
#else
using Working = float;
#endif

POLYGPU_INTRINSIC_PART float fused(float x, float y, float z) {
  const double product = static_cast<double>(x) * static_cast<double>(y);  // exact
  const auto addend = static_cast<double>(z);
  const double sum = product + addend;
  const double addend_in_sum = sum - product;
  return stand_in(odd_neighbour(sum, (product - (sum - addend_in_sum)) + (addend - addend_in_sum)));
}

/// Into [0, 1]. NaN gives 0.
POLYGPU_INTRINSIC_PART float saturated(float x) { return x >= 1 ? 1 : x > 0 ? x : 0; }

POLYGPU_INTRINSIC_PART float rectified(float x) { return x <= 0 ? 0 : x; }

/// A number wins over a NaN, and +0 is greater than -0.
template <class Real>
POLYGPU_INTRINSIC_PART Real greater(Real x, Real y) {
  if (x == y) return __builtin_signbit(x) ? y : x;
  return x > y || __builtin_isnan(y) ? x : y;
}
template <class Real>
POLYGPU_INTRINSIC_PART Real lesser(Real x, Real y) {
  return -greater(-x, -y);
}

POLYGPU_INTRINSIC_PART bool is_either_nan(float x, float y) { return __builtin_isunordered(x, y); }

#if defined(POLYGPU_PORT_ON_HIP) && defined(__HIP__)
/// Replaces *address by change(*address) atomically, and returns what it held. AMD GPUs swap whole words
/// only.
template <class Value, class Change>
__device__ Value update_in_word(Value* address, Change change) {
  const auto place = reinterpret_cast<std::uintptr_t>(address) % sizeof(unsigned);
  auto* word = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(address) - place);
  for (unsigned before = __atomic_load_n(word, __ATOMIC_RELAXED);;) {
    Value old;
    __builtin_memcpy(static_cast<void*>(&old), reinterpret_cast<char*>(&before) + place, sizeof old);
    const Value changed = change(old);
    unsigned after = before;
    __builtin_memcpy(reinterpret_cast<char*>(&after) + place, &changed, sizeof changed);
    const unsigned found = atomicCAS(word, before, after);
    if (found == before) return old;
    before = found;
  }
}
#endif

}  // namespace polygpu::port::narrow
