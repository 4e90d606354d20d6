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
  std::size_t batch_stride = 0;

  static Lines rows_of(const RawMatrix& a, std::size_t stride = 0) {
    return {
        reinterpret_cast<const T*>(a.data), a.rows, a.columns, a.leading_dimension, a.is_row_major(), stride};
  }
  static Lines columns_of(const RawMatrix& b, std::size_t stride = 0) {
    return rows_of(b.transposed(), stride);
  }

  [[nodiscard]] POLYGPU_DEVICE Lines in_batch(std::size_t index) const {
    Lines moved = *this;
    moved.data += index * batch_stride;
    return moved;
  }

  [[nodiscard]] POLYGPU_DEVICE std::size_t offset(std::size_t line, std::size_t k) const {
    return is_depth_contiguous ? line * leading_dimension + k : k * leading_dimension + line;
  }

  /// Zero outside the matrix.
  template <class Real>
  [[nodiscard]] POLYGPU_DEVICE Real at(std::size_t line, std::size_t k) const {
    if (line >= count || k >= depth) return 0;
    return static_cast<Real>(data[offset(line, k)]);
  }
};

}  // namespace polygpu::detail
