// What the descriptors hold. Queued work takes a copy, so a descriptor may change or go once a call returns.
#pragma once

#include <vector>

#include "compat/sparse/values.hpp"

namespace polygpu::port::sparse {

using Use = sim::Operand::Use;

/// A vector is a matrix of one column.
struct DenseMatrix {
  std::int64_t rows, columns, leading_dimension;
  Values values;
  cusparseOrder_t order;
  int batch_count = 1;
  std::int64_t batch_stride = 0;

  [[nodiscard]] bool is_by_rows() const { return order == CUSPARSE_ORDER_ROW; }
  [[nodiscard]] std::int64_t row_stride() const { return is_by_rows() ? leading_dimension : 1; }
  [[nodiscard]] std::int64_t column_stride() const { return is_by_rows() ? 1 : leading_dimension; }
  [[nodiscard]] std::int64_t place_of(std::int64_t row, std::int64_t column, int batch = 0) const {
    return row * row_stride() + column * column_stride() + batch * batch_stride;
  }

  /// Throws a Failure if it is no matrix.
  void validate() const;
  /// The same memory, with rows for columns.
  [[nodiscard]] DenseMatrix transposed() const;
  [[nodiscard]] sim::Operand operand(const char* name, Use use) const;
};

struct Entry {
  std::int64_t row, column;  ///< From 0, whatever the matrix's base.
  std::int64_t place;        ///< Among the matrix's values.
};

/// A *line* is a row of a CSR or COO matrix, and a column of a CSC matrix.
struct SparseMatrix {
  cusparseFormat_t format;
  std::int64_t rows, columns, nonzeros;
  Indices outer;  ///< The offset at which each line starts, and one for the end. In COO, each entry's line.
  Indices inner;  ///< Each entry's position along its line.
  Values values;
  cusparseIndexBase_t base;
  int batch_count = 1;
  std::int64_t outer_batch_stride = 0, inner_batch_stride = 0;

  [[nodiscard]] bool is_compressed() const { return format != CUSPARSE_FORMAT_COO; }
  [[nodiscard]] bool is_by_rows() const { return format != CUSPARSE_FORMAT_CSC; }
  [[nodiscard]] std::int64_t lines() const { return is_by_rows() ? rows : columns; }
  [[nodiscard]] std::int64_t outer_count() const { return is_compressed() ? lines() + 1 : nonzeros; }

  /// Throws a Failure if it is no matrix.
  void validate() const;

  [[nodiscard]] sim::Operand outer_operand(Use use) const;
  [[nodiscard]] sim::Operand inner_operand(Use use) const;
  [[nodiscard]] sim::Operand values_operand(Use use) const;
  /// All three, to be read. A matrix without entries needs no arrays.
  [[nodiscard]] std::vector<sim::Operand> input_operands() const;

  // For queued work. These throw a sim::LibraryFault for an index or an offset outside the matrix.

  /// The line of an entry of a COO matrix.
  [[nodiscard]] std::int64_t line_of(std::int64_t place) const;
  /// Where the entries of a line of a compressed matrix begin and end.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> places_of(std::int64_t line, int batch = 0) const;
  [[nodiscard]] std::vector<Entry> entries(int batch = 0) const;
};

/// Changes a descriptor, unless that would make it invalid.
template <class Descriptor, class Edit>
void change(Descriptor* descriptor, Edit edit) {
  Descriptor changed = given(descriptor);
  edit(changed);
  changed.validate();
  *descriptor = changed;
}

}  // namespace polygpu::port::sparse

struct cusparseDnVecDescr : polygpu::port::sparse::DenseMatrix {};
struct cusparseDnMatDescr : polygpu::port::sparse::DenseMatrix {};
struct cusparseSpMatDescr : polygpu::port::sparse::SparseMatrix {
  cusparseFillMode_t fill_mode = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal_type = CUSPARSE_DIAG_TYPE_NON_UNIT;
};
