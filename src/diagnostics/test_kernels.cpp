#include <polygpu/detail/test_kernels.hpp>
#include <polygpu/kernel/parallel_for.hpp>

namespace polygpu::detail {
namespace {

POLYGPU_DEVICE std::uint32_t pattern_word(TestPattern pattern, std::size_t index) {
  constexpr std::uint64_t index_multiplier = 0x9e3779b97f4a7c15U;  // 2^64 divided by the golden ratio
  constexpr std::uint32_t seed_multiplier = 0x85ebca6bU;           // Odd, so no two seeds give the same term.
  std::uint32_t word = pattern.seed;
  if (pattern.kind == TestPattern::Kind::hashed)
    word = static_cast<std::uint32_t>((index + 1) * index_multiplier >> 32) + pattern.seed * seed_multiplier;
  if (pattern.kind == TestPattern::Kind::walking_bit) word = 1U << ((index + pattern.seed) % 32);
  return pattern.is_inverted ? ~word : word;
}

POLYGPU_DEVICE void tally_mismatch(Mismatches* tally, std::size_t index, std::uint32_t wrong_bits) {
  if (wrong_bits == 0) return;
  atomicAdd(&tally->words, 1ULL);
  atomicMax(&tally->last_index, static_cast<unsigned long long>(index));
  atomicOr(&tally->bits, static_cast<unsigned long long>(wrong_bits));
}

struct WritePattern {
  std::uint32_t* words;
  TestPattern pattern;

  POLYGPU_DEVICE void operator()(std::size_t index) const { words[index] = pattern_word(pattern, index); }
};

struct CheckPattern {
  const std::uint32_t* words;
  TestPattern pattern;
  Mismatches* tally;

  POLYGPU_DEVICE void operator()(std::size_t index) const {
    tally_mismatch(tally, index, words[index] ^ pattern_word(pattern, index));
  }
};

struct CompareFloats {
  const float* values;
  const float* expected;
  Mismatches* tally;

  POLYGPU_DEVICE void operator()(std::size_t index) const {
    if (values[index] != expected[index]) tally_mismatch(tally, index, UINT32_MAX);
  }
};

struct CountByMultiplyAdds {
  float* results;
  int steps;
  float one;  ///< The compiler does not know it, and so has to multiply.

  POLYGPU_DEVICE void operator()(std::size_t index) const {
    float counts[counting_chains];
    for (int chain = 0; chain < counting_chains; ++chain) counts[chain] = static_cast<float>(chain);
    for (int step = 0; step < steps; ++step) {
      POLYGPU_UNROLL
      for (float& count : counts) count = count * one + 1;
    }
    float total = 0;
    for (const float count : counts) total += count;
    results[index] = total;
  }
};

}  // namespace

void write_pattern(const Stream& stream, std::uint32_t* words, std::size_t count, TestPattern pattern) {
  parallel_for({stream, {}}, count, WritePattern{words, pattern});
}

void check_pattern(const Stream& stream, const std::uint32_t* words, std::size_t count, TestPattern pattern,
                   Mismatches* tally) {
  parallel_for({stream, {}}, count, CheckPattern{words, pattern, tally});
}

void compare_floats(const Stream& stream, const float* values, const float* expected, std::size_t count,
                    Mismatches* tally) {
  parallel_for({stream, {}}, count, CompareFloats{values, expected, tally});
}

void count_by_multiply_adds(const Stream& stream, float* results, std::size_t threads, int steps) {
  parallel_for({stream, {}}, threads, CountByMultiplyAdds{results, steps, 1});
}

}  // namespace polygpu::detail
