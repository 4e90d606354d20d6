// What both forms of matmul_in_blocks() do with their arguments.
#pragma once

#include <polygpu/matmul_in_blocks.hpp>

#include <cstddef>

namespace polygpu::detail {

/// Throws unless the shapes agree, and all is within the limits. Returns the host memory that may be used.
std::size_t check_block_product(const BlockProduct& product, const BlockMatmulOptions& options);

/// For choose_method(): a product of that size, with no memory.
Product shape_of_product(Scalar input, std::size_t rows, std::size_t columns, std::size_t depth);

/// Reads a large block on several threads, since one cannot copy from the page cache fast enough.
void read_on_threads(const RawSource& source, std::size_t row, std::size_t column, const RawMatrix& block);

}  // namespace polygpu::detail
