// The video instructions: integer arithmetic on the bytes and halves of words, with no overflow on the way.
// A, B and D give only the signs of the sources and of the result.
#pragma once

#include <polygpu/ptx/bits.hpp>
#include <polygpu/ptx/comparisons.hpp>

namespace polygpu::port::ptx {

/// A word, or one of its bytes or halves.
struct WordPart {
  u32 word;
  unsigned bits;
  unsigned index;
};

template <class T>
__device__ s64 value_of_part(WordPart part) {
  return field_of<T>(part.word, part.index, part.bits);
}

template <Operation operation>
__device__ s64 video_result(s64 x, s64 y) {
  if constexpr (operation == Operation::average) return (x + y + (x + y >= 0 ? 1 : 0)) >> 1;
  return combined<operation>(x, y);
}

template <Operation operation, class D, class A, class B, bool saturates, Operation secondary>
__device__ u32 video(WordPart a, WordPart b, u32 c = 0) {
  s64 result = video_result<operation>(value_of_part<A>(a), value_of_part<B>(b));
  // On a GPU, an unsigned result saturates only at 0.
  if (saturates && (has_sign<D> || result < 0)) result = clamped<D>(result);
  return static_cast<u32>(combined<secondary, Wide<D>>(result, static_cast<D>(c)));
}

template <Direction direction, class D, class A, class B, bool saturates, Overflow overflow,
          Operation secondary>
__device__ u32 video_shift(WordPart a, WordPart b, u32 c = 0) {
  const s64 value = value_of_part<A>(a);
  const u32 count = limited<overflow>(static_cast<u32>(value_of_part<B>(b)));
  constexpr u32 bits_on_the_way = 34;
  const s64 result =
      direction == Direction::left ? low_field(shifted_left(value, count), bits_on_the_way) : value >> count;
  return combined<secondary>(static_cast<u32>(saturates ? clamped<D>(result) : result), c);
}

template <class A, class B, Comparison comparison, Operation secondary>
__device__ u32 video_test(WordPart a, WordPart b, u32 c = 0) {
  return combined<secondary, u32>(holds<comparison>(value_of_part<A>(a), value_of_part<B>(b)), c);
}

/// The results for each field, packed in a word or added to `c`.
template <unsigned bits, class A, class B, bool adds, class Apply>
__device__ u32 for_each_field(u32 a, u32 b, u32 c, Apply apply) {
  u32 result = adds ? c : 0;
  for (unsigned i = 0; i < 32 / bits; ++i) {
    const auto field = static_cast<u32>(apply(field_of<A>(a, i, bits), field_of<B>(b, i, bits)));
    result += adds ? field : (field & lowest_bits<u32>(bits)) << i * bits;
  }
  return result;
}

template <unsigned bits, Operation operation, class D, class A, class B, bool saturates, bool adds>
__device__ u32 video_of_fields(u32 a, u32 b, u32 c) {
  return for_each_field<bits, A, B, adds>(a, b, c, [](s64 x, s64 y) {
    const s64 result = video_result<operation>(x, y);
    return saturates ? clamped<D>(result, bits) : result;
  });
}

template <Operation operation, class D, class A, class B, bool saturates, bool adds>
__device__ u32 video_of_2(u32 a, u32 b, u32 c) {
  return video_of_fields<16, operation, D, A, B, saturates, adds>(a, b, c);
}

template <Operation operation, class D, class A, class B, bool saturates, bool adds>
__device__ u32 video_of_4(u32 a, u32 b, u32 c) {
  return video_of_fields<8, operation, D, A, B, saturates, adds>(a, b, c);
}

template <class A, class B, Comparison comparison, bool adds>
__device__ u32 video_test_of_2(u32 a, u32 b, u32 c) {
  return for_each_field<16, A, B, adds>(a, b, c, [](s64 x, s64 y) { return holds<comparison>(x, y); });
}

template <class A, class B, Comparison comparison, bool adds>
__device__ u32 video_test_of_4(u32 a, u32 b, u32 c) {
  return for_each_field<8, A, B, adds>(a, b, c, [](s64 x, s64 y) { return holds<comparison>(x, y); });
}

}  // namespace polygpu::port::ptx
