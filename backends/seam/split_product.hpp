// The seam for a backend's own split-precision kernel. src/matmul/split_gemm.cpp prepares its operands.
#pragma once

#include <polygpu/half.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "seam/backend.hpp"

namespace polygpu::backend {

/// A line is a row of A or a column of B. For that kernel, an operand is stored as tiles of this many
/// lines and this depth, padded with zeros; a tile's high halves come first, and then its low halves.
inline constexpr std::size_t split_tile_lines = 128;
inline constexpr std::size_t split_tile_depth = 64;
inline constexpr std::size_t split_part_halves = split_tile_lines * split_tile_depth;

/// Within a line, elements are kept together in chunks of 16 bytes.
inline constexpr std::size_t split_chunk_halves = 8;
/// The chunks of a line are swizzled by its place in a group of this many lines.
inline constexpr std::size_t split_swizzle_lines = 8;

/// The offset, in halves, of the high part of the chunk that begins at `depth` in `line`. The swizzle is the
/// one that tensor cores want in shared memory, so that a tile gets there in one plain copy.
POLYGPU_HOST_DEVICE inline std::size_t split_offset(std::size_t line, std::size_t depth,
                                                    std::size_t depth_tiles) {
  const std::size_t tile = line / split_tile_lines * depth_tiles + depth / split_tile_depth;
  const std::size_t chunk = (depth % split_tile_depth / split_chunk_halves) ^ (line % split_swizzle_lines);
  return tile * 2 * split_part_halves + line % split_tile_lines * split_tile_depth +
         chunk * split_chunk_halves;
}

/// 2^exponent, for a normal result.
POLYGPU_HOST_DEVICE inline float power_of_two(int exponent) {
  constexpr int exponent_bias = 127;
  constexpr int fraction_bits = 23;
  return detail::same_bits<float>(static_cast<std::uint32_t>(exponent + exponent_bias) << fraction_bits);
}

/// Turns sums over scaled lines into elements of a row-major C. It takes two steps, so that a thread can have
/// the reads for many elements under way before it writes one. Both ignore places outside C.
struct SplitOutput {
  struct Loaded {
    int exponent;
    float addend;
  };

  const int* row_exponents;  ///< A line's elements are its halves times two to this power.
  const int* column_exponents;
  float alpha, beta;
  float* c;
  std::size_t rows, columns, leading_dimension;

  /// The exponents are padded to whole tiles.
  [[nodiscard]] POLYGPU_HOST_DEVICE Loaded load(std::size_t row, std::size_t column) const {
    const bool reads_c = beta != 0 && row < rows && column < columns;
    return {row_exponents[row] + column_exponents[column],
            reads_c ? beta * c[row * leading_dimension + column] : 0};
  }

  POLYGPU_HOST_DEVICE void store(std::size_t row, std::size_t column, float sum, Loaded loaded) const {
    // In two steps, since the power alone may be out of range when the result is not.
    const int half = loaded.exponent / 2;
    const float product = sum * power_of_two(half) * power_of_two(loaded.exponent - half);
    if (row < rows && column < columns) c[row * leading_dimension + column] = alpha * product + loaded.addend;
  }

  /// There is only one.
  [[nodiscard]] POLYGPU_HOST_DEVICE const SplitOutput& in_batch(std::size_t /*index*/) const { return *this; }
};

struct SplitProduct {
  const Half* a;
  const Half* b;
  std::size_t depth_tiles;
  SplitOutput output;
  const int* is_refused;  ///< On the device. If it is not 0, the kernel does nothing.
};

bool has_fused_split(const DeviceProperties& device) noexcept;
/// `compute_units` are those that the stream's kernels run on, where that is known.
Status multiply_split(const SplitProduct& product, std::optional<int> compute_units, Stream stream) noexcept;

}  // namespace polygpu::backend
