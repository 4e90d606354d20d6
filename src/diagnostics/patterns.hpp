// Data that a device writes and checks by itself, in its own memory or in pinned memory.
#pragma once

#include <polygpu/stream.hpp>

#include <cstddef>
#include <cstdint>

namespace polygpu::detail {

/// Patterns of different seeds differ in every word.
void write_pattern(const Stream& stream, std::uint32_t* words, std::size_t count, std::uint32_t seed);
/// Sets `*differs` to 1 unless the words are that pattern.
void check_pattern(const Stream& stream, const std::uint32_t* words, std::size_t count, std::uint32_t seed,
                   int* differs);

}  // namespace polygpu::detail
