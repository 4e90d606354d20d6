#include "samples.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <random>

namespace intrinsics {
namespace {

using Bits = std::uint64_t;
using Random = std::mt19937_64;  // whose numbers the standard fixes

constexpr std::size_t edge_count = 64;
static_assert(sample_count == 2 * edge_count * edge_count);

constexpr Bits bit(Bits place) { return Bits{1} << place; }

/// The values that arguments of one type take.
struct Values {
  std::vector<Bits> edges;
  std::function<Bits(Random&)> any;
  /// One that equals the given value in part, or nearly cancels it.
  std::function<Bits(Random&, Bits)> related;
};

Values integers() {
  std::vector<Bits> edges{0, 5, 0x7f80'ff01, 0x8000'7fff, 0x8080'8080, 0x7f7f'7f7f, 0x8000'8000, 65520};
  for (const Bits place : {1, 5, 7, 15, 24, 31, 32, 63})
    edges.insert(edges.end(), {bit(place) - 1, bit(place), bit(place) + 1});
  for (std::size_t i = 0; i < edge_count / 2; ++i) edges.push_back(~edges[i]);
  const auto any = [](Random& random) {
    const Bits bits = random();
    switch (random() % 4) {
      case 0: return bits;
      case 1: return static_cast<Bits>(static_cast<std::int64_t>(bits) >> random() % 64);
      case 2: return bits >> random() % 64 & ~Bits{0xff};
      default: {
        // Halfway between two numbers of fewer bits, or just beyond.
        const Bits leading = bits >> (40 + random() % 16) | 1;
        const Bits tie = leading << random() % 40;
        return tie + random() % 2;
      }
    }
  };
  return {edges, any, [](Random& random, Bits x) { return x ^ bit(random() % 32); }};
}

Values reals(Format format) {
  const auto fraction_bits = static_cast<Bits>(format.fraction_bits);
  const auto exponent_bits = static_cast<Bits>(format.exponent_bits);
  const Bits sign = bit(exponent_bits + fraction_bits);
  const Bits least_normal = bit(fraction_bits);
  const Bits infinity = sign - least_normal;
  const auto bias = static_cast<int>(bit(exponent_bits - 1) - 1);
  /// Cuts off the fraction, and keeps the exponent in range.
  const auto make = [=](int exponent, Bits fraction_of_double) {
    return static_cast<Bits>(std::clamp(exponent + bias, 0, 2 * bias)) << fraction_bits |
           (fraction_of_double & (bit(52) - 1)) >> (52 - fraction_bits);
  };
  const auto near = [=](double value) {
    const auto bits = std::bit_cast<Bits>(value);
    return make(static_cast<int>(bits >> 52) - 1023, bits);
  };

  // Those that matter to the mathematical functions come first, since a record keeps only the first results.
  const Bits magnitudes[edge_count / 2] = {0,
                                           infinity,
                                           infinity + least_normal / 2,
                                           near(1),
                                           1,
                                           infinity - 1,
                                           least_normal,
                                           near(0.5),
                                           near(2),
                                           near(1.5),
                                           near(1) - 1,
                                           near(3.141592653589793),
                                           near(100),
                                           near(0.001),
                                           near(2.5),
                                           near(10),
                                           least_normal - 1,
                                           near(1) + 1,
                                           infinity + least_normal / 4 + 1,
                                           near(127.5),
                                           near(256),
                                           near(32768),
                                           near(65504),
                                           near(65520),
                                           near(65536),
                                           near(0x1p31),
                                           near(0x1p31) - 1,
                                           near(0x1p32),
                                           near(0x1p63),
                                           near(0x1p64),
                                           near(0x1p-25),
                                           near(0x1p127)};
  std::vector<Bits> edges;
  for (const Bits magnitude : magnitudes) edges.insert(edges.end(), {magnitude, magnitude | sign});

  const auto any = [=](Random& random) {
    const Bits bits = random();
    const Bits kind = random() % 4;
    if (kind == 0) return bits & (sign | (sign - 1));
    const Bits own_sign = random() % 3 == 0 ? sign : 0;
    if (kind != 1) return own_sign | make(static_cast<int>(random() % 10) - 5, bits);
    // With few bits, it makes ties.
    const Bits fraction = bits << (52 - random() % 27);
    return own_sign | make(static_cast<int>(random() % 64) - 28, fraction);
  };
  return {edges, any, [=](Random& random, Bits x) { return x ^ sign ^ random() % 4; }};
}

Arguments draw(const Values& values, std::size_t index, Random& random) {
  if (index % 2 == 0) {
    const std::size_t pair = index / 2;
    return {values.edges[pair % edge_count], values.edges[(pair / edge_count + 11 * pair) % edge_count],
            values.edges[random() % edge_count]};
  }
  const Bits x = values.any(random);
  const Bits y = random() % 8 == 0 ? values.related(random, x) : values.any(random);
  return {x, y, values.any(random)};
}

}  // namespace

std::vector<Sample> make_samples() {
  const Values words = integers(), halves = reals(half_format), bfloat16s = reals(bfloat16_format),
               floats = reals(float_format), doubles = reals(double_format);
  Random random(1);
  std::vector<Sample> samples;
  for (std::size_t i = 0; i < sample_count; ++i) {
    samples.push_back({draw(words, i, random), draw(halves, i, random), draw(bfloat16s, i, random),
                       draw(floats, i, random), draw(doubles, i, random)});
  }
  return samples;
}

}  // namespace intrinsics
