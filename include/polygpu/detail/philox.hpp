// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
#pragma once

#include <polygpu/annotations.hpp>

#include <cstdint>

namespace polygpu::detail {

/// Encrypts a counter, in place, with a key of two words.
POLYGPU_HOST_DEVICE inline void philox(std::uint32_t (&words)[4], std::uint32_t low_key,
                                       std::uint32_t high_key) noexcept {
  constexpr std::uint32_t rounds = 10;
  for (std::uint32_t round = 0; round < rounds; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53U} * words[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57U} * words[2];
    words[0] = static_cast<std::uint32_t>(second >> 32) ^ words[1] ^ (low_key + round * 0x9E3779B9U);
    words[1] = static_cast<std::uint32_t>(second);
    words[2] = static_cast<std::uint32_t>(first >> 32) ^ words[3] ^ (high_key + round * 0xBB67AE85U);
    words[3] = static_cast<std::uint32_t>(first);
  }
}

}  // namespace polygpu::detail
