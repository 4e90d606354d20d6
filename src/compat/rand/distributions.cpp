// The parts of the distributions that are too long for a header.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "compat/rand/poisson.hpp"

namespace polygpu::port::random_numbers {
namespace {

double log_of_poisson_probability(double events, double lambda) {
  int sign = 0;  // Plain lgamma would write it to a global variable.
  return events * std::log(lambda) - lambda - lgamma_r(events + 1, &sign);
}

/// Those of all the counts for which a double can hold one.
struct PoissonProbabilities {
  unsigned first_count;
  std::vector<double> values;
};

PoissonProbabilities poisson_probabilities(double mean) {
  const auto probability_of = [=](unsigned events) {
    return std::exp(log_of_poisson_probability(events, mean));
  };
  auto events = static_cast<unsigned>(mean);
  while (events > 0 && probability_of(events - 1) > 0) --events;
  PoissonProbabilities found{events, {}};
  for (; probability_of(events) > 0; ++events) found.values.push_back(probability_of(events));
  return found;
}

}  // namespace

double normal_quantile(double probability) {
  // Abramowitz and Stegun's 26.2.23 gives three digits, and each of Halley's steps trebles them.
  const double t = std::sqrt(-2 * std::log(probability));
  double x =
      (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
  for (int step = 0; step < 2; ++step) {
    const double excess = std::erfc(-x / std::numbers::sqrt2) / 2 - probability;
    const double newton = excess * std::sqrt(two_pi) * std::exp(x * x / 2);
    x -= newton / (1 + x * newton / 2);
  }
  return x;
}

unsigned poisson_quantile(double probability, double lambda) {
  long double term = std::exp(-static_cast<long double>(lambda));  // A double would underflow.
  unsigned events = 0;
  long double sum = term;
  while (sum < probability && term > 0) {
    term *= lambda / ++events;
    sum += term;
  }
  return events;
}

double poisson_attempt(double lambda, double uniform_1, double uniform_2) {
  // The names and the constants are the paper's.
  const double b = 0.931 + 2.53 * std::sqrt(lambda), a = -0.059 + 0.02483 * b;
  const double u = uniform_1 - 0.5, us = 0.5 - std::abs(u), v = uniform_2;
  if (us < 0.013 && v > us) return -1;
  const double k = std::floor((2 * a / us + b) * u + lambda + 0.43);
  if (k < 0 || (us >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2))) return k;
  const double hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (us * us) + b);
  return std::log(v * hat) <= log_of_poisson_probability(k, lambda) ? k : -1;
}

// Vose's method: each count with less than a cell's share has its cell filled up by one with more. The order
// in which they are paired decides the numbers, and is cuRAND's.
AliasTable::AliasTable(double mean) : mean_(mean) {
  if (mean >= large_poisson_mean) return;
  auto [first, probabilities] = poisson_probabilities(mean);
  first_ = first;
  const double share = 1.0 / static_cast<double>(probabilities.size());
  const auto count = static_cast<unsigned>(probabilities.size());
  std::set<unsigned> poor;
  std::vector<unsigned> rich;
  for (unsigned i = 0; i < count; ++i) {
    cells_.push_back({(i + 1) * share, first_ + i});
    if (probabilities[i] < share) {
      poor.insert(i);
    } else {
      rich.push_back(i);
    }
  }
  for (unsigned taker = 0; !poor.empty() && !rich.empty(); poor.erase(taker)) {
    // It goes round and round the table.
    const auto next = poor.lower_bound(taker);
    taker = next != poor.end() ? *next : *poor.begin();
    const unsigned giver = rich.back();
    cells_[taker] = {taker * share + probabilities[taker], first_ + giver};
    probabilities[giver] -= share - probabilities[taker];
    if (probabilities[giver] >= share) continue;
    rich.pop_back();
    poor.insert(giver);
  }
}

CumulativeTable::CumulativeTable(double mean) {
  const auto [first, probabilities] = poisson_probabilities(mean);
  first_ = first;
  std::partial_sum(probabilities.begin(), probabilities.end(), std::back_inserter(sums_));
}

unsigned CumulativeTable::quantile(double probability) const {
  // Rounding may have left the sum short of 1.
  const auto found = std::ranges::lower_bound(sums_, std::min(probability, sums_.back()));
  return first_ + static_cast<unsigned>(found - sums_.begin());
}

}  // namespace polygpu::port::random_numbers
