// PTX's types, and the registers that hold them.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/half.hpp>
#include <polygpu/ptx/modifiers.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

/// Begins a function that touches memory, so that a fault or the checker names the line of the asm statement.
#define POLYGPU_PTX_INLINED [[gnu::always_inline]] __device__ inline

namespace polygpu::port::ptx {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using b8 = u8;
using b16 = u16;
using b32 = u32;
using b64 = u64;
using f16 = Half;
using bf16 = BFloat16;
using f32 = float;
using f64 = double;
using pred = bool;

/// A float of whose fraction only the first 10 bits count.
struct tf32 {
  u32 bits;
};
/// Floating-point numbers of 8 bits, by the widths of their exponent and their fraction.
struct e4m3 {
  u8 bits;
};
struct e5m2 {
  u8 bits;
};

/// An integer of fewer bits than a byte. It only ever names a field of a word.
template <unsigned bits, bool is_signed>
struct Field;
using u4 = Field<4, false>;
using s4 = Field<4, true>;
using u2 = Field<2, false>;
using s2 = Field<2, true>;

template <class T>
inline constexpr unsigned width_of = 8 * sizeof(T);
template <unsigned bits, bool is_signed>
inline constexpr unsigned width_of<Field<bits, is_signed>> = bits;
template <class T>
inline constexpr bool has_sign = std::is_signed_v<T>;
template <unsigned bits>
inline constexpr bool has_sign<Field<bits, true>> = true;

/// Two numbers in one register.
template <class T>
struct Pair {
  using Element = T;
  T low, high;
};
using u16x2 = Pair<u16>;
using s16x2 = Pair<s16>;
using f16x2 = Pair<f16>;
using bf16x2 = Pair<bf16>;
using e4m3x2 = Pair<e4m3>;
using e5m2x2 = Pair<e5m2>;

template <class T>
concept IsPair = requires { typename T::Element; };

/// Applies the function to the numbers, or to each half of the pairs.
template <class T, class Apply, class... Others>
__device__ T for_each_half(Apply apply, T first, Others... others) {
  if constexpr (IsPair<T>) {
    return {apply(first.low, others.low...), apply(first.high, others.high...)};
  } else {
    return apply(first, others...);
  }
}

/// The result of an instruction that writes several registers.
template <class T, std::size_t count>
struct Vector {
  T at[count];
};

template <class T>
struct WithPredicate {
  T value;
  bool predicate;
};

template <std::size_t bytes>
using Unsigned = std::conditional_t<bytes >= 4, std::conditional_t<bytes == 8, u64, u32>,
                                    std::conditional_t<bytes == 2, u16, u8>>;

template <class T>
__host__ __device__ Unsigned<sizeof(T)> raw_bits(T value) {
  return __builtin_bit_cast(Unsigned<sizeof(T)>, value);
}

template <class T>
__host__ __device__ T from_raw_bits(u64 bits) {
  return __builtin_bit_cast(T, static_cast<Unsigned<sizeof(T)>>(bits));
}

/// Bits that have no type: each instruction reads as many as it needs, as what it needs. A signed integer is
/// extended by its sign, since PTX lets a narrow result go to a wider register.
class Register {
 public:
  Register() = default;

  template <class T>
  __host__ __device__ explicit Register(T value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      bits_ = static_cast<u64>(value);
    } else {
      bits_ = raw_bits(value);
    }
  }

  template <class T>
  __host__ __device__ operator T() const {
    if constexpr (std::is_same_v<T, bool>) {
      return bits_ != 0;
    } else {
      return from_raw_bits<T>(bits_);
    }
  }

  /// nvcc only warns of an output that is const.
  template <class T>
  [[gnu::always_inline]] __host__ __device__ void write_to(T& output) const {
    const_cast<std::remove_const_t<T>&>(output) = operator std::remove_cv_t<T>();
  }

 private:
  u64 bits_ = 0;
};

/// A floating-point constant, by its bits. It is converted if the instruction is of the other width.
template <class Real>
struct RealLiteral {
  u64 bits;

  template <class T>
  __device__ operator T() const {
    using Wanted = std::conditional_t<sizeof(T) == 8, f64, f32>;
    if constexpr (std::is_same_v<Wanted, Real> || std::is_same_v<T, Register>) {
      return from_raw_bits<T>(bits);
    } else {
      return from_raw_bits<T>(raw_bits(static_cast<Wanted>(from_raw_bits<Real>(bits))));
    }
  }
};
using FloatLiteral = RealLiteral<f32>;
using DoubleLiteral = RealLiteral<f64>;

}  // namespace polygpu::port::ptx
