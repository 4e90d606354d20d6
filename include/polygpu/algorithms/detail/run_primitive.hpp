#pragma once

#include <polygpu/detail/primitive_call.hpp>
#include <polygpu/share.hpp>
#include <polygpu/stream.hpp>

#include <cstddef>
#include <functional>
#include <vector>

namespace polygpu::detail {

/// Calls `primitive` for the size of its scratch memory, and again with that much from the pool.
void run_primitive(const char* algorithm, const StreamAt& stream,
                   const std::function<int(PrimitiveCall&)>& primitive);

/// Cuts `size` elements into the pieces that a primitive gets. Not all releases of CUB and rocPRIM count in
/// 64 bits, and those that do are quicker with 32.
std::vector<Range> pieces_of(std::size_t size);

/// Makes this thread's pieces shorter than their 2^30 elements, so that tests reach the seams between them.
void limit_pieces_for_testing(std::size_t elements) noexcept;

}  // namespace polygpu::detail
