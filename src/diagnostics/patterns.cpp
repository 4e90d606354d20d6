#include "diagnostics/patterns.hpp"

#include <polygpu/kernel/parallel_for.hpp>

namespace polygpu::detail {
namespace {

POLYGPU_DEVICE std::uint32_t word_at(std::size_t index, std::uint32_t seed) {
  return static_cast<std::uint32_t>((index + 1) * 0x9e3779b97f4a7c15U >> 32) + seed * 0x85ebca6bU;
}

struct Write {
  std::uint32_t* words;
  std::uint32_t seed;

  POLYGPU_DEVICE void operator()(std::size_t index) const { words[index] = word_at(index, seed); }
};

struct Check {
  const std::uint32_t* words;
  std::uint32_t seed;
  int* differs;

  POLYGPU_DEVICE void operator()(std::size_t index) const {
    if (words[index] != word_at(index, seed)) atomicExch(differs, 1);
  }
};

}  // namespace

void write_pattern(const Stream& stream, std::uint32_t* words, std::size_t count, std::uint32_t seed) {
  parallel_for({stream, {}}, count, Write{words, seed});
}

void check_pattern(const Stream& stream, const std::uint32_t* words, std::size_t count, std::uint32_t seed,
                   int* differs) {
  parallel_for({stream, {}}, count, Check{words, seed, differs});
}

}  // namespace polygpu::detail
