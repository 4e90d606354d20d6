#pragma once

#include <polygpu/annotations.hpp>
#include <polygpu/matrix.hpp>

#include <cstddef>

namespace polygpu::detail {

/// An operand as kernels see it: the rows of A, or the columns of B, each running along the depth of the
/// product.
template <class T>
struct Lines {
  const T* data;
  std::size_t count;
  std::size_t depth;
  std::size_t leading_dimension;
  bool is_depth_contiguous;

  static Lines rows_of(const RawMatrix& a) {
    return {reinterpret_cast<const T*>(a.data), a.rows, a.columns, a.leading_dimension, a.is_row_major()};
  }
  static Lines columns_of(const RawMatrix& b) { return rows_of(b.transposed()); }

  /// Zero outside the matrix.
  template <class Real>
  [[nodiscard]] POLYGPU_DEVICE Real at(std::size_t line, std::size_t k) const {
    if (line >= count || k >= depth) return 0;
    return static_cast<Real>(
        data[is_depth_contiguous ? line * leading_dimension + k : k * leading_dimension + line]);
  }
};

}  // namespace polygpu::detail
