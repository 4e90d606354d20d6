// The mathematics behind those of CUDA's functions that the C library lacks. Each computes in long double, so
// that its result is good to about the last bit of a double.
#pragma once

#include <cmath>
#include <numbers>

namespace polygpu::sim::math {

using Wide = long double;

/// x is brought into [-0.5, 0.5] exactly before it is multiplied by pi.
inline Wide sin_pi(Wide x) {
  const Wide turn = std::remainder(x, 2.0L);
  if (turn == 0 || std::abs(turn) == 1) return std::copysign(0.0L, x);
  return std::sin(std::numbers::pi_v<Wide> *
                  (std::abs(turn) > 0.5L ? std::copysign(1.0L, turn) - turn : turn));
}
inline Wide cos_pi(Wide x) { return sin_pi(0.5L - std::abs(std::remainder(x, 2.0L))); }

/// By Newton's method on the logarithm, which stays quick far out in the tail.
inline Wide inverse_erfc(Wide y) {
  if (y > 1) return -inverse_erfc(2 - y);
  if (!(y > 0)) return y == 0 ? HUGE_VALL : static_cast<Wide>(NAN);
  Wide x = std::sqrt(std::abs(std::log(y)));
  constexpr int newton_steps = 8;  // each about doubles the digits that are right
  for (int step = 0; step < newton_steps; ++step) {
    const Wide tail = std::erfc(x);
    // Near 1, the tail has lost the digits of a small x.
    const Wide logarithm = y > 0.5L ? std::log1p((1 - y - std::erf(x)) / y) : std::log(tail / y);
    x += logarithm * tail * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi_v<Wide>);
  }
  return x;
}

inline Wide inverse_erf(Wide y) {
  // 1 - y would lose a tiny y, for which the first term of the series is enough.
  if (std::abs(y) < 0x1p-32L) return y / (2 * std::numbers::inv_sqrtpi_v<Wide>);
  const Wide x = std::copysign(inverse_erfc(1 - std::abs(y)), y);
  // It has lost some digits of a small y, which one more step brings back.
  return std::abs(y) < 0.5L ? x - (std::erf(x) - y) * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi_v<Wide>)
                            : x;
}

/// exp(x^2) erfc(x). For a large x the first factor would be inexact, so there it takes the asymptotic
/// series.
inline Wide scaled_erfc(Wide x) {
  if (!(x > 16)) return std::exp(x * x) * std::erfc(x);
  Wide sum = 1;
  for (int odd = 23; odd > 0; odd -= 2) sum = 1 - odd * sum / (2 * x * x);
  return sum * std::numbers::inv_sqrtpi_v<Wide> / x;
}

/// The modified Bessel function of the first kind, of order 0 or 1. No terms of its power series cancel.
inline Wide bessel_i(int order, Wide x) {
  constexpr Wide overflows_a_double = 720;
  if (std::abs(x) > overflows_a_double) return order == 0 ? HUGE_VALL : x * HUGE_VALL;
  Wide term = order == 0 ? 1 : x / 2;
  Wide sum = term;
  for (int k = 1; std::abs(term) > std::abs(sum) * 0x1p-64L || k == 1; ++k) {
    term *= x * x / (4 * k * (k + order));
    sum += term;
  }
  return sum;
}

/// The length of a vector. An infinite coordinate wins over a NaN.
template <class Real>
Wide length(int count, const Real* coordinates) {
  Wide squares = 0;
  for (int i = 0; i < count; ++i) {
    const Wide coordinate = coordinates[i];
    if (std::isinf(coordinate)) return HUGE_VALL;
    squares += coordinate * coordinate;
  }
  return std::sqrt(squares);
}

}  // namespace polygpu::sim::math
