// The kernels with which a device is tested. They write and check data in its own memory or in pinned memory.
#pragma once

#include <polygpu/stream.hpp>

#include <cstddef>
#include <cstdint>

namespace polygpu::detail {

struct TestPattern {
  enum class Kind : std::uint8_t {
    hashed,       ///< Depends on the index, so data in the wrong place shows. Two seeds differ in every word.
    constant,     ///< The seed itself.
    walking_bit,  ///< One bit, which moves on from word to word.
  };

  Kind kind = Kind::hashed;
  std::uint32_t seed = 0;
  bool is_inverted = false;
};

/// A tally on the device, which starts as zeros. The types are those that atomics take.
struct Mismatches {
  unsigned long long words = 0;
  unsigned long long last_index = 0;
  unsigned long long bits = 0;  ///< Those that were wrong in any word.
};

void write_pattern(const Stream& stream, std::uint32_t* words, std::size_t count, TestPattern pattern);
void check_pattern(const Stream& stream, const std::uint32_t* words, std::size_t count, TestPattern pattern,
                   Mismatches* tally);
/// The two zeros are equal. All bits of a float that differs count as wrong.
void compare_floats(const Stream& stream, const float* values, const float* expected, std::size_t count,
                    Mismatches* tally);

inline constexpr int counting_chains = 8;
/// Has each thread count to `steps` in each of its independent chains, by float32 multiply-adds. Each result
/// is the sum of the chains, which start at 0, 1, 2 and so on. It must stay below 2^24, to be exact.
void count_by_multiply_adds(const Stream& stream, float* results, std::size_t threads, int steps);

}  // namespace polygpu::detail
