// The simulator's curand_kernel.h, second part: distributions. Each takes as many words from a state as
// cuRAND's does, and turns them into the same number.
#pragma once

#include <cmath>
#include <polygpu/port/rand_engines.hpp>
#include <polygpu/port/rand_mtgp32.hpp>
#include <type_traits>

/// A Poisson distribution as Walker's alias table, or, if it has no cells, as a normal distribution.
struct curandDiscreteDistribution_st {
  /// Cell i of n is for the uniform numbers from i/n to (i + 1)/n. Those below `limit` give first + i.
  struct Cell {
    double limit;
    unsigned otherwise;
  };

  double mean;
  unsigned first;
  unsigned cell_count;
  const Cell* cells;
};

namespace polygpu::port::random_numbers {

// In the library.
double normal_quantile(double probability);  ///< For a probability of at most about a half.
unsigned poisson_quantile(double probability, double lambda);
/// One try of Hörmann's transformed rejection (1993), for a lambda of at least 10. Negative if it is
/// rejected.
double poisson_attempt(double lambda, double uniform_1, double uniform_2);

inline constexpr double two_pi = 6.283185307179586;
inline constexpr double per_word = 1.0 / (1ULL << 32), per_53_bits = 1.0 / (1ULL << 53);

template <class State>
inline constexpr bool is_xorwow = std::is_base_of<curandStateXORWOW, State>::value;
template <class State>
inline constexpr bool is_mrg = std::is_base_of<curandStateMRG32k3a, State>::value;
/// The others must take exactly one word for each number, so they invert a distribution's function.
template <class State>
inline constexpr bool takes_any_number_of_words =
    is_xorwow<State> || is_mrg<State> || std::is_base_of<curandStatePhilox4_32_10, State>::value;

/// A float is made from 32 bits, also where there are 64.
template <class Word>
POLYGPU_RAND_FUNCTION unsigned upper_word(Word word) {
  return static_cast<unsigned>(word >> (8 * sizeof(Word) - 32));
}

// What words give. Uniform numbers are above 0, and may be 1.

template <class Word>
POLYGPU_RAND_FUNCTION float uniform_float(Word word) {
  return (static_cast<float>(upper_word(word)) + 0.5F) * static_cast<float>(per_word);
}

POLYGPU_RAND_FUNCTION double uniform_double(unsigned word) { return (word + 1.0) * per_word; }
POLYGPU_RAND_FUNCTION double uniform_double(unsigned long long word) {
  return (static_cast<double>(word >> 11) + 0.5) * per_53_bits;
}

/// The middle of the word's share of the interval, which is never 1.
POLYGPU_RAND_FUNCTION double midpoint(unsigned word) { return (word + 0.5) * per_word; }
POLYGPU_RAND_FUNCTION double midpoint(unsigned long long word) { return uniform_double(word); }

/// Inverts the normal distribution. The upper half is mirrored, since numbers near 1 have few digits.
template <class Word>
POLYGPU_RAND_FUNCTION double inverse_normal(Word word) {
  const bool is_upper = word > ~(~Word{0} >> 1);
  return is_upper ? -normal_quantile(midpoint(static_cast<Word>(~word))) : normal_quantile(midpoint(word));
}

POLYGPU_RAND_FUNCTION unsigned look_up(const curandDiscreteDistribution_st& table, double uniform) {
  const auto index = static_cast<unsigned>(uniform * table.cell_count);
  const unsigned cell = index < table.cell_count ? index : table.cell_count - 1;
  return uniform < table.cells[cell].limit ? table.first + cell : table.cells[cell].otherwise;
}

POLYGPU_RAND_FUNCTION unsigned poisson_from_normal(double lambda, double normal) {
  const double rounded = std::sqrt(lambda) * normal + lambda + 0.5;
  return rounded < 4294967296.0 ? static_cast<unsigned>(rounded) : ~0U;
}
inline constexpr double poisson_is_normal_above = 4000;

// What states give.

template <class Real, class State>
POLYGPU_RAND_FUNCTION Real uniform(State* state) {
  if constexpr (is_mrg<State>) {
    return static_cast<Real>(mrg_next(state) * (1.0 / mrg_modulus_1));
  } else if constexpr (std::is_same<Real, float>::value) {
    return uniform_float(curand(state));
  } else {
    return uniform_double(curand(state));
  }
}

/// With all 53 bits, unless the generator is MRG32k3a.
template <class State>
POLYGPU_RAND_FUNCTION double fine_uniform(State* state) {
  if constexpr (is_mrg<State>) {
    return uniform<double>(state);
  } else {
    const unsigned long long low = curand(state), high = curand(state);
    return uniform_double(low << 11 ^ high << 32);
  }
}

POLYGPU_RAND_FUNCTION float2 box_muller(float for_radius, float for_angle) {
  const float radius = std::sqrt(-2 * std::log(for_radius)), angle = for_angle * static_cast<float>(two_pi);
  return make_float2(radius * std::sin(angle), radius * std::cos(angle));
}

POLYGPU_RAND_FUNCTION double2 box_muller(double for_radius, double for_angle) {
  const double radius = std::sqrt(-2 * std::log(for_radius)), angle = for_angle * two_pi;
  return make_double2(radius * std::sin(angle), radius * std::cos(angle));
}

template <class Real, class State>
POLYGPU_RAND_FUNCTION auto normal_pair(State* state) {
  static_assert(takes_any_number_of_words<State>,
                "only XORWOW, MRG32k3a and Philox give normal numbers in pairs");
  if constexpr (std::is_same<Real, float>::value) {
    const float for_radius = uniform<float>(state);
    return box_muller(for_radius, uniform<float>(state));
  } else {
    const double for_radius = fine_uniform(state);
    return box_muller(for_radius, fine_uniform(state));
  }
}

/// What becomes of a standard normal number. `flag` marks a spare one in a state.
struct Unchanged {
  static constexpr int flag = 1;
  template <class Real>
  __host__ __device__ Real of(Real normal) const {
    return normal;
  }
};
template <class Real>
struct LogNormal {
  static constexpr int flag = 2;
  __host__ __device__ Real of(Real normal) const { return std::exp(mean + stddev * normal); }
  Real mean, stddev;
};

template <class Real, class State, class Shape>
POLYGPU_RAND_FUNCTION auto shaped_pair(State* state, Shape shape) {
  auto pair = normal_pair<Real>(state);
  pair.x = shape.of(pair.x);
  pair.y = shape.of(pair.y);
  return pair;
}

template <class Four, class Real, class Shape>
POLYGPU_RAND_FUNCTION Four shaped_four(curandStatePhilox4_32_10* state, Shape shape) {
  const auto front = shaped_pair<Real>(state, shape), back = shaped_pair<Real>(state, shape);
  return {front.x, front.y, back.x, back.y};
}

template <class Real, class State, class Shape>
POLYGPU_RAND_FUNCTION Real spare_or_new(State* state, Shape shape, int& flag, Real& spare) {
  if (flag == Shape::flag) {
    flag = 0;
    return spare;
  }
  const auto pair = shaped_pair<Real>(state, shape);
  flag = Shape::flag;
  spare = pair.y;
  return pair.x;
}

template <class Real, class State, class Shape>
POLYGPU_RAND_FUNCTION Real shaped_normal(State* state, Shape shape) {
  constexpr bool is_float = std::is_same<Real, float>::value;
  if constexpr (!takes_any_number_of_words<State> && is_float) {
    return shape.of(static_cast<float>(inverse_normal(upper_word(curand(state)))));
  } else if constexpr (!takes_any_number_of_words<State>) {
    return shape.of(inverse_normal(curand(state)));
  } else if constexpr (is_float) {
    return spare_or_new(state, shape, state->boxmuller_flag, state->boxmuller_extra);
  } else {
    return spare_or_new(state, shape, state->boxmuller_flag_double, state->boxmuller_extra_double);
  }
}

POLYGPU_RAND_FUNCTION uint4 four_poissons_from_normals(curandStatePhilox4_32_10* state, double lambda) {
  const double4 normals = shaped_four<double4, double>(state, Unchanged{});
  return {poisson_from_normal(lambda, normals.x), poisson_from_normal(lambda, normals.y),
          poisson_from_normal(lambda, normals.z), poisson_from_normal(lambda, normals.w)};
}

template <class State>
POLYGPU_RAND_FUNCTION unsigned poisson(State* state, double lambda) {
  if constexpr (!takes_any_number_of_words<State>) {
    const auto word = curand(state);
    return lambda >= 1000 ? poisson_from_normal(lambda, inverse_normal(word))
                          : poisson_quantile(midpoint(word), lambda);
  } else if (lambda > poisson_is_normal_above) {
    return poisson_from_normal(lambda, shaped_normal<double>(state, Unchanged{}));
  } else if (lambda >= 64) {
    for (;;) {
      const double first = uniform<double>(state);
      const double events = poisson_attempt(lambda, first, uniform<double>(state));
      if (events >= 0) return static_cast<unsigned>(events);
    }
  } else {
    // Knuth's method counts events until their waiting times add up to lambda.
    float time_left = std::exp(static_cast<float>(lambda));
    unsigned events = 0;
    while ((time_left *= uniform<float>(state)) > 1) ++events;
    return events;
  }
}

}  // namespace polygpu::port::random_numbers

namespace polygpu::port::rand {

// clang-format off
#define POLYGPU_RAND_NORMALS(Real, normal, normal2, normal4, log_normal, log_normal2, log_normal4) \
  template <class State> POLYGPU_RAND_FUNCTION Real normal(State* state) { \
    return random_numbers::shaped_normal<Real>(state, random_numbers::Unchanged{}); } \
  template <class State> POLYGPU_RAND_FUNCTION Real##2 normal2(State* state) { \
    return random_numbers::normal_pair<Real>(state); } \
  POLYGPU_RAND_FUNCTION Real##4 normal4(curandStatePhilox4_32_10* state) { \
    return random_numbers::shaped_four<Real##4, Real>(state, random_numbers::Unchanged{}); } \
  template <class State> POLYGPU_RAND_FUNCTION Real log_normal(State* state, Real mean, Real stddev) { \
    return random_numbers::shaped_normal<Real>(state, random_numbers::LogNormal<Real>{mean, stddev}); } \
  template <class State> POLYGPU_RAND_FUNCTION Real##2 log_normal2(State* state, Real mean, Real stddev) { \
    return random_numbers::shaped_pair<Real>(state, random_numbers::LogNormal<Real>{mean, stddev}); } \
  POLYGPU_RAND_FUNCTION Real##4 log_normal4(curandStatePhilox4_32_10* state, Real mean, Real stddev) { \
    return random_numbers::shaped_four<Real##4, Real>(state, random_numbers::LogNormal<Real>{mean, stddev}); }
POLYGPU_RAND_NORMALS(float, curand_normal, curand_normal2, curand_normal4, curand_log_normal, curand_log_normal2, curand_log_normal4)
POLYGPU_RAND_NORMALS(double, curand_normal_double, curand_normal2_double, curand_normal4_double, curand_log_normal_double, curand_log_normal2_double, curand_log_normal4_double)
#undef POLYGPU_RAND_NORMALS
// clang-format on

template <class State>
POLYGPU_RAND_FUNCTION float curand_uniform(State* state) {
  return random_numbers::uniform<float>(state);
}

template <class State>
POLYGPU_RAND_FUNCTION double curand_uniform_double(State* state) {
  if constexpr (random_numbers::is_xorwow<State>) return random_numbers::fine_uniform(state);
  return random_numbers::uniform<double>(state);
}

POLYGPU_RAND_FUNCTION float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  return {curand_uniform(state), curand_uniform(state), curand_uniform(state), curand_uniform(state)};
}

POLYGPU_RAND_FUNCTION double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  const double first = random_numbers::fine_uniform(state);
  return {first, random_numbers::fine_uniform(state)};
}

POLYGPU_RAND_FUNCTION double4 curand_uniform4_double(curandStatePhilox4_32_10* state) {
  const double2 front = curand_uniform2_double(state), back = curand_uniform2_double(state);
  return {front.x, front.y, back.x, back.y};
}

template <class State>
POLYGPU_RAND_FUNCTION unsigned curand_poisson(State* state, double lambda) {
  return random_numbers::poisson(state, lambda);
}

POLYGPU_RAND_FUNCTION uint4 curand_poisson4(curandStatePhilox4_32_10* state, double lambda) {
  if (lambda > random_numbers::poisson_is_normal_above) {
    return random_numbers::four_poissons_from_normals(state, lambda);
  }
  return {curand_poisson(state, lambda), curand_poisson(state, lambda), curand_poisson(state, lambda),
          curand_poisson(state, lambda)};
}

template <class State>
POLYGPU_RAND_FUNCTION unsigned curand_discrete(State* state, curandDiscreteDistribution_t table) {
  if (table->cell_count == 0) {
    return random_numbers::poisson_from_normal(table->mean, curand_normal_double(state));
  }
  return random_numbers::look_up(*table, random_numbers::uniform_double(curand(state)));
}

POLYGPU_RAND_FUNCTION uint4 curand_discrete4(curandStatePhilox4_32_10* state,
                                             curandDiscreteDistribution_t table) {
  if (table->cell_count == 0) return random_numbers::four_poissons_from_normals(state, table->mean);
  return {curand_discrete(state, table), curand_discrete(state, table), curand_discrete(state, table),
          curand_discrete(state, table)};
}

}  // namespace polygpu::port::rand
