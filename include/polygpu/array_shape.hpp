#pragma once

#include <cstddef>
#include <cstdint>

namespace polygpu {

/// The size of a DistributedArray, which has one dimension or two. Make one with `ArrayShape::vector(n)` or
/// `ArrayShape::matrix(rows, columns)`, and add `.with_halo(1)` if it needs a halo.
///
/// The third field is not a dimension: `ArrayShape{n, n, 3}` is an n x n matrix with a halo of 3 rows. For
/// three values at each point, use `ArrayShape::matrix(n, n * 3)` or an element type that holds all three.
struct ArrayShape {
  std::size_t rows = 0;
  std::size_t columns = 1;  ///< 1 for a one-dimensional array.
  std::size_t halo = 0;     ///< Extra rows before and after each shard, for copies of its neighbours' rows.

  /// A one-dimensional array of `size` elements.
  [[nodiscard]] static constexpr ArrayShape vector(std::size_t size) noexcept { return {size, 1, 0}; }
  /// A two-dimensional array, stored row by row.
  [[nodiscard]] static constexpr ArrayShape matrix(std::size_t row_count, std::size_t column_count) noexcept {
    return {row_count, column_count, 0};
  }
  /// Returns this shape with a halo of so many rows on each side of each shard.
  [[nodiscard]] constexpr ArrayShape with_halo(std::size_t halo_rows) const noexcept {
    return {rows, columns, halo_rows};
  }

  friend bool operator==(const ArrayShape&, const ArrayShape&) = default;
};

/// What lies in the halos beyond the ends of an axis. For the points a b c d and a halo of 2:
enum class Boundary : std::uint8_t {
  fixed,     ///< Whatever you have put there. It starts as zero bytes.
  periodic,  ///< The other end: c d | a b c d | a b.
  clamped,   ///< The nearest point: a a | a b c d | d d.
  mirrored,  ///< The image in the last point: c b | a b c d | c b.
};

}  // namespace polygpu
