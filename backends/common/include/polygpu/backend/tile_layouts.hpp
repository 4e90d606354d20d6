// Which elements of a tile each lane holds, for each kind of matrix core. The sources are NVIDIA's PTX manual
// (mma.m16n8k16 and mma.m16n8k4) and AMD's ISA documents (V_MFMA and V_WMMA in the shape 16x16).
//
// A *line* is a row of A or a column of B. A *word* is a register's worth of one: two neighbouring 16-bit
// numbers, or one double.
#pragma once

#include <polygpu/annotations.hpp>
#include <polygpu/half.hpp>

#include <cstdint>
#include <type_traits>

namespace polygpu::detail::tiles {

enum class Cores : std::uint8_t { none, nvidia, cdna, rdna3, rdna4 };
enum class Side : std::uint8_t { a, b };

/// A tile has so many lines.
inline constexpr unsigned lines = 16;

template <class T>
inline constexpr bool is_double = std::is_same_v<T, double>;
template <class T>
inline constexpr unsigned depth = is_double<T> ? 4 : 16;
template <class T>
inline constexpr unsigned in_word = is_double<T> ? 1 : 2;
template <class T>
using Word = std::conditional_t<is_double<T>, double, std::uint32_t>;
template <class T>
using Sum = std::conditional_t<is_double<T>, double, float>;

struct OperandPlace {
  unsigned line, k;
};

struct SumPlace {
  unsigned row, column;
};

/// The layouts of one warp's tiles, for operands of type T or for their sums.
template <class T>
struct LaneLayout {
  Cores cores;
  unsigned lanes;

  /// How many words of A, or of B, a lane holds. With RDNA 3, and with no cores, it holds a whole line.
  [[nodiscard]] POLYGPU_HOST_DEVICE constexpr unsigned words() const {
    const bool holds_line = cores == Cores::rdna3 || cores == Cores::none;
    return depth<T> / in_word<T> * lines / (holds_line ? lines : lanes);
  }

  [[nodiscard]] POLYGPU_HOST_DEVICE constexpr unsigned sums() const { return lines * lines / lanes; }

  /// Where the word's first element is.
  [[nodiscard]] POLYGPU_HOST_DEVICE constexpr OperandPlace place_of_word(Side side, unsigned lane,
                                                                         unsigned word) const {
    const unsigned line = lane % lines;
    const unsigned group = lane / lines;
    if (cores == Cores::cdna) return {line, (group * words() + word) * in_word<T>};
    if (cores == Cores::rdna4) return {line, word / 2 * 8 + group * 4 + word % 2 * 2};
    if (cores != Cores::nvidia) return {line, word * in_word<T>};
    // Four lanes share a line in each band of eight lines, and take turns with a word in each step.
    if (is_double<T>) return {word * 8 + lane / 4, lane % 4};
    const unsigned band = side == Side::a ? word % 2 : word / 2;
    const unsigned step = side == Side::a ? word / 2 : word % 2;
    return {band * 8 + lane / 4, step * 8 + lane % 4 * 2};
  }

  [[nodiscard]] POLYGPU_HOST_DEVICE constexpr SumPlace place_of_sum(unsigned lane, unsigned sum) const {
    if (cores == Cores::nvidia) return {sum / 2 % 2 * 8 + lane / 4, sum / 4 * 8 + lane % 4 * 2 + sum % 2};
    // Groups of 16 lanes either have a run of rows each, or take turns.
    const unsigned group = lane / lines;
    const bool has_run = cores == Cores::rdna4 || (cores == Cores::cdna && !is_double<T>);
    return {has_run ? group * sums() + sum : sum * (lanes / lines) + group, lane % lines};
  }
};

/// The element at `index` in a word, as its products are summed.
template <class T>
POLYGPU_HOST_DEVICE Sum<T> element_of(Word<T> word, [[maybe_unused]] unsigned index) {
  if constexpr (is_double<T>) {
    return word;
  } else {
    return static_cast<float>(same_bits<T>(static_cast<std::uint16_t>(word >> (16 * index))));
  }
}

}  // namespace polygpu::detail::tiles
