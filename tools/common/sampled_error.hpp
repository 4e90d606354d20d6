#pragma once

#include <polygpu/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <random>
#include <type_traits>

/// One element of a product of `Real`s, summed more precisely than a device would.
template <class Real>
class ExactSum {
 public:
  void add_product(Real a, Real b) {
    const long double term = static_cast<long double>(a) * b;
    sum_ += term;
    scale_ += std::abs(term);
  }

  /// Relative to that element of |A||B|. `found` must be finite just where the sum is, which is where its
  /// inputs are. Otherwise the error is infinite. It is never NaN, which a comparison or a maximum would
  /// lose.
  [[nodiscard]] double error_of(Real found) const {
    if (std::isfinite(found) != std::isfinite(sum_)) return HUGE_VAL;
    return std::isfinite(sum_) ? static_cast<double>(std::abs(found - sum_) / scale_) : 0;
  }

 private:
  long double sum_ = 0;
  long double scale_ = std::numeric_limits<Real>::min();  // so that it is never 0
};

/// The largest such error among some elements of C = A B.
template <class A, class C>
double sampled_error(const polygpu::MatrixView<A>& a, const polygpu::MatrixView<A>& b,
                     const polygpu::MatrixView<C>& c) {
  using Real = std::remove_const_t<C>;
  constexpr int samples = 200;
  if (c.rows() == 0 || c.columns() == 0) return 0;
  std::mt19937_64 random(1);  // a fixed seed, so that every run looks at the same elements
  double worst = 0;
  for (int sample = 0; sample < samples; ++sample) {
    const std::size_t row = random() % c.rows();
    const std::size_t column = random() % c.columns();
    ExactSum<Real> exact;
    for (std::size_t k = 0; k < a.columns(); ++k)
      exact.add_product(static_cast<Real>(a(row, k)), static_cast<Real>(b(k, column)));
    worst = std::max(worst, exact.error_of(c(row, column)));
  }
  return worst;
}
