#include <polygpu/detail/test_kernels.hpp>
#include <polygpu/kernel/parallel_for.hpp>

namespace polygpu::detail {
namespace {

/// Every kind of pattern is one formula with no branch, which is quicker on a simulated device.
struct PatternWords {
  explicit PatternWords(TestPattern pattern) : inverted_bits(pattern.is_inverted ? UINT32_MAX : 0) {
    // Both are odd, so no two indices or seeds give the same term. The first is 2^32 over the golden ratio.
    constexpr std::uint32_t index_hash = 0x9e3779b1U;
    constexpr std::uint32_t seed_hash = 0x85ebca6bU;
    using enum TestPattern::Kind;
    if (pattern.kind == hashed) index_multiplier = index_hash;
    if (pattern.kind == walking_bit) walker = 1;
    if (pattern.kind != walking_bit) offset = pattern.seed * (pattern.kind == hashed ? seed_hash : 1);
    first_step = pattern.seed;
  }

  POLYGPU_DEVICE std::uint32_t operator()(std::size_t index) const {
    const auto place = static_cast<std::uint32_t>(index);
    return ((place + 1) * index_multiplier + offset + (walker << ((place + first_step) % 32))) ^
           inverted_bits;
  }

  std::uint32_t index_multiplier = 0, offset = 0, walker = 0, first_step = 0;
  std::uint32_t inverted_bits;
};

POLYGPU_DEVICE void tally_mismatch(Mismatches* tally, std::size_t index, std::uint32_t wrong_bits) {
  if (wrong_bits == 0) return;
  atomicAdd(&tally->words, 1ULL);
  atomicMax(&tally->last_index, static_cast<unsigned long long>(index));
  atomicOr(&tally->bits, static_cast<unsigned long long>(wrong_bits));
}

// A thread takes many words, since starting one costs a simulated device far more than a word does. Threads
// that run together take neighbouring words, as a GPU's memory wants.
constexpr std::size_t threads_of_a_tile = 32;
constexpr std::size_t words_of_a_tile = 32 * threads_of_a_tile;

template <class Visit>
struct VisitWords {
  Visit visit;
  std::size_t count;

  POLYGPU_DEVICE void operator()(std::size_t thread) const {
    const std::size_t tile = thread / threads_of_a_tile * words_of_a_tile;
    const std::size_t end = count - tile < words_of_a_tile ? count : tile + words_of_a_tile;
    for (std::size_t index = tile + thread % threads_of_a_tile; index < end; index += threads_of_a_tile)
      visit(index);
  }
};

template <class Visit>
void for_each_word(const Stream& stream, std::size_t count, Visit visit) {
  parallel_for({stream, {}}, divide_up(count, words_of_a_tile) * threads_of_a_tile,
               VisitWords<Visit>{visit, count});
}

struct WritePattern {
  std::uint32_t* words;
  PatternWords pattern;

  POLYGPU_DEVICE void operator()(std::size_t index) const { words[index] = pattern(index); }
};

struct CheckPattern {
  const std::uint32_t* words;
  PatternWords pattern;
  Mismatches* tally;

  POLYGPU_DEVICE void operator()(std::size_t index) const {
    tally_mismatch(tally, index, words[index] ^ pattern(index));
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
  for_each_word(stream, count, WritePattern{words, PatternWords(pattern)});
}

void check_pattern(const Stream& stream, const std::uint32_t* words, std::size_t count, TestPattern pattern,
                   Mismatches* tally) {
  for_each_word(stream, count, CheckPattern{words, PatternWords(pattern), tally});
}

void compare_floats(const Stream& stream, const float* values, const float* expected, std::size_t count,
                    Mismatches* tally) {
  for_each_word(stream, count, CompareFloats{values, expected, tally});
}

void count_by_multiply_adds(const Stream& stream, float* results, std::size_t threads, int steps) {
  parallel_for({stream, {}}, threads, CountByMultiplyAdds{results, steps, 1});
}

}  // namespace polygpu::detail
