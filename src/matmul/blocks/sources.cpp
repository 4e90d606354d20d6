#include "matmul/blocks/sources.hpp"

#include <polygpu/units.hpp>

#include <algorithm>
#include <future>
#include <vector>

#include "matmul/device_product.hpp"
#include "matmul/ranges.hpp"
#include "support/errors.hpp"
#include "support/host_memory.hpp"
#include "support/host_workers.hpp"

namespace polygpu::detail {
namespace {

/// No offset in bytes can then overflow.
constexpr std::size_t max_matrix_elements = std::size_t{1} << 48;
constexpr std::size_t least_host_limit_bytes = std::size_t{16} << 10;
constexpr std::size_t max_reading_threads = 8;

void check_matrix_size(const char* name, const RawMatrix& matrix) {
  if (matrix.rows != 0 && matrix.columns > max_matrix_elements / matrix.rows) {
    reject("matmul: ", name, " is ", matrix.rows, " x ", matrix.columns,
           ", which is past the limit of 2^48 elements");
  }
}

}  // namespace

std::size_t check_block_product(const BlockProduct& product, const BlockMatmulOptions& options) {
  Product shapes = shape_of_product(product.input, product.a.rows, product.b.columns, product.a.columns);
  shapes.b.rows = product.b.rows;
  check_product_shapes("matmul", shapes, options.precision);
  check_matrix_size("A", shapes.a);
  check_matrix_size("B", shapes.b);
  check_matrix_size("the product", shapes.c);
  const std::size_t limit = options.host_memory_limit ? *options.host_memory_limit : usable_host_bytes() / 2;
  if (limit < least_host_limit_bytes) {
    reject("matmul: the host memory limit is ", format_bytes(limit), ", but must be at least ",
           format_bytes(least_host_limit_bytes));
  }
  return limit;
}

Product shape_of_product(Scalar input, std::size_t rows, std::size_t columns, std::size_t depth) {
  return {input,
          {.rows = rows, .columns = depth},
          {.rows = depth, .columns = columns},
          {.rows = rows, .columns = columns}};
}

// Not on the worker pool, whose threads the copies need while these wait for a disk.
void read_on_threads(const RawSource& source, std::size_t row, std::size_t column, const RawMatrix& block) {
  const std::size_t bytes = block.region().bytes();
  if (bytes == 0) return;
  const std::size_t threads = std::min({threads_for_copy(bytes), max_reading_threads, line_count(block)});
  const auto read_part = [&](std::size_t thread) {
    const Range lines = part_of({0, line_count(block)}, threads, thread);
    const bool by_rows = block.is_row_major();
    source.read(row + (by_rows ? lines.begin : 0), column + (by_rows ? 0 : lines.begin),
                some_lines(block, lines));
  };
  std::vector<std::future<void>> others;
  for (std::size_t thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async, read_part, thread));
  read_part(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace polygpu::detail
