// Sobol's sequence: its direction vectors, and the host API's order, which is one dimension after another.
#include <algorithm>
#include <array>
#include <bit>
#include <boost/random/detail/sobol_table.hpp>
#include <vector>

#include "compat/rand/sequence.hpp"
#include "compat/rand/status.hpp"

namespace polygpu::port::random_numbers {
namespace {

using JoeAndKuo = boost::random::detail::qrng_tables::sobol;
using Directions = std::array<unsigned long long, 64>;

/// What a dimension needs random bits for.
enum class Purpose : unsigned { initial_numbers, scramble_matrix, scramble_constant };

unsigned long long fixed_random_bits(Purpose purpose, unsigned dimension, unsigned index = 0) {
  const uint4 words = curand_Philox4x32_10({static_cast<unsigned>(purpose), dimension, index, 0}, {0, 0});
  return static_cast<unsigned long long>(words.x) << 32 | words.y;
}

int degree_of(unsigned polynomial) { return static_cast<int>(std::bit_width(polynomial)) - 1; }

/// The primitive polynomials after Joe and Kuo's, in ascending order. They are those modulo which x has the
/// greatest order.
std::vector<unsigned> further_polynomials() {
  std::vector<unsigned> found;
  for (int degree = JoeAndKuo::max_degree + 1; found.size() + JoeAndKuo::max_dimension < most_dimensions;
       ++degree) {
    const unsigned order = (1U << degree) - 1;
    std::vector<unsigned> smaller_orders;
    for (unsigned prime = 3, rest = order; rest > 1; prime += 2) {
      if (rest % prime == 0) smaller_orders.push_back(order / prime);
      while (rest % prime == 0) rest /= prime;
    }
    for (unsigned modulus = order + 2; modulus >> degree == 1; modulus += 2) {
      const auto times_x = [&](unsigned a) { return a << 1 ^ (a >> (degree - 1)) * modulus; };
      const auto is_one = [&](unsigned exponent) {
        unsigned power = 1;
        for (int bit = degree_of(exponent); bit >= 0; --bit) {
          unsigned square = 0;
          for (int term = degree - 1; term >= 0; --term) {
            square = times_x(square) ^ (power >> term & 1) * power;
          }
          power = (exponent >> bit & 1) != 0 ? times_x(square) : square;
        }
        return power == 1;
      };
      // x + 1 divides one with an even number of terms.
      if (std::popcount(modulus) % 2 != 0 && is_one(order) && std::ranges::none_of(smaller_orders, is_one)) {
        found.push_back(modulus);
      }
    }
  }
  return found;
}

unsigned polynomial_of(unsigned dimension) {
  if (dimension < JoeAndKuo::max_dimension) return JoeAndKuo::polynomial(dimension - 1);
  static const std::vector<unsigned> further = further_polynomials();
  return further[dimension - JoeAndKuo::max_dimension];
}

/// Bratley and Fox's recurrence. Where the table ends, any odd initial numbers make a Sobol sequence.
Directions plain_directions(unsigned dimension) {
  const unsigned polynomial = dimension == 0 ? 0 : polynomial_of(dimension);
  const unsigned degree = dimension == 0 ? 64 : static_cast<unsigned>(degree_of(polynomial));
  Directions directions{};
  for (unsigned i = 0; i < degree; ++i) {
    const unsigned long long initial = dimension == 0 ? 1
                                       : dimension < JoeAndKuo::max_dimension
                                           ? JoeAndKuo::minit(dimension - 1, i)
                                           : fixed_random_bits(Purpose::initial_numbers, dimension, i) | 1;
    directions[i] = initial << (63 - i);
  }
  for (unsigned i = degree; i < 64; ++i) {
    directions[i] = directions[i - degree] >> degree;
    for (unsigned back = 1; back <= degree; ++back) {
      directions[i] ^= (polynomial >> (degree - back) & 1) * directions[i - back];
    }
  }
  return directions;
}

/// Matoušek's linear scrambling: each digit is mixed into all those after it, by a random triangular matrix.
Directions scrambled_directions(unsigned dimension) {
  Directions columns{};
  for (unsigned bit = 0; bit < 64; ++bit) {
    columns[bit] = (fixed_random_bits(Purpose::scramble_matrix, dimension, bit) | 1ULL << 63) >> (63 - bit);
  }
  Directions directions = plain_directions(dimension);
  for (unsigned long long& direction : directions) {
    for (auto bits = std::exchange(direction, 0); bits != 0; bits &= bits - 1) {
      direction ^= columns[static_cast<std::size_t>(std::countr_zero(bits))];
    }
  }
  return directions;
}

template <class Word>
Word upper_part(unsigned long long bits) {
  return static_cast<Word>(bits >> (64 - 8 * sizeof(Word)));
}

template <class Word>
SobolState<Word> start_of_dimension(unsigned dimension, bool is_scrambled) {
  const Directions directions = is_scrambled ? scrambled_directions(dimension) : plain_directions(dimension);
  const Word constant =
      is_scrambled ? upper_part<Word>(fixed_random_bits(Purpose::scramble_constant, dimension)) : 0;
  SobolState<Word> state{0, constant, constant, {}};
  for (std::size_t i = 0; i < 8 * sizeof(Word); ++i) {
    state.direction_vectors[i] = upper_part<Word>(directions[i]);
  }
  return state;
}

template <class Word>
class Sobol final : public Sequence {
 public:
  Sobol(unsigned dimensions, bool is_scrambled) : dimensions_(dimensions), is_scrambled_(is_scrambled) {}

  void fill(const Output& output, unsigned long long position) override {
    while (states_.size() < dimensions_) {
      states_.push_back(start_of_dimension<Word>(static_cast<unsigned>(states_.size()), is_scrambled_));
    }
    const std::size_t points =
        std::visit([](const auto& kind) { return kind.values.size(); }, output) / dimensions_;
    for (SobolState<Word>& state : states_) sobol_move_to(&state, static_cast<Word>(position));
    const auto methods = sizeof(Word) == 4
                             ? PoissonMethods{.aliases_below = 10, .normal_from = huge_poisson_mean}
                             : PoissonMethods{.aliases_below = 0, .normal_from = large_poisson_mean};
    fill_word_by_word(output, methods,
                      [&, given = std::size_t{0}]() mutable { return curand(&states_[given++ / points]); });
  }

 private:
  unsigned dimensions_;
  bool is_scrambled_;
  std::vector<SobolState<Word>> states_;
};

/// The tables that a program is lent. They are never freed, since it may still copy from them as it exits.
template <class Word, bool is_scrambled>
auto* all_directions() {
  static auto* const table = [] {
    auto* const rows = new Word[most_dimensions][8 * sizeof(Word)];
    for (unsigned i = 0; i < most_dimensions; ++i) {
      std::ranges::copy(start_of_dimension<Word>(i, is_scrambled).direction_vectors, rows[i]);
    }
    return rows;
  }();
  return table;
}

template <class Word>
curandStatus lend_directions(const char* routine, Word (**vectors)[8 * sizeof(Word)], bool is_plain,
                             bool is_scrambled) {
  if (!is_plain && !is_scrambled) return CURAND_STATUS_OUT_OF_RANGE;
  if (vectors == nullptr) return refuse_null(routine);
  return without_exceptions([&] {
    *vectors = is_scrambled ? all_directions<Word, true>() : all_directions<Word, false>();
    return CURAND_STATUS_SUCCESS;
  });
}

template <class Word>
curandStatus lend_constants(const char* routine, Word** constants) {
  if (constants == nullptr) return refuse_null(routine);
  static std::array<Word, most_dimensions> table;
  static Word* const filled = [] {
    for (unsigned i = 0; i < most_dimensions; ++i) {
      table[i] = upper_part<Word>(fixed_random_bits(Purpose::scramble_constant, i));
    }
    return table.data();
  }();
  *constants = filled;
  return CURAND_STATUS_SUCCESS;
}

}  // namespace

std::unique_ptr<Sequence> make_sobol32(const Options& options) {
  return std::make_unique<Sobol<unsigned>>(options.dimensions,
                                           options.type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL32);
}

std::unique_ptr<Sequence> make_sobol64(const Options& options) {
  return std::make_unique<Sobol<unsigned long long>>(options.dimensions,
                                                     options.type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64);
}

}  // namespace polygpu::port::random_numbers

namespace polygpu::port::rand {

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t** vectors,
                                           curandDirectionVectorSet_t set) {
  return random_numbers::lend_directions<unsigned>(__func__, vectors,
                                                   set == CURAND_DIRECTION_VECTORS_32_JOEKUO6,
                                                   set == CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6);
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t** vectors,
                                           curandDirectionVectorSet_t set) {
  return random_numbers::lend_directions<unsigned long long>(
      __func__, vectors, set == CURAND_DIRECTION_VECTORS_64_JOEKUO6,
      set == CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6);
}

curandStatus_t curandGetScrambleConstants32(unsigned** constants) {
  return random_numbers::lend_constants(__func__, constants);
}

curandStatus_t curandGetScrambleConstants64(unsigned long long** constants) {
  return random_numbers::lend_constants(__func__, constants);
}

}  // namespace polygpu::port::rand
