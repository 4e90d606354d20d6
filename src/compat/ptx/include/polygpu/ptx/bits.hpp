// Logic, shifts and fields of bits.
#pragma once

#include <polygpu/port/nth_set_bit.hpp>
#include <polygpu/ptx/integers.hpp>

namespace polygpu::port::ptx {

template <Operation operation, class T>
__device__ T logic(T a, T b) {
  return combined<operation>(a, b);
}

template <class T>
__device__ T complement(T a) {
  return combined<Operation::xor_>(a, static_cast<T>(~u64{0}));
}

template <class T>
__device__ T is_zero(T a) {
  return a == 0;
}

/// Bit 4a + 2b + c of the table is the result for those three bits.
template <class T>
__device__ T logic_by_table(T a, T b, T c, u32 table) {
  T result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if ((table >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

// ---- Shifts. One by the whole width or more leaves nothing but the sign.

template <class T>
__device__ T shifted_left(T a, u32 count) {
  return count < width_of<T> ? static_cast<T>(static_cast<u64>(a) << count) : T{0};
}

template <class T>
__device__ T shifted_right(T a, u32 count) {
  return static_cast<T>(count < width_of<T> ? a >> count : a >> (width_of<T> - 1) >> 1);
}

/// A count of the bits of a word.
template <Overflow overflow>
__device__ u32 limited(u32 count) {
  return overflow == Overflow::wrap ? count % 32 : combined<Operation::min>(count, 32U);
}

template <Direction direction, Overflow overflow, class T>
__device__ T funnel_shifted(T low, T high, u32 count) {
  const u64 both = u64{high} << 32 | low;
  const u32 distance = limited<overflow>(count);
  return static_cast<T>(both >> (direction == Direction::left ? 32 - distance : distance));
}

// ---- Counting and finding

template <class T>
__device__ u32 bit_count(T a) {
  return static_cast<u32>(__builtin_popcountll(a));
}

template <class T>
__device__ u32 leading_zeros(T a) {
  return a == 0 ? width_of<T> : static_cast<u32>(__builtin_clzll(a)) - (64 - width_of<T>);
}

/// The place of the highest bit that is not the sign's, or the shift that brings it to the top.
template <bool as_shift, class T>
__device__ u32 leading_bit(T a) {
  const auto bits = raw_bits(static_cast<T>(has_sign<T> && raw_bits(a) >> (width_of<T> - 1) != 0 ? ~a : a));
  if (bits == 0) return ~0U;
  return as_shift ? leading_zeros(bits) : width_of<T> - 1 - leading_zeros(bits);
}

template <class T>
__device__ u32 nth_bit(T mask, u32 base, s32 offset) {
  return nth_set_bit(mask, base, offset);
}

template <class T>
__device__ T reversed_bits(T a) {
  return static_cast<T>(sizeof(T) == 4 ? __brev(static_cast<u32>(a)) : __brevll(a));
}

// ---- Fields. Of a place or a length, a word's instructions take the low byte.

template <class T>
__device__ T lowest_bits(u32 count) {
  return static_cast<T>(~shifted_left(static_cast<T>(~u64{0}), count));
}

template <class T>
__device__ u32 field_bound(u32 number) {
  return sizeof(T) == 4 ? number & 0xff : number;
}

/// Extends the `length` low bits by the sign that T has.
template <class T>
__device__ T low_field(T a, u32 length) {
  if (length >= width_of<T>) return a;
  return length == 0 ? T{0} : shifted_right(shifted_left(a, width_of<T> - length), width_of<T> - length);
}

template <class T>
__device__ T extracted_field(T a, u32 place, u32 length) {
  return low_field(shifted_right(a, field_bound<T>(place)), field_bound<T>(length));
}

template <class T>
__device__ T inserted_field(T field, T into, u32 place, u32 length) {
  const T mask = shifted_left(lowest_bits<T>(field_bound<T>(length)), field_bound<T>(place));
  return (into & ~mask) | (shifted_left(field, field_bound<T>(place)) & mask);
}

template <Overflow overflow, class T>
__device__ T extended_field(T a, u32 length) {
  return low_field(a, limited<overflow>(length));
}

template <Overflow overflow, class T>
__device__ T field_mask(u32 place, u32 length) {
  return shifted_left(lowest_bits<T>(limited<overflow>(length)), limited<overflow>(place));
}

/// Which of the eight bytes goes to that place. With 8 added, its sign does.
template <Permutation permutation>
__device__ u32 source_of_byte(u32 place, u32 selector) {
  using enum Permutation;
  const u32 start = selector % 4;
  if constexpr (permutation == f4e) return start + place;
  if constexpr (permutation == b4e) return (start - place) % 8;
  if constexpr (permutation == rc8) return start;
  if constexpr (permutation == ecl) return combined<Operation::max>(start, place);
  if constexpr (permutation == ecr) return combined<Operation::min>(start, place);
  if constexpr (permutation == rc16) return start % 2 * 2 + place % 2;
  return selector >> 4 * place & 15;
}

template <Permutation permutation, class T>
__device__ T permuted_bytes(T low, T high, u32 selector) {
  const u64 both = u64{high} << 32 | low;
  T result = 0;
  for (u32 place = 0; place < 4; ++place) {
    const u32 source = source_of_byte<permutation>(place, selector);
    const auto byte = static_cast<s8>(both >> 8 * (source % 8));
    result |= T{static_cast<u8>(source < 8 ? byte : byte >> 7)} << 8 * place;
  }
  return result;
}

}  // namespace polygpu::port::ptx
