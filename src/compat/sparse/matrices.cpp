#include "compat/sparse/matrices.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace polygpu::port::sparse {
namespace {

void require_aligned(const void* data, std::size_t element_bytes) {
  require(reinterpret_cast<std::uintptr_t>(data) % element_bytes == 0,
          "an array is not aligned to the size of its elements");
}

/// `largest` is the largest number that the array may have to hold, without the base.
void validate_indices(const Indices& indices, std::int64_t largest, cusparseIndexBase_t base) {
  within(indices.type, CUSPARSE_INDEX_16U, CUSPARSE_INDEX_64I);
  require(indices.type != CUSPARSE_INDEX_16U, "no routine takes 16-bit indices",
          CUSPARSE_STATUS_NOT_SUPPORTED);
  require(largest <= (indices.is_wide() ? INT64_MAX - 1 : INT32_MAX) - base,
          "the matrix is too large for its type of index");
  require_aligned(indices.data, indices.element_bytes());
}

/// Takes the base off an index, which must then be less than `count`.
std::int64_t checked_index(std::int64_t stored, cusparseIndexBase_t base, std::int64_t count,
                           const char* noun) {
  if (stored >= base && stored - base < count) return stored - base;
  throw sim::LibraryFault(text::concat("finds the ", noun, " ", stored, " in a matrix of ", count, " ", noun,
                                       "s that count from ", static_cast<int>(base)));
}

}  // namespace

void DenseMatrix::validate() const {
  within(order, CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW);
  require(rows >= 0 && columns >= 0, "a size is negative");
  require(leading_dimension >= (is_by_rows() ? columns : rows), "the leading dimension is too small");
  require(leading_dimension == 0 || (is_by_rows() ? rows : columns) <= INT64_MAX / leading_dimension,
          "the matrix is too large");
  require_aligned(values.data, checked_bytes_of(values.type));
  require(batch_count > 0 && batch_stride >= 0, "a batch needs a positive count, and no negative stride");
  require(batch_count == 1 || batch_stride == 0 ||
              batch_stride >= leading_dimension * (is_by_rows() ? rows : columns),
          "the batch's stride is less than a matrix");
}

DenseMatrix DenseMatrix::transposed() const {
  DenseMatrix result = *this;
  std::swap(result.rows, result.columns);
  result.order = is_by_rows() ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW;
  return result;
}

sim::Operand DenseMatrix::operand(const char* name, Use use) const {
  if (is_by_rows()) return transposed().operand(name, use);
  return values.operand(name, use, {{rows}, {columns, leading_dimension}, {batch_count, batch_stride}});
}

void SparseMatrix::validate() const {
  within(base, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE);
  require(rows >= 0 && columns >= 0 && nonzeros >= 0, "a size is negative");
  require(nonzeros == 0 || (columns != 0 && (nonzeros - 1) / columns < rows),
          "nnz is more than rows times columns");
  validate_indices(outer, std::max(lines(), nonzeros), base);
  validate_indices(inner, std::max(rows, columns), base);
  require(outer.is_wide() || !inner.is_wide(), "the offsets are narrower than the indices",
          CUSPARSE_STATUS_NOT_SUPPORTED);
  require_aligned(values.data, checked_bytes_of(values.type));
  require(batch_count > 0, "a batch needs a positive count");
  require((outer_batch_stride == 0 || outer_batch_stride >= outer_count()) &&
              (inner_batch_stride == 0 || inner_batch_stride >= nonzeros),
          "a stride of the batch is less than its array");
}

sim::Operand SparseMatrix::outer_operand(Use use) const {
  const char* name = !is_compressed() ? "the row indices"
                     : is_by_rows()   ? "the row offsets"
                                      : "the column offsets";
  return outer.operand(name, use, {{outer_count()}, {batch_count, outer_batch_stride}});
}

sim::Operand SparseMatrix::inner_operand(Use use) const {
  const char* name = is_by_rows() ? "the column indices" : "the row indices";
  return inner.operand(name, use, {{nonzeros}, {batch_count, inner_batch_stride}});
}

sim::Operand SparseMatrix::values_operand(Use use) const {
  return values.operand("the sparse matrix's values", use, {{nonzeros}, {batch_count, inner_batch_stride}});
}

std::vector<sim::Operand> SparseMatrix::input_operands() const {
  if (nonzeros == 0) return {};
  return {outer_operand(Use::read), inner_operand(Use::read), values_operand(Use::read)};
}

std::int64_t SparseMatrix::line_of(std::int64_t place) const {
  return checked_index(outer.get(place), base, rows, "row");
}

std::pair<std::int64_t, std::int64_t> SparseMatrix::places_of(std::int64_t line, int batch) const {
  const std::int64_t begin = outer.get(batch * outer_batch_stride + line);
  const std::int64_t end = outer.get(batch * outer_batch_stride + line + 1);
  if (begin < base || end < begin || end - base > nonzeros) {
    throw sim::LibraryFault(text::concat("finds that ", is_by_rows() ? "row " : "column ", line + base,
                                         " goes from offset ", begin, " to ", end, ", in a matrix of ",
                                         nonzeros, " entries that count from ", static_cast<int>(base)));
  }
  const std::int64_t shift = batch * inner_batch_stride - base;
  return {begin + shift, end + shift};
}

std::vector<Entry> SparseMatrix::entries(int batch) const {
  std::vector<Entry> result;
  if (nonzeros == 0) return result;
  result.reserve(nonzeros);
  const auto add = [&](std::int64_t line, std::int64_t place) {
    if (is_by_rows()) {
      result.push_back({line, checked_index(inner.get(place), base, columns, "column"), place});
    } else {
      result.push_back({checked_index(inner.get(place), base, rows, "row"), line, place});
    }
  };
  if (is_compressed()) {
    for (std::int64_t line = 0; line < lines(); ++line) {
      const auto [begin, end] = places_of(line, batch);
      for (std::int64_t place = begin; place < end; ++place) add(line, place);
    }
  } else {
    const std::int64_t first = batch * inner_batch_stride;
    for (std::int64_t place = first; place < first + nonzeros; ++place) add(line_of(place), place);
  }
  return result;
}

}  // namespace polygpu::port::sparse
