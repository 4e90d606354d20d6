// Two ways to prepare a Poisson distribution, so that one uniform number draws from it.
#pragma once

#include <polygpu/port/rand_distributions.hpp>
#include <vector>

namespace polygpu::port::random_numbers {

/// The range that cuRAND takes.
inline bool is_poisson_mean(double mean) { return mean > 0 && mean <= 400000; }

/// From here on, cuRAND mostly takes a normal distribution for it.
inline constexpr double large_poisson_mean = 2000;

/// Draws in constant time. It has no cells for a large mean.
class AliasTable {
 public:
  explicit AliasTable(double mean);

  /// It points into this object.
  [[nodiscard]] curandDiscreteDistribution_st view() const {
    return {mean_, first_, static_cast<unsigned>(cells_.size()), cells_.data()};
  }

 private:
  double mean_;
  unsigned first_ = 0;
  std::vector<curandDiscreteDistribution_st::Cell> cells_;
};

/// Keeps the order of the uniform numbers, and so the even spread of a quasirandom sequence.
class CumulativeTable {
 public:
  explicit CumulativeTable(double mean);

  [[nodiscard]] unsigned quantile(double probability) const;

 private:
  unsigned first_ = 0;
  std::vector<double> sums_;
};

}  // namespace polygpu::port::random_numbers
