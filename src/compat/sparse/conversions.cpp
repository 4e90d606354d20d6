// From one sparse format to another, and to and from dense matrices.
#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>

#include "common/text.hpp"
#include "compat/sparse/matrices.hpp"

namespace polygpu::port::sparse {
namespace {

/// A matrix as the calls without descriptors give it.
SparseMatrix from_arrays(cusparseFormat_t format, int rows, int columns, int nonzeros, const int* outer,
                         const int* inner, const void* values, cudaDataType type, cusparseIndexBase_t base) {
  const SparseMatrix matrix{format,
                            rows,
                            columns,
                            nonzeros,
                            {const_cast<int*>(outer), CUSPARSE_INDEX_32I},
                            {const_cast<int*>(inner), CUSPARSE_INDEX_32I},
                            {const_cast<void*>(values), type},
                            base};
  matrix.validate();
  return matrix;
}

/// A matrix of which only the array for its rows is known.
SparseMatrix from_rows(cusparseFormat_t format, int rows, int nonzeros, const int* outer,
                       cusparseIndexBase_t base) {
  return from_arrays(format, rows, INT32_MAX - 1, rows != 0 ? nonzeros : 0, outer, nullptr, nullptr,
                     CUDA_R_32F, base);
}

/// Writes the offsets of a compressed matrix whose lines have so many entries, and returns them from 0.
std::vector<std::int64_t> write_offsets(const SparseMatrix& matrix, const std::vector<std::int64_t>& counts) {
  std::vector<std::int64_t> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  for (std::int64_t line = 0; line <= matrix.lines(); ++line)
    matrix.outer.set(line, starts[line] + matrix.base);
  return starts;
}

void compress_rows(const SparseMatrix& coo, const SparseMatrix& csr) {
  std::vector<std::int64_t> counts(coo.rows);
  for (std::int64_t place = 0; place < coo.nonzeros; ++place) ++counts[coo.line_of(place)];
  write_offsets(csr, counts);
}

void expand_rows(const SparseMatrix& csr, const SparseMatrix& coo) {
  for (std::int64_t row = 0; row < csr.rows; ++row) {
    const auto [begin, end] = csr.places_of(row);
    for (std::int64_t place = begin; place < end; ++place) coo.outer.set(place, row + coo.base);
  }
}

void sort_into_columns(const SparseMatrix& csr, const SparseMatrix& csc, bool copies_values) {
  const std::vector<Entry> entries = csr.entries();
  std::vector<std::int64_t> counts(csr.columns);
  for (const Entry& entry : entries) ++counts[entry.column];
  std::vector<std::int64_t> next = write_offsets(csc, counts);
  const std::size_t bytes = checked_bytes_of(csr.values.type);
  for (const Entry& entry : entries) {
    const std::int64_t place = next[entry.column]++;
    csc.inner.set(place, entry.row + csc.base);
    // Bit for bit, since programs pass integers as floats to learn where each entry goes.
    if (copies_values) std::memcpy(csc.values.address(place), csr.values.address(entry.place), bytes);
  }
}

void require_same_shape(cusparseHandle_t handle, const SparseMatrix& sparse, const DenseMatrix& dense,
                        int algorithm) {
  given(handle);
  require(algorithm == 0, "there is no such algorithm");
  require(sparse.rows == dense.rows && sparse.columns == dense.columns,
          "the matrices' dimensions do not match");
  require(sparse.values.type == dense.values.type, "the matrices' types differ",
          CUSPARSE_STATUS_NOT_SUPPORTED);
  require(sparse.batch_count == 1 && dense.batch_count == 1, "it takes no batch",
          CUSPARSE_STATUS_NOT_SUPPORTED);
}

void fill_dense(const SparseMatrix& sparse, const DenseMatrix& dense) {
  for (std::int64_t row = 0; row < dense.rows; ++row) {
    for (std::int64_t column = 0; column < dense.columns; ++column)
      dense.values.set(dense.place_of(row, column), 0);
  }
  for (const Entry& entry : sparse.entries()) {
    dense.values.set(dense.place_of(entry.row, entry.column), sparse.values.get(entry.place));
  }
}

/// Calls `function` with the line, the position along it and the value of each entry that `sparse` is to
/// have.
void for_each_nonzero(const DenseMatrix& dense, const SparseMatrix& sparse, auto function) {
  const DenseMatrix lines = sparse.is_by_rows() ? dense : dense.transposed();
  for (std::int64_t line = 0; line < lines.rows; ++line) {
    for (std::int64_t position = 0; position < lines.columns; ++position) {
      const Value value = lines.values.get(lines.place_of(line, position));
      if (value != 0.0) function(line, position, value);
    }
  }
}

/// Returns the number of entries, and writes the offsets if the matrix has an array for them yet.
std::int64_t count_nonzeros(const DenseMatrix& dense, const SparseMatrix& sparse) {
  std::vector<std::int64_t> counts(sparse.lines());
  for_each_nonzero(dense, sparse, [&](std::int64_t line, std::int64_t, Value) { ++counts[line]; });
  if (sparse.is_compressed() && sparse.outer.data != nullptr) write_offsets(sparse, counts);
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

void fill_sparse(const DenseMatrix& dense, const SparseMatrix& sparse) {
  if (const std::int64_t found = count_nonzeros(dense, sparse); found > sparse.nonzeros) {
    throw sim::LibraryFault(
        text::concat("finds ", found, " entries for a matrix that has room for ", sparse.nonzeros));
  }
  std::int64_t place = 0;
  for_each_nonzero(dense, sparse, [&](std::int64_t line, std::int64_t position, Value value) {
    if (!sparse.is_compressed()) sparse.outer.set(place, line + sparse.base);
    sparse.inner.set(place, position + sparse.base);
    sparse.values.set(place++, value);
  });
}

}  // namespace

cusparseStatus_t cusparseXcoo2csr(cusparseHandle_t handle, const int* row_indices, int nonzeros, int rows,
                                  int* offsets, cusparseIndexBase_t base) {
  const char* routine = __func__;
  return run(routine, [&] {
    const SparseMatrix coo = from_rows(CUSPARSE_FORMAT_COO, rows, nonzeros, row_indices, base);
    const SparseMatrix csr = from_rows(CUSPARSE_FORMAT_CSR, rows, nonzeros, offsets, base);
    if (rows == 0) return;
    submit(handle, {routine, {coo.outer_operand(Use::read), csr.outer_operand(Use::write)}, [=] {
                      compress_rows(coo, csr);
                    }});
  });
}

cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t handle, const int* offsets, int nonzeros, int rows,
                                  int* row_indices, cusparseIndexBase_t base) {
  const char* routine = __func__;
  return run(routine, [&] {
    const SparseMatrix csr = from_rows(CUSPARSE_FORMAT_CSR, rows, nonzeros, offsets, base);
    const SparseMatrix coo = from_rows(CUSPARSE_FORMAT_COO, rows, nonzeros, row_indices, base);
    if (csr.nonzeros == 0) return;
    submit(handle, {routine, {csr.outer_operand(Use::read), coo.outer_operand(Use::write)}, [=] {
                      expand_rows(csr, coo);
                    }});
  });
}

cusparseStatus_t cusparseCsr2cscEx2_bufferSize(cusparseHandle_t handle, int rows, int columns, int nonzeros,
                                               const void* csr_values, const int* csr_offsets,
                                               const int* csr_indices, void* /*csc_values*/,
                                               int* /*csc_offsets*/, int* /*csc_indices*/, cudaDataType type,
                                               cusparseAction_t action, cusparseIndexBase_t base,
                                               cusparseCsr2CscAlg_t algorithm, std::size_t* bytes) {
  return run(__func__, [&] {
    given(handle);
    from_arrays(CUSPARSE_FORMAT_CSR, rows, columns, nonzeros, csr_offsets, csr_indices, csr_values, type,
                base);
    within(action, CUSPARSE_ACTION_SYMBOLIC, CUSPARSE_ACTION_NUMERIC);
    require(algorithm == CUSPARSE_CSR2CSC_ALG1, "there is no such algorithm");
    given(bytes) = buffer_bytes;
  });
}

cusparseStatus_t cusparseCsr2cscEx2(cusparseHandle_t handle, int rows, int columns, int nonzeros,
                                    const void* csr_values, const int* csr_offsets, const int* csr_indices,
                                    void* csc_values, int* csc_offsets, int* csc_indices, cudaDataType type,
                                    cusparseAction_t action, cusparseIndexBase_t base,
                                    cusparseCsr2CscAlg_t algorithm, void* buffer) {
  const char* routine = __func__;
  return run(routine, [&] {
    const SparseMatrix csr = from_arrays(CUSPARSE_FORMAT_CSR, rows, columns, nonzeros, csr_offsets,
                                         csr_indices, csr_values, type, base);
    const SparseMatrix csc = from_arrays(CUSPARSE_FORMAT_CSC, rows, columns, nonzeros, csc_offsets,
                                         csc_indices, csc_values, type, base);
    const bool copies_values =
        within(action, CUSPARSE_ACTION_SYMBOLIC, CUSPARSE_ACTION_NUMERIC) == CUSPARSE_ACTION_NUMERIC;
    require(algorithm == CUSPARSE_CSR2CSC_ALG1, "there is no such algorithm");
    if (columns == 0 && csc_offsets == nullptr) return;
    std::vector operands{csc.outer_operand(Use::write)};
    if (nonzeros != 0) {
      operands.insert(operands.end(), {csr.outer_operand(Use::read), csr.inner_operand(Use::read),
                                       csc.inner_operand(Use::write), buffer_operand(buffer)});
      if (copies_values)
        operands.insert(operands.end(), {csr.values_operand(Use::read), csc.values_operand(Use::write)});
    }
    require(std::ranges::count(operands, nullptr, &sim::Operand::first) == 0,
            "an array or the buffer is null");
    submit(handle, {routine, std::move(operands), [=] { sort_into_columns(csr, csc, copies_values); }});
  });
}

cusparseStatus_t cusparseSparseToDense_bufferSize(cusparseHandle_t handle, cusparseConstSpMatDescr_t from,
                                                  cusparseDnMatDescr_t to,
                                                  cusparseSparseToDenseAlg_t algorithm, std::size_t* bytes) {
  return run(__func__, [&] {
    require_same_shape(handle, given(from), given(to), algorithm);
    given(bytes) = buffer_bytes;
  });
}

cusparseStatus_t cusparseSparseToDense(cusparseHandle_t handle, cusparseConstSpMatDescr_t from,
                                       cusparseDnMatDescr_t to, cusparseSparseToDenseAlg_t algorithm,
                                       void* /*buffer*/) {
  const char* routine = __func__;
  return run(routine, [&] {
    require_same_shape(handle, given(from), given(to), algorithm);
    std::vector<sim::Operand> operands = from->input_operands();
    operands.push_back(to->operand("matB", Use::write));
    submit(handle,
           {routine, std::move(operands), [sparse = *from, dense = *to] { fill_dense(sparse, dense); }});
  });
}

cusparseStatus_t cusparseDenseToSparse_bufferSize(cusparseHandle_t handle, cusparseConstDnMatDescr_t from,
                                                  cusparseSpMatDescr_t to,
                                                  cusparseDenseToSparseAlg_t algorithm, std::size_t* bytes) {
  return run(__func__, [&] {
    require_same_shape(handle, given(to), given(from), algorithm);
    given(bytes) = buffer_bytes;
  });
}

cusparseStatus_t cusparseDenseToSparse_analysis(cusparseHandle_t handle, cusparseConstDnMatDescr_t from,
                                                cusparseSpMatDescr_t to, cusparseDenseToSparseAlg_t algorithm,
                                                void* /*buffer*/) {
  const char* routine = __func__;
  return run(routine, [&] {
    require_same_shape(handle, given(to), given(from), algorithm);
    std::vector operands{from->operand("matA", Use::read)};
    if (to->is_compressed() && to->outer.data != nullptr) operands.push_back(to->outer_operand(Use::write));
    const auto found = std::make_shared<std::int64_t>();
    submit(handle, {routine, std::move(operands),
                    [found, dense = *from, sparse = *to] { *found = count_nonzeros(dense, sparse); }});
    // The descriptor must have the count when the call returns.
    const cudaError_t error = cudaStreamSynchronize(handle->stream);
    require(error == cudaSuccess, cudaGetErrorString(error), CUSPARSE_STATUS_INTERNAL_ERROR);
    change(to, [&](SparseMatrix& changed) { changed.nonzeros = *found; });
  });
}

cusparseStatus_t cusparseDenseToSparse_convert(cusparseHandle_t handle, cusparseConstDnMatDescr_t from,
                                               cusparseSpMatDescr_t to, cusparseDenseToSparseAlg_t algorithm,
                                               void* /*buffer*/) {
  const char* routine = __func__;
  return run(routine, [&] {
    require_same_shape(handle, given(to), given(from), algorithm);
    submit(handle, {routine,
                    {from->operand("matA", Use::read), to->outer_operand(Use::write),
                     to->inner_operand(Use::write), to->values_operand(Use::write)},
                    [dense = *from, sparse = *to] { fill_sparse(dense, sparse); }});
  });
}

}  // namespace polygpu::port::sparse
