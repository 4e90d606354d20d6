// The matrices that a warp holds together, for tensor cores. Here the lanes pass their parts round, and
// multiply them one by one.
//
// The lanes form 8 groups of 4. In an 8 by 8 matrix, each group holds a row, and each of its members two
// neighbouring elements.
#pragma once

#include <polygpu/ptx/conversions.hpp>
#include <polygpu/ptx/memory.hpp>
#include <polygpu/ptx/warps.hpp>

namespace polygpu::port::ptx {

__device__ inline u32 own_group() { return own_lane() / 4; }
__device__ inline u32 place_in_group() { return own_lane() % 4; }

// ---- Loading and storing

/// Calls visit(matrix, side, address) for the two 16-bit elements that the lane holds of each matrix. Lane
/// 8m + r gives the address of row r of matrix m.
template <bool is_transposed, Space space, std::size_t count, class Visit>
POLYGPU_PTX_INLINED void for_each_element(u64 own_row, Visit visit) {
  constexpr std::size_t row_bytes = 16;
  warp_barrier(whole_warp);
  for (u32 matrix = 0; matrix < count; ++matrix) {
    for (u32 side = 0; side < 2; ++side) {
      const u32 across = 2 * place_in_group() + side;
      void* row = pointer_to<space>(from_lane(8 * matrix + (is_transposed ? across : own_group()), own_row));
      platform::check_alignment(row, row_bytes);
      visit(matrix, side, static_cast<u16*>(row) + (is_transposed ? own_group() : across));
    }
  }
  // The GPU makes all lanes' accesses in one step.
  warp_barrier(whole_warp);
}

template <bool is_transposed, Space space, std::size_t count>
POLYGPU_PTX_INLINED Vector<u32, count> load_matrices(u64 own_row) {
  Vector<u32, count> words{};
  for_each_element<is_transposed, space, count>(
      own_row, [&](u32 matrix, u32 side, const u16* element) __attribute__((always_inline)) {
        words.at[matrix] |= u32{platform::weak_load<u16>(element)} << 16 * side;
      });
  return words;
}

template <bool is_transposed, Space space, std::size_t count>
POLYGPU_PTX_INLINED void store_matrices(u64 own_row, const u32 (&words)[count]) {
  for_each_element<is_transposed, space, count>(
      own_row, [&](u32 matrix, u32 side, u16* element) __attribute__((always_inline)) {
        platform::weak_store(element, static_cast<u16>(words[matrix] >> 16 * side));
      });
}

__device__ inline u16x2 transposed(u32 word) {
  const auto element_of_row = [&](u32 row) {
    return static_cast<u16>(from_lane(4 * row + own_group() / 2, word) >> 16 * (own_group() % 2));
  };
  return {element_of_row(2 * place_in_group()), element_of_row(2 * place_in_group() + 1)};
}

// ---- Multiplying

/// The register that holds elements of that type.
template <class T>
using WordFor = std::conditional_t<std::is_same_v<T, f64>, f64, u32>;
/// And sums of it.
template <class T>
using SumsOf = std::conditional_t<std::is_same_v<T, f16>, f16x2, T>;
/// PTX promises at least a float's precision, and no order of the additions.
template <class T>
using Accumulator = std::conditional_t<std::is_same_v<T, f64>, f64, narrow::Working>;

/// Adds this lane's part of A B to `sums`. dot(a, b) multiplies the elements in a register of each.
///
/// Of A, a group holds one row of each 8, and of B one column. Along k, its members take turns with a
/// register each. Of the result, a lane holds two neighbouring elements in each of its group's rows.
template <class Sum, class Word, std::size_t a_count, std::size_t b_count, class Dot>
__device__ void add_products(Sum* sums, const Word (&a)[a_count], const Word (&b)[b_count], Dot dot) {
  constexpr std::size_t rows = a_count / b_count;
  for (u32 member = 0; member < 4; ++member) {
    const auto of_rows = from_lane(4 * own_group() + member, moved_vector(a));
    for (u32 column = 0; column < 2; ++column) {
      const auto of_column = from_lane(4 * (2 * place_in_group() + column) + member, moved_vector(b));
      for (std::size_t i = 0; i < a_count; ++i)
        sums[2 * (i % rows) + column] += dot(of_rows.at[i], of_column.at[i / rows]);
    }
  }
}

/// The `index`th of the floating-point numbers that some registers hold.
template <class T, class Word>
__device__ auto element_of(const Word* words, std::size_t index) {
  constexpr std::size_t in_word = sizeof(Word) / sizeof(T);
  const u64 bits = raw_bits(words[index / in_word]) >> width_of<T> * (index % in_word);
  if constexpr (std::is_same_v<T, tf32>) {
    return from_raw_bits<f32>(bits & ~u64{0x1fff});
  } else {
    return widened(from_raw_bits<T>(bits));
  }
}

/// Widens the elements of C, lets add(sums) add to them, and rounds them.
template <class T, std::size_t count, class Add>
__device__ Vector<SumsOf<T>, count> accumulated(const SumsOf<T> (&c)[count], Add add) {
  constexpr std::size_t elements = count * width_of<SumsOf<T>> / width_of<T>;
  Accumulator<T> sums[elements];
  for (std::size_t i = 0; i < elements; ++i) sums[i] = element_of<T>(c, i);
  add(sums);
  Vector<T, elements> d;
  for (std::size_t i = 0; i < elements; ++i) d.at[i] = rounded_to<T>(sums[i]);
  using Registers = Vector<SumsOf<T>, count>;
  return __builtin_bit_cast(Registers, d);
}

template <class Sum, class A, class B>
__device__ Sum real_dot(WordFor<A> x, WordFor<B> y) {
  Sum sum = 0;
  for (std::size_t i = 0; i < sizeof x / sizeof(A); ++i)
    sum += Sum{element_of<A>(&x, i)} * element_of<B>(&y, i);
  return sum;
}

template <class A, class B>
__device__ s32 integer_dot(u32 x, u32 y) {
  s32 sum = 0;
  for (unsigned i = 0; i < 32 / width_of<A>; ++i)
    sum += static_cast<s32>(field_of<A>(x, i) * field_of<B>(y, i));
  return sum;
}

template <class D, class A, class B, class C, std::size_t a_count, std::size_t b_count, std::size_t count>
__device__ auto real_product(const WordFor<A> (&a)[a_count], const WordFor<B> (&b)[b_count],
                             const SumsOf<C> (&c)[count]) {
  const auto dot = [](WordFor<A> x, WordFor<B> y) { return real_dot<Accumulator<D>, A, B>(x, y); };
  return accumulated<D>(c, [&](Accumulator<D>* sums) { add_products(sums, a, b, dot); });
}

template <bool saturates, std::size_t a_count, std::size_t b_count, std::size_t count, class Dot>
__device__ Vector<s32, count> whole_product(const u32 (&a)[a_count], const u32 (&b)[b_count],
                                            const s32 (&c)[count], Dot dot) {
  s32 sums[count] = {};
  add_products(sums, a, b, dot);
  Vector<s32, count> d;
  for (std::size_t i = 0; i < count; ++i) d.at[i] = integer_sum<Operation::add, saturates>(sums[i], c[i]);
  return d;
}

template <bool saturates, class D, class A, class B, class C, std::size_t a_count, std::size_t b_count,
          std::size_t count>
__device__ Vector<D, count> integer_product(const u32 (&a)[a_count], const u32 (&b)[b_count],
                                            const C (&c)[count]) {
  return whole_product<saturates>(a, b, c, [](u32 x, u32 y) { return integer_dot<A, B>(x, y); });
}

template <Operation operation, std::size_t a_count, std::size_t b_count, std::size_t count>
__device__ Vector<s32, count> bit_product(const u32 (&a)[a_count], const u32 (&b)[b_count],
                                          const s32 (&c)[count]) {
  return whole_product<false>(
      a, b, c, [](u32 x, u32 y) { return static_cast<s32>(bit_count(combined<operation>(x, y))); });
}

// ---- Volta's m8n8k4, in which each group of the first 16 lanes makes a product with its like in the second.
// Those hold rows 4 to 7 of A and of the result, and columns 4 to 7 of B.

/// Row `line` of A, or that column of B. Either one lane holds it, or each of four holds an element.
template <bool is_in_one_lane>
__device__ Vector<f32, 4> line_of(const u32 (&words)[2], u32 line) {
  const u32 first_holder = own_group() % 4 * 4 + line / 4 * 16;
  Vector<f32, 4> elements;
  for (u32 k = 0; k < 4; ++k) {
    const auto held = from_lane(first_holder + (is_in_one_lane ? line % 4 : k), moved_vector(words));
    elements.at[k] = element_of<f16>(held.at, is_in_one_lane ? k : line % 4);
  }
  return elements;
}

template <Layout a_layout, Layout b_layout, class D, class A, class B, class C, std::size_t count>
__device__ auto four_products(const u32 (&a)[2], const u32 (&b)[2], const SumsOf<C> (&c)[count]) {
  return accumulated<D>(c, [&](Accumulator<D>* sums) {
    constexpr bool has_whole_row = std::is_same_v<D, f16>;
    const u32 lane = own_lane();
    for (u32 i = 0; i < 8; ++i) {
      const u32 row = lane / 16 * 4 + (has_whole_row ? lane % 4 : (lane & 1) + (i & 2));
      const u32 column = has_whole_row ? i : (i & 5) + (lane & 2);
      const Vector<f32, 4> of_row = line_of < a_layout == Layout::row > (a, row);
      const Vector<f32, 4> of_column = line_of < b_layout == Layout::col > (b, column);
      for (u32 k = 0; k < 4; ++k) sums[i] += of_row.at[k] * of_column.at[k];
    }
  });
}

}  // namespace polygpu::port::ptx
