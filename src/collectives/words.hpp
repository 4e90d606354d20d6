// The units in which kernels move memory of any type.
#pragma once

#include <cstddef>
#include <cstdint>

namespace polygpu::detail {

inline constexpr std::size_t widest_word_bytes = 16;

/// One load or store moves it. `bytes` is 1, or a power of two from 4 on.
template <std::size_t bytes>
struct alignas(bytes) [[gnu::may_alias]] MovedWord {
  std::uint32_t bits[bytes / sizeof(std::uint32_t)];
};

template <>
struct [[gnu::may_alias]] MovedWord<1> {
  std::byte bits;
};

}  // namespace polygpu::detail
