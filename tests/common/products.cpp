#include "products.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace test {

namespace pg = polygpu;

template <class T>
Matrix<T>::Matrix(std::size_t height, std::size_t width, unsigned seed, pg::Layout order, std::size_t gap,
                  double least)
    : rows(height),
      columns(width),
      layout(order),
      leading_dimension((order == pg::Layout::row_major ? width : height) + gap) {
  using Real = std::conditional_t<std::is_same_v<T, double>, double, float>;
  std::mt19937_64 random(seed);
  values.resize(leading_dimension * (order == pg::Layout::row_major ? height : width));
  for (T& value : values) {
    // The top 53 bits, which is all that a double holds, as a fraction from 0 to 1.
    const double fraction = static_cast<double>(random() >> 11) * 0x1p-53;
    value = static_cast<T>(static_cast<Real>(least + (1 - least) * fraction));
  }
}

template <class Input, class Real>
ProductError product_error(const Matrix<Input>& a, const Matrix<Input>& b, const Matrix<Real>& before,
                           const Matrix<Real>& after, double alpha, double beta, std::size_t stride) {
  const std::size_t length = after.layout == pg::Layout::row_major ? after.columns : after.rows;
  for (std::size_t at = 0; at < after.values.size(); ++at) {
    if (at % after.leading_dimension >= length && after.values[at] != before.values[at])
      return {HUGE_VAL, HUGE_VAL};
  }
  const auto left = a.view();
  const auto right = b.view();
  ProductError error{0, 0};
  double count = 0;
  for (std::size_t element = 0; element < after.rows * after.columns; element += stride, ++count) {
    const std::size_t row = element / after.columns;
    const std::size_t column = element % after.columns;
    long double exact = beta == 0 ? 0 : beta * static_cast<long double>(before.view()(row, column));
    long double scale = std::abs(exact);
    for (std::size_t k = 0; k < a.columns && alpha != 0; ++k) {
      const long double term = static_cast<long double>(alpha) * static_cast<Real>(left(row, k)) *
                               static_cast<Real>(right(k, column));
      exact += term;
      scale += std::abs(term);
    }
    const Real found = after.view()(row, column);
    if (found == exact || (std::isnan(found) && std::isnan(exact))) continue;
    const auto relative = static_cast<double>(std::abs(found - exact) / scale);
    error.largest = std::isnan(relative) ? HUGE_VAL : std::max(error.largest, relative);
    error.root_mean_square += relative * relative;
  }
  error.root_mean_square = std::sqrt(error.root_mean_square / std::max(count, 1.0));
  return error;
}

#define INSTANTIATE(Input, Real)                                                                       \
  template struct Matrix<Input>;                                                                       \
  template ProductError product_error(const Matrix<Input>&, const Matrix<Input>&, const Matrix<Real>&, \
                                      const Matrix<Real>&, double, double, std::size_t);

INSTANTIATE(float, float)
INSTANTIATE(double, double)
INSTANTIATE(pg::Half, float)
INSTANTIATE(pg::BFloat16, float)

}  // namespace test
