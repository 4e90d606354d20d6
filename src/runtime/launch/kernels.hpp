// The runtime's own kernels, behind plain functions so that their callers need no device compiler.
#pragma once

#include <polygpu/copy_batch.hpp>
#include <polygpu/stream.hpp>

#include <cstddef>
#include <span>

namespace polygpu::detail {

void launch_empty_kernel(const StreamAt& stream);

/// Repeats `value` over `bytes`, which is a multiple of its size.
void launch_fill(const StreamAt& stream, std::byte* memory, std::size_t bytes,
                 std::span<const std::byte> value);

/// The stream's device must be able to reach the table and all that it names.
void launch_piece_copies(const StreamAt& stream, const Piece* table, std::size_t count);

}  // namespace polygpu::detail
