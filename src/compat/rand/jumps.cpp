// Skipping ahead in XORWOW and MRG32k3a. Kernels call this for each of their threads, so it allocates
// nothing.
#include <array>
#include <bit>
#include <cstdint>
#include <polygpu/port/rand_engines.hpp>

#include "compat/rand/linear_recurrence.hpp"

namespace polygpu::port::random_numbers {
namespace {

constexpr std::size_t xorwow_words = 5, xorwow_bits = 32 * xorwow_words;
using XorwowPolynomial = BinaryPolynomial<xorwow_bits>;

/// The jumps by count * 2^doublings steps, for each value of each byte of the count.
class XorwowJumps {
 public:
  explicit XorwowJumps(int doublings) {
    curandStateXORWOW sample{};
    curand_init(0, 0, 0, &sample);
    modulus_ =
        characteristic_polynomial<xorwow_bits>([&] { return ((curand(&sample) - sample.d) & 1) != 0; });

    XorwowPolynomial unit = 0b10;
    for (int i = 0; i < doublings; ++i) unit = product(unit, unit);
    for (auto& of_byte : jumps_) {
      XorwowPolynomial power = 1;
      for (Coefficients& jump : of_byte) {
        for (std::size_t word = 0; word < xorwow_words; ++word) {
          jump[word] = static_cast<std::uint32_t>((power >> 32 * word & XorwowPolynomial(~0U)).to_ulong());
        }
        power = product(power, unit);
      }
      unit = power;
    }
  }

  void advance(curandStateXORWOW& state, unsigned long long count) const {
    for (std::size_t byte = 0; count != 0; ++byte, count >>= 8) {
      if (count % 256 != 0) apply(jumps_[byte][count % 256], state);
    }
  }

 private:
  using Coefficients = std::array<std::uint32_t, xorwow_words>;

  [[nodiscard]] XorwowPolynomial product(const XorwowPolynomial& a, const XorwowPolynomial& b) const {
    XorwowPolynomial sum;
    for (std::size_t power = xorwow_bits; power-- > 0;) {
      sum <<= 1;
      if (sum[xorwow_bits]) sum ^= modulus_;
      if (b[power]) sum ^= a;
    }
    return sum;
  }

  static void apply(const Coefficients& jump, curandStateXORWOW& state) {
    // The state after i steps is the five words from future[i] on.
    std::array<unsigned, xorwow_bits + xorwow_words> future;
    for (std::size_t i = 0; i < xorwow_words; ++i) future[i] = state.v[i];
    unsigned newest = state.v[xorwow_words - 1];
    for (std::size_t i = 0; i < xorwow_bits; ++i) {
      future[i + xorwow_words] = newest = xorshift_next(future[i], newest);
    }

    std::array<unsigned, xorwow_words> sum{};
    for (std::size_t word = 0; word < xorwow_words; ++word) {
      for (std::uint32_t terms = jump[word]; terms != 0; terms &= terms - 1) {
        const unsigned* const term = future.data() + 32 * word + std::countr_zero(terms);
        sum = {sum[0] ^ term[0], sum[1] ^ term[1], sum[2] ^ term[2], sum[3] ^ term[3], sum[4] ^ term[4]};
      }
    }
    for (std::size_t i = 0; i < xorwow_words; ++i) state.v[i] = sum[i];
  }

  XorwowPolynomial modulus_;
  std::array<std::array<Coefficients, 256>, sizeof(unsigned long long)> jumps_;
};

/// The counter comes round to where it was. Neighbouring threads mostly have one seed, and counts that differ
/// in the lowest byte alone, so the jump by the other bytes is remembered.
void skip_xorwow_subsequences(curandStateXORWOW& state, unsigned long long count) {
  struct Jump {
    unsigned long long count;
    curandStateXORWOW from, to;
  };
  static const XorwowJumps subsequences(xorwow_subsequence_doublings);
  static thread_local constinit Jump latest{};

  const unsigned long long rest = count % 256;
  bool is_known = latest.count == count - rest;
  for (std::size_t i = 0; i < xorwow_words; ++i) is_known = is_known && latest.from.v[i] == state.v[i];
  if (!is_known) {
    latest = {count - rest, state, state};
    subsequences.advance(latest.to, latest.count);
  }
  for (std::size_t i = 0; i < xorwow_words; ++i) state.v[i] = latest.to.v[i];
  subsequences.advance(state, rest);
}

/// One of MRG32k3a's two recurrences, as its matrix to the power of each power of two.
template <unsigned long long modulus>
class MrgJumps {
 public:
  using Vector = std::array<std::uint64_t, 3>;

  /// The multipliers are those of the oldest word first.
  constexpr explicit MrgJumps(Vector multipliers) {
    powers_[0] = {{{0, 0, multipliers[0]}, {1, 0, multipliers[1]}, {0, 1, multipliers[2]}}};
    for (std::size_t i = 1; i < powers_.size(); ++i) {
      const Columns& half = powers_[i - 1];
      powers_[i] = {product(half, half[0]), product(half, half[1]), product(half, half[2])};
    }
  }

  void advance(unsigned (&words)[3], unsigned long long count, int doublings) const {
    Vector state{words[0], words[1], words[2]};
    for (; count != 0; count &= count - 1) {
      state = product(
          powers_[static_cast<std::size_t>(doublings) + static_cast<std::size_t>(std::countr_zero(count))],
          state);
    }
    for (std::size_t i = 0; i < 3; ++i) words[i] = static_cast<unsigned>(state[i]);
  }

 private:
  using Columns = std::array<Vector, 3>;

  static constexpr Vector product(const Columns& matrix, const Vector& vector) {
    // A product leaves room in 64 bits for a remainder to be added.
    const auto row = [&](std::size_t i) {
      std::uint64_t sum = 0;
      for (std::size_t j = 0; j < 3; ++j) sum = (sum + matrix[j][i] * vector[j]) % modulus;
      return sum;
    };
    return {row(0), row(1), row(2)};
  }

  std::array<Columns, mrg_sequence_doublings + 64> powers_{};
};

}  // namespace

curandStateXORWOW jumped(curandStateXORWOW state, unsigned long long count, int doublings) {
  if (doublings == 0) {
    static const XorwowJumps steps(0);
    steps.advance(state, count);
    state.d += xorwow_increment * static_cast<unsigned>(count);
  } else {
    skip_xorwow_subsequences(state, count);
  }
  return state;
}

curandStateMRG32k3a jumped(curandStateMRG32k3a state, unsigned long long count, int doublings) {
  static constexpr MrgJumps<mrg_modulus_1> first({mrg_modulus_1 - 810728, 1403580, 0});
  static constexpr MrgJumps<mrg_modulus_2> second({mrg_modulus_2 - 1370589, 0, 527612});
  first.advance(state.s1, count, doublings);
  second.advance(state.s2, count, doublings);
  return state;
}

}  // namespace polygpu::port::random_numbers
