#pragma once

#include <polygpu/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <random>
#include <type_traits>

/// The largest error against float64 among some elements of C = A B, each relative to that element of |A||B|.
/// An element must be finite just where its exact value is, which is where its inputs are. Otherwise the
/// error is infinite. It is never NaN, which a comparison or a maximum would lose.
template <class A, class C>
double sampled_error(const polygpu::MatrixView<A>& a, const polygpu::MatrixView<A>& b,
                     const polygpu::MatrixView<C>& c) {
  constexpr int samples = 200;
  if (c.rows() == 0 || c.columns() == 0) return 0;
  std::mt19937_64 random(1);  // a fixed seed, so that every run looks at the same elements
  double worst = 0;
  for (int sample = 0; sample < samples; ++sample) {
    const std::size_t row = random() % c.rows();
    const std::size_t column = random() % c.columns();
    long double exact = 0;
    long double scale = std::numeric_limits<std::remove_const_t<C>>::min();  // so that it is never 0
    for (std::size_t k = 0; k < a.columns(); ++k) {
      const long double term =
          static_cast<long double>(static_cast<C>(a(row, k))) * static_cast<C>(b(k, column));
      exact += term;
      scale += std::abs(term);
    }
    if (std::isfinite(c(row, column)) != std::isfinite(exact)) return HUGE_VAL;
    if (std::isfinite(exact))
      worst = std::max(worst, static_cast<double>(std::abs(c(row, column) - exact) / scale));
  }
  return worst;
}
