// Matsumoto and Nishimura's Mersenne Twister (1998). cuRAND runs 8192 of them, 2^2048 steps apart, and each
// gives eight numbers in its turn.
#include <algorithm>
#include <array>
#include <vector>

#include "compat/rand/linear_recurrence.hpp"
#include "compat/rand/sequence.hpp"

namespace polygpu::port::random_numbers {
namespace {

constexpr std::size_t twister_words = 624, twister_bits = 19937;
using TwisterState = std::array<unsigned, twister_words>;  ///< The oldest word is first.
using TwisterPolynomial = BinaryPolynomial<twister_bits>;

/// Writes `count` words after the state that starts at `words`.
void extend_twister(unsigned* words, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const unsigned joined = (words[i] & 0x80000000) | (words[i + 1] & 0x7fffffff);
    words[i + twister_words] = words[i + 397] ^ joined >> 1 ^ (joined & 1) * 0x9908b0df;
  }
}

/// By at most twister_words steps.
void advance_twister(TwisterState& state, std::size_t steps) {
  std::array<unsigned, 2 * twister_words> words;
  std::ranges::copy(state, words.begin());
  extend_twister(words.data(), steps);
  std::copy_n(words.data() + steps, twister_words, state.begin());
}

unsigned tempered(unsigned word) {
  word ^= word >> 11;
  word ^= word << 7 & 0x9d2c5680;
  word ^= word << 15 & 0xefc60000;
  return word ^ word >> 18;
}

TwisterState seeded_twister(unsigned seed) {
  TwisterState state{seed};
  for (unsigned i = 1; i < twister_words; ++i) {
    state[i] = 1812433253 * (state[i - 1] ^ state[i - 1] >> 30) + i;
  }
  return state;
}

/// The powers of x in the characteristic polynomial, but for the highest. There are only 134.
std::vector<std::size_t> lower_powers_of_modulus() {
  TwisterState sample = seeded_twister(1);
  const TwisterPolynomial modulus = characteristic_polynomial<twister_bits>([&] {
    advance_twister(sample, 1);
    return (sample.back() & 1) != 0;
  });
  std::vector<std::size_t> powers;
  for (std::size_t power = 0; power < twister_bits; ++power) {
    if (modulus[power]) powers.push_back(power);
  }
  return powers;
}

/// x^(2^2048) modulo that polynomial, with a byte for each coefficient.
std::vector<std::uint8_t> jump_between_twisters() {
  const std::vector<std::size_t> lower_powers = lower_powers_of_modulus();
  constexpr std::size_t chunk = 512;  // The gap below the modulus' highest power is wider.
  constexpr std::size_t chunks = twister_bits / chunk + 1;
  std::vector<std::uint8_t> jump(twister_bits), square(twister_bits + chunks * chunk);
  jump[1] = 1;
  for (int doubling = 0; doubling < 2048; ++doubling) {
    std::ranges::fill(square, 0);
    for (std::size_t power = 0; power < twister_bits; ++power) square[2 * power] = jump[power];
    for (std::size_t above = chunks * chunk; above != 0;) {
      above -= chunk;
      std::array<std::uint8_t, chunk> excess;
      std::copy_n(&square[twister_bits + above], chunk, excess.begin());
      for (const std::size_t power : lower_powers) {
        std::uint8_t* const target = &square[above + power];
        for (std::size_t i = 0; i < chunk; ++i) target[i] ^= excess[i];
      }
    }
    std::copy_n(square.begin(), twister_bits, jump.begin());
  }
  return jump;
}

/// Horner's rule, on several coefficients at a time.
TwisterState next_twister(const TwisterState& start) {
  static const std::vector<std::uint8_t> jump = jump_between_twisters();
  constexpr std::size_t window = 8;
  const auto add = [](unsigned* __restrict sum, const unsigned* __restrict term) {
    for (std::size_t i = 0; i < twister_words; ++i) sum[i] ^= term[i];
  };

  // What each polynomial of a degree below `window` makes of the state.
  std::vector<TwisterState> terms(1);
  terms.reserve(1 << window);
  for (TwisterState stepped = start; terms.size() < 1 << window; advance_twister(stepped, 1)) {
    for (std::size_t i = 0, known = terms.size(); i < known; ++i) {
      add(terms.emplace_back(terms[i]).data(), stepped.data());
    }
  }

  constexpr std::size_t windows = twister_bits / window + 1;
  std::vector<unsigned> words(twister_words + windows * window);
  unsigned* sum = words.data();
  for (std::size_t lowest = windows * window; lowest != 0;) {
    lowest -= window;
    std::size_t term = 0;
    for (std::size_t bit = 0; bit < window && lowest + bit < twister_bits; ++bit) {
      term |= std::size_t{jump[lowest + bit]} << bit;
    }
    extend_twister(sum, window);
    sum += window;
    add(sum, terms[term].data());
  }
  TwisterState next;
  std::copy_n(sum, twister_words, next.begin());
  return next;
}

class Mt19937 final : public Sequence {
 public:
  explicit Mt19937(const Options& options)
      : latest_start_(seeded_twister(static_cast<unsigned>(options.seed))) {}

  void fill(const Output& output, unsigned long long) override {
    // Its uniform numbers are rounded differently from the others'.
    if (const auto* floats = std::get_if<Uniforms<float>>(&output)) {
      for (float& value : floats->values) value = static_cast<float>(midpoint(next_word()));
      return;
    }
    if (const auto* doubles = std::get_if<Uniforms<double>>(&output)) {
      for (double& value : doubles->values) value = midpoint(next_word());
      return;
    }
    fill_word_by_word(output, {.aliases_below = large_poisson_mean, .normal_from = large_poisson_mean},
                      [this] { return next_word(); });
  }

 private:
  static constexpr std::size_t twisters = 8192, lanes = 8, turns = twister_words / lanes;

  /// Which word of a state a lane gives in a turn. Eight scattered words come first. The others are dealt
  /// to the lanes in runs of seven.
  static std::size_t index_of_word(std::size_t turn, std::size_t lane) {
    constexpr std::array<std::size_t, lanes> scattered{0, 113, 170, 283, 340, 397, 510, 567};
    constexpr std::size_t run = 7;
    if (turn == 0) return scattered[lane];
    std::size_t index = ((turn - 1) / run * lanes + lane) * run + (turn - 1) % run;
    for (const std::size_t taken : scattered) index += index >= taken ? 1 : 0;
    return index;
  }

  unsigned next_word() {
    const std::size_t lane = words_given_ % lanes, twister = words_given_ / lanes % twisters;
    const std::size_t turn = words_given_ / (lanes * twisters) % turns;
    ++words_given_;
    if (twister == states_.size()) {
      if (twister != 0) latest_start_ = next_twister(latest_start_);
      states_.push_back(latest_start_);
    }
    if (turn == 0 && lane == 0) advance_twister(states_[twister], twister_words);
    return tempered(states_[twister][index_of_word(turn, lane)]);
  }

  TwisterState latest_start_;
  std::vector<TwisterState> states_;
  unsigned long long words_given_ = 0;
};

}  // namespace

std::unique_ptr<Sequence> make_mt19937(const Options& options) { return std::make_unique<Mt19937>(options); }

}  // namespace polygpu::port::random_numbers
