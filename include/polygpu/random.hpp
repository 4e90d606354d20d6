#pragma once

#include <polygpu/annotations.hpp>
#include <polygpu/detail/philox.hpp>

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace polygpu {

/// Random numbers for kernels and for the host, by the counter-based generator Philox4x32-10. Each seed,
/// index and round has a sequence of its own, which costs nothing to start. So give each element or particle
/// its index in the whole problem, and each time step its round: the numbers then do not depend on how the
/// work is divided. A sequence repeats after 2^34 words of 32 bits.
class Random {
 public:
  POLYGPU_HOST_DEVICE Random(std::uint64_t seed, std::uint64_t index, std::uint32_t round = 0) noexcept
      : seed_(seed), index_(index), round_(round) {}

  /// The next 32 bits. They are the same on every backend.
  POLYGPU_HOST_DEVICE std::uint32_t bits() noexcept {
    if (words_left_ == 0) refill();
    const std::uint32_t word = words_[0];
    for (int i = 1; i < words_per_block; ++i) words_[i - 1] = words_[i];
    --words_left_;
    return word;
  }

  /// The next 64 bits.
  POLYGPU_HOST_DEVICE std::uint64_t bits64() noexcept {
    const std::uint64_t low = bits();
    return std::uint64_t{bits()} << word_bits | low;
  }

  /// A float or a double from 0 up to, but not including, 1.
  template <class Real = float>
  POLYGPU_HOST_DEVICE Real uniform() noexcept {
    static_assert(std::is_floating_point_v<Real>, "for integers, give a range");
    // Each takes as many of the top bits as its significand holds.
    if constexpr (std::is_same_v<Real, float>) {
      return static_cast<float>(bits() >> 8) * 0x1p-24F;
    } else {
      return static_cast<Real>(bits64() >> 11) * 0x1p-53;
    }
  }

  /// An integer, a float or a double from `low` up to, but not including, `high`, which must be greater.
  template <class T>
  POLYGPU_HOST_DEVICE T uniform(T low, T high) noexcept {
    if constexpr (std::is_integral_v<T>) {
      const std::uint64_t range = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
      // The words that make no whole run of `range` would favour the low results.
      const std::uint64_t left_over = (0 - range) % range;
      std::uint64_t word = bits64();
      while (word < left_over) word = bits64();
      return static_cast<T>(static_cast<std::uint64_t>(low) + word % range);
    } else {
      const T weight = uniform<T>();
      const T value = low * (1 - weight) + high * weight;  // `high - low` could overflow
      return value >= low && value < high ? value : low;
    }
  }

  /// From the normal distribution with mean 0 and deviation 1, by Box and Muller's method. Its last bits
  /// depend on the backend's logarithm and cosine.
  template <class Real = float>
  POLYGPU_HOST_DEVICE Real normal() noexcept {
    constexpr auto full_turn = static_cast<Real>(6.283185307179586);
    const Real radius = std::sqrt(-2 * std::log(1 - uniform<Real>()));
    return radius * std::cos(full_turn * uniform<Real>());
  }

 private:
  static constexpr int words_per_block = 4;
  static constexpr int word_bits = 32;

  POLYGPU_HOST_DEVICE static std::uint32_t low_of(std::uint64_t pair) noexcept {
    return static_cast<std::uint32_t>(pair);
  }
  POLYGPU_HOST_DEVICE static std::uint32_t high_of(std::uint64_t pair) noexcept {
    return static_cast<std::uint32_t>(pair >> word_bits);
  }

  /// Encrypts the counter (block, round, index) with the seed as the key.
  POLYGPU_HOST_DEVICE void refill() noexcept {
    words_[0] = block_++;
    words_[1] = round_;
    words_[2] = low_of(index_);
    words_[3] = high_of(index_);
    detail::philox(words_, low_of(seed_), high_of(seed_));
    words_left_ = words_per_block;
  }

  std::uint64_t seed_;
  std::uint64_t index_;
  std::uint32_t round_;
  std::uint32_t block_ = 0;
  std::uint32_t words_[words_per_block] = {};
  int words_left_ = 0;
};

}  // namespace polygpu
