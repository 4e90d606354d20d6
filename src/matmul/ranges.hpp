#pragma once

#include <polygpu/launch_shape.hpp>
#include <polygpu/matrix.hpp>
#include <polygpu/share.hpp>

#include <algorithm>
#include <cstddef>

namespace polygpu::detail {

inline std::size_t round_up_to_multiple(std::size_t size, std::size_t multiple) {
  return divide_up(size, multiple) * multiple;
}

/// One of so many parts of a range, as Distribution::block() with that granule would deal them out.
inline Range part_of(Range whole, std::size_t parts, std::size_t index, std::size_t granule = 1) {
  const std::size_t granules = divide_up(whole.size(), granule);
  const auto start_of = [&](std::size_t part) {
    const std::size_t before = granules / parts * part + std::min(part, granules % parts);
    return whole.begin + std::min(whole.size(), before * granule);
  };
  return {start_of(index), start_of(index + 1)};
}

/// A line is a row of a row-major matrix, or a column of the other kind.
inline std::size_t line_count(const RawMatrix& matrix) {
  return matrix.is_row_major() ? matrix.rows : matrix.columns;
}

inline RawMatrix some_lines(const RawMatrix& matrix, Range lines) {
  return matrix.is_row_major() ? matrix.block(lines.begin, 0, lines.size(), matrix.columns)
                               : matrix.block(0, lines.begin, matrix.rows, lines.size());
}

}  // namespace polygpu::detail
