// Which elements of a matrix each lane holds in a fragment of mma.h. CUDA leaves that open, but programs
// count on it, so these are the layouts of an H200.
//
// As in PTX's mma.sync, the lanes form 8 groups of 4. A *line* is a row of A or a column of B, and so has k
// elements. Each group holds one line of each *band* of 8, and along that line its members take turns with a
// register each. One such round is a *step*.
#pragma once

#include <polygpu/ptx/matrices.hpp>

namespace polygpu::port::fragments {

using ptx::u32;

struct Place {
  u32 row, column;
};

/// Of A or B. `Number` is PTX's type for its elements.
///
/// The GPU makes a product that is wider than it is high as its transpose, with B on the left.
template <bool is_a, u32 m, u32 n, u32 k, class Number>
struct OperandLayout {
  using Word = ptx::WordFor<Number>;
  static constexpr u32 rows = is_a ? m : k, columns = is_a ? k : n;
  static constexpr bool is_left = is_a == (m >= n);
  static constexpr u32 in_word = ptx::width_of<Word> / ptx::width_of<Number>;
  static constexpr u32 bands = (is_a ? m : n) / 8, steps = k / (4 * in_word);
  /// What one lane holds.
  static constexpr u32 words = bands * steps, elements = words * in_word;
  /// The left operand has two bands side by side in each step.
  static constexpr u32 bands_together = is_left && bands > 1 ? 2 : 1;

  __device__ static constexpr u32 band_of(u32 word) {
    return word / (bands_together * steps) * bands_together + word % bands_together;
  }
  __device__ static constexpr u32 step_of(u32 word) { return word / bands_together % steps; }

  __device__ static Place place_of(u32 lane, u32 element) {
    const u32 word = element / in_word;
    const u32 line = 8 * band_of(word) + lane / 4;
    const u32 along = (4 * step_of(word) + lane % 4) * in_word + element % in_word;
    return is_a ? Place{line, along} : Place{along, line};
  }
};

/// Of C or D. A lane holds two neighbours for each pair of bands, and goes through the left operand's first.
template <u32 m, u32 n>
struct AccumulatorLayout {
  static constexpr u32 rows = m, columns = n;
  static constexpr u32 elements = m * n / ptx::warp_size;

  __device__ static Place place_of(u32 lane, u32 element) {
    constexpr u32 left_bands = (m >= n ? m : n) / 8;
    const u32 left_line = element / 2 % left_bands * 8 + lane / 4;
    const u32 right_line = element / 2 / left_bands * 8 + lane % 4 * 2 + element % 2;
    return m >= n ? Place{left_line, right_line} : Place{right_line, left_line};
  }
};

}  // namespace polygpu::port::fragments
