// XORWOW, MRG32k3a and Philox for the host API. cuRAND's kernels have a fixed number of threads, each with a
// subsequence of its own, and the threads take turns along the output.
#include <array>
#include <vector>

#include "compat/rand/sequence.hpp"

namespace polygpu::port::random_numbers {
namespace {

/// The threads' states, each of which is set up when its first turn comes.
template <class State, unsigned words_in_turn>
class ThreadStates {
 public:
  ThreadStates(const Options& options, unsigned threads)
      : options_(options), threads_(threads), first_turn_(options.offset / words_in_turn) {}

  State& of_turn(unsigned long long turn) {
    const std::size_t index = (turn - first_turn_) % threads_;
    while (states_.size() <= index) states_.push_back(starting_at(first_turn_ + states_.size()));
    return states_[index];
  }

 private:
  [[nodiscard]] State starting_at(unsigned long long turn) const {
    const unsigned long long thread = turn % threads_, words_before = turn / threads_ * words_in_turn;
    State state;
    if (options_.ordering == CURAND_ORDERING_PSEUDO_SEEDED) {
      constexpr unsigned long long seeds_apart = 3133713;
      curand_init(options_.seed + thread * seeds_apart, 0, words_before, &state);
    } else {
      curand_init(options_.seed, thread, words_before, &state);
    }
    return state;
  }

  Options options_;
  unsigned threads_;
  unsigned long long first_turn_;
  std::vector<State> states_;
};

/// A turn is one number, or a pair of normal ones.
template <class State>
class OneInTurn final : public Sequence {
 public:
  OneInTurn(const Options& options, unsigned threads) : states_(options, threads) {}

  void fill(const Output& output, unsigned long long position) override {
    std::visit([&](const auto& kind) { fill_with(kind, position); }, output);
  }

 private:
  template <class Word>
  void fill_with(Bits<Word> output, unsigned long long turn) {
    for (Word& value : output.values) value = curand(&states_.of_turn(turn++));
  }

  void fill_with(Uniforms<float> output, unsigned long long turn) {
    for (float& value : output.values) value = curand_uniform(&states_.of_turn(turn++));
  }

  void fill_with(Uniforms<double> output, unsigned long long turn) {
    for (double& value : output.values) value = curand_uniform_double(&states_.of_turn(turn++));
  }

  template <class Real>
  void fill_with(Normals<Real> output, unsigned long long turn) {
    for (std::size_t i = 0; i < output.values.size(); i += 2) {
      const auto pair = normal_pair<Real>(&states_.of_turn(turn++));
      output.values[i] = pair.x;
      output.values[i + 1] = pair.y;
    }
  }

  void fill_with(Poissons output, unsigned long long turn) {
    const AliasTable aliases(output.mean);
    curandDiscreteDistribution_st table = aliases.view();
    for (unsigned& value : output.values) {
      State* const state = &states_.of_turn(turn++);
      value = table.cell_count == 0 ? poisson_from_normal(table.mean, curand_normal(state))
                                    : curand_discrete(state, &table);
    }
  }

  ThreadStates<State, 1> states_;
};

/// A turn is four numbers. One that a call leaves unfinished is made again by the next call, which skips as
/// many numbers as have been given out.
class FourInTurn final : public Sequence {
 public:
  explicit FourInTurn(const Options& options) : states_(options, 65536) {}

  void fill(const Output& output, unsigned long long position) override {
    std::visit([&](const auto& kind) { fill_with(kind, position); }, output);
  }

 private:
  using State = curandStatePhilox4_32_10;

  template <class Word>
  void fill_with(Bits<Word> output, unsigned long long position) {
    deal(output.values, position, curand4);
  }
  void fill_with(Uniforms<float> output, unsigned long long position) {
    deal(output.values, position, curand_uniform4);
  }
  void fill_with(Uniforms<double> output, unsigned long long position) {
    deal(output.values, position, curand_uniform4_double);
  }
  void fill_with(Normals<float> output, unsigned long long position) {
    deal(output.values, position, curand_normal4);
  }
  void fill_with(Normals<double> output, unsigned long long position) {
    deal(output.values, position, curand_normal4_double);
  }

  void fill_with(Poissons output, unsigned long long position) {
    const AliasTable aliases(output.mean);
    curandDiscreteDistribution_st table = aliases.view();
    deal(output.values, position, [&](State* state) -> uint4 {
      if (table.cell_count != 0) return curand_discrete4(state, &table);
      const auto [x, y, z, w] = curand_normal4(state);
      const auto count = [&](float normal) { return poisson_from_normal(table.mean, normal); };
      return {count(x), count(y), count(z), count(w)};
    });
  }

  template <class T, class DrawFour>
  void deal(std::span<T> values, unsigned long long position, DrawFour draw_four) {
    std::size_t place = position % 4;
    for (unsigned long long turn = position / 4, done = 0; done < values.size(); ++turn, place = 0) {
      State& kept = states_.of_turn(turn);
      State advanced = kept;
      const auto [x, y, z, w] = draw_four(&advanced);
      const std::array four{x, y, z, w};
      while (place < 4 && done < values.size()) values[done++] = four[place++];
      if (place == 4) kept = advanced;
    }
  }

  ThreadStates<State, 4> states_;
};

}  // namespace

std::unique_ptr<Sequence> make_xorwow(const Options& options) {
  return std::make_unique<OneInTurn<curandStateXORWOW>>(options, 4096);
}

std::unique_ptr<Sequence> make_mrg32k3a(const Options& options) {
  const unsigned threads = options.ordering == CURAND_ORDERING_PSEUDO_LEGACY ? 4096 : 81920;
  return std::make_unique<OneInTurn<curandStateMRG32k3a>>(options, threads);
}

std::unique_ptr<Sequence> make_philox(const Options& options) {
  return std::make_unique<FourInTurn>(options);
}

}  // namespace polygpu::port::random_numbers
