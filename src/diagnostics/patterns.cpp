#include "diagnostics/patterns.hpp"

#include <polygpu/kernel/parallel_for.hpp>

namespace polygpu::detail {
namespace {

/// A multiplicative hash of the index, so that data in the wrong place shows, plus a term for the seed.
POLYGPU_DEVICE std::uint32_t pattern_word(std::size_t index, std::uint32_t seed) {
  constexpr std::uint64_t index_multiplier = 0x9e3779b97f4a7c15U;  // 2^64 divided by the golden ratio
  constexpr std::uint32_t seed_multiplier = 0x85ebca6bU;           // Odd, so no two seeds give the same term.
  return static_cast<std::uint32_t>((index + 1) * index_multiplier >> 32) + seed * seed_multiplier;
}

struct WritePattern {
  std::uint32_t* words;
  std::uint32_t seed;

  POLYGPU_DEVICE void operator()(std::size_t index) const { words[index] = pattern_word(index, seed); }
};

struct CheckPattern {
  const std::uint32_t* words;
  std::uint32_t seed;
  int* differs;

  POLYGPU_DEVICE void operator()(std::size_t index) const {
    if (words[index] != pattern_word(index, seed)) atomicExch(differs, 1);
  }
};

}  // namespace

void write_pattern(const Stream& stream, std::uint32_t* words, std::size_t count, std::uint32_t seed) {
  parallel_for({stream, {}}, count, WritePattern{words, seed});
}

void check_pattern(const Stream& stream, const std::uint32_t* words, std::size_t count, std::uint32_t seed,
                   int* differs) {
  parallel_for({stream, {}}, count, CheckPattern{words, seed, differs});
}

}  // namespace polygpu::detail
