// Integer arithmetic. It wraps round, unless it is asked to saturate.
#pragma once

#include <polygpu/ptx/platform.hpp>

namespace polygpu::port::ptx {

__extension__ using s128 = __int128;
__extension__ using u128 = unsigned __int128;

/// Has twice the bits.
template <class T>
using Wide = std::conditional_t<sizeof(T) == 8, std::conditional_t<has_sign<T>, s128, u128>,
                                std::conditional_t<sizeof(T) == 4, std::conditional_t<has_sign<T>, s64, u64>,
                                                   std::conditional_t<has_sign<T>, s32, u32>>>;

/// The nearest value that `bits` bits can hold, with the sign that T has.
template <class T>
__device__ s64 clamped(s64 value, unsigned bits = width_of<T>) {
  const s64 least = has_sign<T> ? -(s64{1} << (bits - 1)) : 0;
  const s64 most = least + (s64{1} << bits) - 1;
  return value < least ? least : value > most ? most : value;
}

/// The `index`th field of a word, extended by the sign that T has.
template <class T>
__device__ s64 field_of(u32 word, unsigned index, unsigned bits = width_of<T>) {
  const u32 at_top = word << (32 - bits - index * bits);
  return has_sign<T> ? s64{static_cast<s32>(at_top) >> (32 - bits)} : s64{at_top >> (32 - bits)};
}

/// The operations that several instructions offer a choice of.
template <Operation operation, class T>
__device__ T combined(T x, T y) {
  using enum Operation;
  const auto left = static_cast<u64>(x), right = static_cast<u64>(y);
  if constexpr (operation == add) return static_cast<T>(left + right);
  if constexpr (operation == sub) return static_cast<T>(left - right);
  if constexpr (operation == absdiff) return static_cast<T>(x < y ? right - left : left - right);
  if constexpr (operation == min) return y < x ? y : x;
  if constexpr (operation == max) return x < y ? y : x;
  if constexpr (operation == and_) return static_cast<T>(left & right);
  if constexpr (operation == or_) return static_cast<T>(left | right);
  if constexpr (operation == xor_) return static_cast<T>(left ^ right);
  if constexpr (operation == inc) return static_cast<T>(x >= y ? 0 : left + 1);
  if constexpr (operation == dec) return static_cast<T>(left == 0 || x > y ? right : left - 1);
  if constexpr (operation == exch) return y;
  return x;
}

template <Operation operation, bool saturates, class T>
__device__ T integer_sum(T a, T b) {
  if constexpr (saturates) {
    return static_cast<T>(clamped<T>(combined<operation, s64>(a, b)));
  } else {
    return for_each_half([](auto x, auto y) { return combined<operation>(x, y); }, a, b);
  }
}

template <Part part, class T>
using Product = std::conditional_t<part == Part::wide, Wide<T>, T>;

template <Part part, class T>
__device__ Product<part, T> product(T a, T b) {
  const Wide<T> whole = static_cast<Wide<T>>(a) * static_cast<Wide<T>>(b);
  return static_cast<Product<part, T>>(part == Part::hi ? whole >> width_of<T> : whole);
}

template <Part part, bool saturates, class T>
__device__ Product<part, T> product_plus(T a, T b, Product<part, T> c) {
  return integer_sum<Operation::add, saturates>(product<part>(a, b), c);
}

/// The high part is bits 16 to 47.
template <Part part, class T>
__device__ T product_24(T a, T b) {
  const s64 whole = field_of<T>(static_cast<u32>(a), 0, 24) * field_of<T>(static_cast<u32>(b), 0, 24);
  return static_cast<T>(part == Part::hi ? whole >> 16 : whole);
}

template <Part part, bool saturates, class T>
__device__ T product_24_plus(T a, T b, T c) {
  return integer_sum<Operation::add, saturates>(product_24<part>(a, b), c);
}

template <class T>
__device__ T distance_plus(T a, T b, T c) {
  return combined<Operation::add>(combined<Operation::absdiff>(a, b), c);
}

template <class T>
__device__ T integer_negative(T a) {
  return combined<Operation::sub>(T{0}, a);
}

template <class T>
__device__ T integer_magnitude(T a) {
  return combined<Operation::absdiff>(a, T{0});
}

// PTX does not say what a division by zero gives. On a GPU it is all ones.
template <class T>
__device__ T integer_quotient(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return has_sign<T> && b == static_cast<T>(-1) ? integer_negative(a) : static_cast<T>(a / b);
}

template <class T>
__device__ T integer_remainder(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return has_sign<T> && b == static_cast<T>(-1) ? T{0} : static_cast<T>(a % b);
}

template <Operation operation, bool rectifies, class T>
__device__ T integer_extreme(T a, T b) {
  const auto extreme = [](auto x, auto y) {
    const auto found = combined<operation>(x, y);
    return rectifies ? combined<Operation::max>(found, decltype(found){0}) : found;
  };
  return for_each_half(extreme, a, b);
}

template <class A, class B>
__device__ u32 dot_of_4(u32 a, u32 b, u32 c) {
  for (unsigned i = 0; i < 4; ++i) c += static_cast<u32>(field_of<A>(a, i, 8) * field_of<B>(b, i, 8));
  return c;
}

/// The halves of `a`, and two of the bytes of `b`.
template <Part part, class A, class B>
__device__ u32 dot_of_2(u32 a, u32 b, u32 c) {
  constexpr unsigned first_byte = part == Part::hi ? 2 : 0;
  for (unsigned i = 0; i < 2; ++i)
    c += static_cast<u32>(field_of<A>(a, i, 16) * field_of<B>(b, first_byte + i, 8));
  return c;
}

// ---- With the carry flag. As on the GPU, a subtraction adds the complement, so the flag is set unless it
// borrows. That shows only where one kind of instruction reads what the other has written.

template <Operation operation, bool sets_carry, class T>
__device__ T sum_from(T a, T b, bool carry) {
  using Word = std::make_unsigned_t<T>;
  const auto addend = static_cast<Word>(operation == Operation::sub ? ~b : b);
  const Wide<Word> total = Wide<Word>{static_cast<Word>(a)} + addend + carry;
  if constexpr (sets_carry) platform::set_carry(total >> width_of<T> != 0);
  return static_cast<T>(total);
}

template <Operation operation, class T>
__device__ T sum_to_carry(T a, T b) {
  return sum_from<operation, true>(a, b, operation == Operation::sub);
}

template <Operation operation, bool sets_carry, class T>
__device__ T sum_with_carry(T a, T b) {
  return sum_from<operation, sets_carry>(a, b, platform::carry());
}

template <Part part, class T>
__device__ T product_plus_to_carry(T a, T b, T c) {
  return sum_to_carry<Operation::add>(product<part>(a, b), c);
}

template <bool sets_carry, Part part, class T>
__device__ T product_plus_with_carry(T a, T b, T c) {
  return sum_with_carry<Operation::add, sets_carry>(product<part>(a, b), c);
}

}  // namespace polygpu::port::ptx
