#pragma once

#include <polygpu/annotations.hpp>

#include <cstdint>

/// A counter-based generator: the number at any place of a seed's sequence, so that it does not matter which
/// device asks for it. The first constant, which is odd, sets the seeds' sequences apart. The other constants
/// and the shifts are SplitMix64's.
POLYGPU_HOST_DEVICE inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t counter) {
  std::uint64_t bits = seed * 0xd1342543de82ef95U + (counter + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

/// Above 0 and below 1: the top 52 bits choose one of 2^52 equal intervals, and this is its middle.
POLYGPU_HOST_DEVICE inline double random_uniform(std::uint64_t seed, std::uint64_t counter) {
  return (static_cast<double>(random_bits(seed, counter) >> 12) + 0.5) * 0x1p-52;
}
