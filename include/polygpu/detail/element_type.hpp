#pragma once

#include <polygpu/half.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace polygpu::detail {

/// The types that can be reduced or exchanged with other libraries, and `none` for all others. Code relies on
/// the order: signed and then unsigned integers, each by size.
enum class Number : std::uint8_t {
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  none,
};

struct ElementType {
  Number number;
  std::size_t bytes;

  friend bool operator==(const ElementType&, const ElementType&) = default;
};

template <class T>
constexpr ElementType element_type() noexcept {
  Number number = Number::none;
  if (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= sizeof(std::int64_t)) {
    const Number narrowest = std::is_signed_v<T> ? Number::int8 : Number::uint8;
    const int doublings = std::countr_zero(sizeof(T));
    number = static_cast<Number>(static_cast<int>(narrowest) + doublings);
  }
  if (std::is_same_v<T, Half>) number = Number::float16;
  if (std::is_same_v<T, BFloat16>) number = Number::bfloat16;
  if (std::is_same_v<T, float>) number = Number::float32;
  if (std::is_same_v<T, double>) number = Number::float64;
  return {number, sizeof(T)};
}

}  // namespace polygpu::detail
