#pragma once

#include <polygpu/half.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace polygpu::detail {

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
  if (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8)
    number = static_cast<Number>((std::is_signed_v<T> ? 0 : 4) + std::countr_zero(sizeof(T)));
  if (std::is_same_v<T, Half>) number = Number::float16;
  if (std::is_same_v<T, BFloat16>) number = Number::bfloat16;
  if (std::is_same_v<T, float>) number = Number::float32;
  if (std::is_same_v<T, double>) number = Number::float64;
  return {number, sizeof(T)};
}

}  // namespace polygpu::detail
