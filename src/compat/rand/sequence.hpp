// The numbers behind a generator of the host API, in the order in which cuRAND puts them into an array.
#pragma once

#include <cstdint>
#include <memory>
#include <polygpu/port/rand_distributions.hpp>
#include <span>
#include <variant>

#include "compat/rand/poisson.hpp"

namespace polygpu::port::random_numbers {

inline constexpr unsigned most_dimensions = 20000;

/// What chooses a sequence, and the place in it.
struct Options {
  curandRngType type;
  curandOrdering ordering;
  unsigned long long seed = 0;
  unsigned long long offset = 0;
  unsigned dimensions = 1;
};

template <class Word>
struct Bits {
  std::span<Word> values;
};
template <class Real>
struct Uniforms {
  std::span<Real> values;
};
/// With mean 0 and deviation 1.
template <class Real>
struct Normals {
  std::span<Real> values;
};
struct Poissons {
  std::span<unsigned> values;
  double mean;
};
using Output = std::variant<Bits<unsigned>, Bits<unsigned long long>, Uniforms<float>, Uniforms<double>,
                            Normals<float>, Normals<double>, Poissons>;

/// The state that cuRAND keeps on the device. Making one is cheap: it sets itself up as numbers are asked
/// for.
class Sequence {
 public:
  Sequence() = default;
  Sequence(const Sequence&) = delete;
  Sequence& operator=(const Sequence&) = delete;
  virtual ~Sequence() = default;

  /// `position` is the count that the host had reached at the call. So a graph repeats it with each launch,
  /// whereas the state goes on.
  virtual void fill(const Output& output, unsigned long long position) = 0;
};

std::unique_ptr<Sequence> make_xorwow(const Options& options);
std::unique_ptr<Sequence> make_mrg32k3a(const Options& options);
std::unique_ptr<Sequence> make_philox(const Options& options);
std::unique_ptr<Sequence> make_mtgp32(const Options& options);
std::unique_ptr<Sequence> make_mt19937(const Options& options);
std::unique_ptr<Sequence> make_sobol32(const Options& options);
std::unique_ptr<Sequence> make_sobol64(const Options& options);

/// How a generator that takes one word for each number draws from a Poisson distribution. cuRAND chooses by
/// the mean, and between these two it searches a cumulative table.
struct PoissonMethods {
  double aliases_below;
  double normal_from;
};

/// Two of the generators search a table for means up to and including 8000.
inline constexpr double huge_poisson_mean = 8000 * (1 + 0x1p-52);

template <class NextWord>
void fill_poissons_word_by_word(Poissons output, PoissonMethods methods, NextWord& next_word) {
  if (output.mean >= methods.normal_from) {
    for (unsigned& value : output.values) {
      value = poisson_from_normal(output.mean, inverse_normal(upper_word(next_word())));
    }
  } else if (output.mean < methods.aliases_below) {
    const AliasTable table(output.mean);
    for (unsigned& value : output.values) value = look_up(table.view(), uniform_double(next_word()));
  } else {
    const CumulativeTable table(output.mean);
    for (unsigned& value : output.values) value = table.quantile(uniform_double(next_word()));
  }
}

template <class NextWord>
void fill_word_by_word(const Output& output, PoissonMethods methods, NextWord next_word) {
  std::visit(
      [&]<class Kind>(const Kind& kind) {
        if constexpr (std::is_same_v<Kind, Poissons>) {
          fill_poissons_word_by_word(kind, methods, next_word);
        } else if constexpr (std::is_same_v<Kind, Uniforms<float>>) {
          for (float& value : kind.values) value = uniform_float(next_word());
        } else if constexpr (std::is_same_v<Kind, Uniforms<double>>) {
          for (double& value : kind.values) value = uniform_double(next_word());
        } else if constexpr (std::is_same_v<Kind, Normals<float>>) {
          for (float& value : kind.values) {
            value = static_cast<float>(inverse_normal(upper_word(next_word())));
          }
        } else if constexpr (std::is_same_v<Kind, Normals<double>>) {
          for (double& value : kind.values) value = inverse_normal(next_word());
        } else if constexpr (std::is_same_v<Kind, Bits<decltype(next_word())>>) {
          for (auto& value : kind.values) value = next_word();
        }
      },
      output);
}

}  // namespace polygpu::port::random_numbers
