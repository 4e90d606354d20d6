// Random matrices, and products of them in long double. Compiled with optimization, unlike the tests.
#pragma once

#include <polygpu/half.hpp>
#include <polygpu/matrix.hpp>

#include <cstddef>
#include <vector>

namespace test {

/// A host matrix, perhaps with gaps between its lines.
template <class T>
struct Matrix {
  /// Uniform from `least` to 1, gaps included.
  Matrix(std::size_t height, std::size_t width, unsigned seed,
         polygpu::Layout order = polygpu::Layout::row_major, std::size_t gap = 0, double least = -1);

  /// The same shape over other storage.
  template <class Storage>
  [[nodiscard]] auto view_of(Storage&& storage) const {
    return polygpu::MatrixView(storage, rows, columns, layout, leading_dimension);
  }
  [[nodiscard]] polygpu::MatrixView<T> view() { return view_of(values); }
  [[nodiscard]] polygpu::MatrixView<const T> view() const { return view_of(values); }

  std::size_t rows, columns;
  polygpu::Layout layout;
  std::size_t leading_dimension;
  std::vector<T> values;
};

struct ProductError {
  double largest;
  double root_mean_square;
};

/// The error of `after` as alpha A B + beta `before`, each element relative to |alpha||A||B| +
/// |beta||before|. It is infinite if a gap has changed or an element is wrongly NaN. Every `stride`th element
/// is looked at.
template <class Input, class Real>
ProductError product_error(const Matrix<Input>& a, const Matrix<Input>& b, const Matrix<Real>& before,
                           const Matrix<Real>& after, double alpha = 1, double beta = 0,
                           std::size_t stride = 1);

}  // namespace test
