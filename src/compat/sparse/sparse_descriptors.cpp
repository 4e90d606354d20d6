// The descriptors of sparse matrices.
#include <cstring>

#include "compat/sparse/matrices.hpp"

namespace polygpu::port::sparse {
namespace {

/// A matrix's three arrays. Only the descriptor's own type keeps a routine from writing to constant ones.
struct Arrays {
  const void *outer, *inner, *values;
};

void point_at(SparseMatrix& matrix, Arrays arrays) {
  matrix.outer.data = const_cast<void*>(arrays.outer);
  matrix.inner.data = const_cast<void*>(arrays.inner);
  matrix.values.data = const_cast<void*>(arrays.values);
}

void require_format(const SparseMatrix& matrix, cusparseFormat_t format) {
  require(matrix.format == format, "the matrix has another format");
}

void create_sparse(auto* place, cusparseFormat_t format, std::int64_t rows, std::int64_t columns,
                   std::int64_t nonzeros, Arrays arrays, cusparseIndexType_t outer_type,
                   cusparseIndexType_t inner_type, cusparseIndexBase_t base, cudaDataType type) {
  SparseMatrix matrix{format,          rows, columns, nonzeros, {nullptr, outer_type}, {nullptr, inner_type},
                      {nullptr, type}, base};
  point_at(matrix, arrays);
  matrix.validate();
  create(place, cusparseSpMatDescr{matrix});
}

void report_size(const SparseMatrix& matrix, std::int64_t* rows, std::int64_t* columns,
                 std::int64_t* nonzeros) {
  given(rows) = matrix.rows;
  given(columns) = matrix.columns;
  given(nonzeros) = matrix.nonzeros;
}

template <class Void>
void report_sparse(const SparseMatrix& matrix, cusparseFormat_t format, std::int64_t* rows,
                   std::int64_t* columns, std::int64_t* nonzeros, Void** outer, Void** inner, Void** values,
                   cusparseIndexType_t* outer_type, cusparseIndexType_t* inner_type,
                   cusparseIndexBase_t* base, cudaDataType* type) {
  require_format(matrix, format);
  report_size(matrix, rows, columns, nonzeros);
  given(outer) = matrix.outer.data;
  given(inner) = matrix.inner.data;
  given(values) = matrix.values.data;
  given(outer_type) = matrix.outer.type;
  given(inner_type) = matrix.inner.type;
  given(base) = matrix.base;
  given(type) = matrix.values.type;
}

void set_pointers(cusparseSpMatDescr_t matrix, cusparseFormat_t format, Arrays arrays) {
  require_format(given(matrix), format);
  change(matrix, [&](SparseMatrix& changed) { point_at(changed, arrays); });
}

void set_batch(cusparseSpMatDescr_t matrix, int count, std::int64_t outer_stride, std::int64_t inner_stride) {
  change(matrix, [&](SparseMatrix& changed) {
    changed.batch_count = count;
    changed.outer_batch_stride = outer_stride;
    changed.inner_batch_stride = inner_stride;
  });
}

/// The member that holds an attribute, for which the caller has `bytes` at `data`.
auto* attribute_of(auto& matrix, cusparseSpMatAttribute_t attribute, const void* data, std::size_t bytes) {
  using Void =
      std::conditional_t<std::is_const_v<std::remove_reference_t<decltype(matrix)>>, const void, void>;
  within(attribute, CUSPARSE_SPMAT_FILL_MODE, CUSPARSE_SPMAT_DIAG_TYPE);
  require(data != nullptr && bytes == sizeof(int), "the data is null, or has not the attribute's size");
  return attribute == CUSPARSE_SPMAT_FILL_MODE ? static_cast<Void*>(&matrix.fill_mode)
                                               : &matrix.diagonal_type;
}

}  // namespace

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* matrix, std::int64_t rows, std::int64_t columns,
                                   std::int64_t nonzeros, void* offsets, void* indices, void* values,
                                   cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                                   cusparseIndexBase_t base, cudaDataType type) {
  return run(__func__, [&] {
    create_sparse(matrix, CUSPARSE_FORMAT_CSR, rows, columns, nonzeros, {offsets, indices, values},
                  offset_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseCreateConstCsr(cusparseConstSpMatDescr_t* matrix, std::int64_t rows,
                                        std::int64_t columns, std::int64_t nonzeros, const void* offsets,
                                        const void* indices, const void* values,
                                        cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                                        cusparseIndexBase_t base, cudaDataType type) {
  return run(__func__, [&] {
    create_sparse(matrix, CUSPARSE_FORMAT_CSR, rows, columns, nonzeros, {offsets, indices, values},
                  offset_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseCsrGet(cusparseSpMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
                                std::int64_t* nonzeros, void** offsets, void** indices, void** values,
                                cusparseIndexType_t* offset_type, cusparseIndexType_t* index_type,
                                cusparseIndexBase_t* base, cudaDataType* type) {
  return run(__func__, [&] {
    report_sparse(given(matrix), CUSPARSE_FORMAT_CSR, rows, columns, nonzeros, offsets, indices, values,
                  offset_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseConstCsrGet(cusparseConstSpMatDescr_t matrix, std::int64_t* rows,
                                     std::int64_t* columns, std::int64_t* nonzeros, const void** offsets,
                                     const void** indices, const void** values,
                                     cusparseIndexType_t* offset_type, cusparseIndexType_t* index_type,
                                     cusparseIndexBase_t* base, cudaDataType* type) {
  return run(__func__, [&] {
    report_sparse(given(matrix), CUSPARSE_FORMAT_CSR, rows, columns, nonzeros, offsets, indices, values,
                  offset_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseCsrSetPointers(cusparseSpMatDescr_t matrix, void* offsets, void* indices,
                                        void* values) {
  return run(__func__, [&] { set_pointers(matrix, CUSPARSE_FORMAT_CSR, {offsets, indices, values}); });
}

cusparseStatus_t cusparseCreateCsc(cusparseSpMatDescr_t* matrix, std::int64_t rows, std::int64_t columns,
                                   std::int64_t nonzeros, void* offsets, void* indices, void* values,
                                   cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                                   cusparseIndexBase_t base, cudaDataType type) {
  return run(__func__, [&] {
    create_sparse(matrix, CUSPARSE_FORMAT_CSC, rows, columns, nonzeros, {offsets, indices, values},
                  offset_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseCreateConstCsc(cusparseConstSpMatDescr_t* matrix, std::int64_t rows,
                                        std::int64_t columns, std::int64_t nonzeros, const void* offsets,
                                        const void* indices, const void* values,
                                        cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                                        cusparseIndexBase_t base, cudaDataType type) {
  return run(__func__, [&] {
    create_sparse(matrix, CUSPARSE_FORMAT_CSC, rows, columns, nonzeros, {offsets, indices, values},
                  offset_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseCscGet(cusparseSpMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
                                std::int64_t* nonzeros, void** offsets, void** indices, void** values,
                                cusparseIndexType_t* offset_type, cusparseIndexType_t* index_type,
                                cusparseIndexBase_t* base, cudaDataType* type) {
  return run(__func__, [&] {
    report_sparse(given(matrix), CUSPARSE_FORMAT_CSC, rows, columns, nonzeros, offsets, indices, values,
                  offset_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseConstCscGet(cusparseConstSpMatDescr_t matrix, std::int64_t* rows,
                                     std::int64_t* columns, std::int64_t* nonzeros, const void** offsets,
                                     const void** indices, const void** values,
                                     cusparseIndexType_t* offset_type, cusparseIndexType_t* index_type,
                                     cusparseIndexBase_t* base, cudaDataType* type) {
  return run(__func__, [&] {
    report_sparse(given(matrix), CUSPARSE_FORMAT_CSC, rows, columns, nonzeros, offsets, indices, values,
                  offset_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseCscSetPointers(cusparseSpMatDescr_t matrix, void* offsets, void* indices,
                                        void* values) {
  return run(__func__, [&] { set_pointers(matrix, CUSPARSE_FORMAT_CSC, {offsets, indices, values}); });
}

cusparseStatus_t cusparseCreateCoo(cusparseSpMatDescr_t* matrix, std::int64_t rows, std::int64_t columns,
                                   std::int64_t nonzeros, void* row_indices, void* column_indices,
                                   void* values, cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                   cudaDataType type) {
  return run(__func__, [&] {
    create_sparse(matrix, CUSPARSE_FORMAT_COO, rows, columns, nonzeros, {row_indices, column_indices, values},
                  index_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseCreateConstCoo(cusparseConstSpMatDescr_t* matrix, std::int64_t rows,
                                        std::int64_t columns, std::int64_t nonzeros, const void* row_indices,
                                        const void* column_indices, const void* values,
                                        cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                        cudaDataType type) {
  return run(__func__, [&] {
    create_sparse(matrix, CUSPARSE_FORMAT_COO, rows, columns, nonzeros, {row_indices, column_indices, values},
                  index_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseCooGet(cusparseSpMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
                                std::int64_t* nonzeros, void** row_indices, void** column_indices,
                                void** values, cusparseIndexType_t* index_type, cusparseIndexBase_t* base,
                                cudaDataType* type) {
  return run(__func__, [&] {
    report_sparse(given(matrix), CUSPARSE_FORMAT_COO, rows, columns, nonzeros, row_indices, column_indices,
                  values, index_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseConstCooGet(cusparseConstSpMatDescr_t matrix, std::int64_t* rows,
                                     std::int64_t* columns, std::int64_t* nonzeros, const void** row_indices,
                                     const void** column_indices, const void** values,
                                     cusparseIndexType_t* index_type, cusparseIndexBase_t* base,
                                     cudaDataType* type) {
  return run(__func__, [&] {
    report_sparse(given(matrix), CUSPARSE_FORMAT_COO, rows, columns, nonzeros, row_indices, column_indices,
                  values, index_type, index_type, base, type);
  });
}

cusparseStatus_t cusparseCooSetPointers(cusparseSpMatDescr_t matrix, void* row_indices, void* column_indices,
                                        void* values) {
  return run(__func__,
             [&] { set_pointers(matrix, CUSPARSE_FORMAT_COO, {row_indices, column_indices, values}); });
}

cusparseStatus_t cusparseCsrSetStridedBatch(cusparseSpMatDescr_t matrix, int count,
                                            std::int64_t offsets_stride, std::int64_t entries_stride) {
  return run(__func__, [&] {
    require(given(matrix).is_compressed(), "the matrix has another format");
    set_batch(matrix, count, offsets_stride, entries_stride);
  });
}

cusparseStatus_t cusparseCooSetStridedBatch(cusparseSpMatDescr_t matrix, int count, std::int64_t stride) {
  return run(__func__, [&] {
    require_format(given(matrix), CUSPARSE_FORMAT_COO);
    set_batch(matrix, count, stride, stride);
  });
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) {
  return run(__func__, [&] { delete matrix; });
}

cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t matrix, std::int64_t* rows,
                                      std::int64_t* columns, std::int64_t* nonzeros) {
  return run(__func__, [&] { report_size(given(matrix), rows, columns, nonzeros); });
}

cusparseStatus_t cusparseSpMatGetFormat(cusparseConstSpMatDescr_t matrix, cusparseFormat_t* format) {
  return run(__func__, [&] { given(format) = given(matrix).format; });
}

cusparseStatus_t cusparseSpMatGetIndexBase(cusparseConstSpMatDescr_t matrix, cusparseIndexBase_t* base) {
  return run(__func__, [&] { given(base) = given(matrix).base; });
}

cusparseStatus_t cusparseSpMatGetStridedBatch(cusparseConstSpMatDescr_t matrix, int* count) {
  return run(__func__, [&] { given(count) = given(matrix).batch_count; });
}

cusparseStatus_t cusparseSpMatGetValues(cusparseSpMatDescr_t matrix, void** values) {
  return run(__func__, [&] { given(values) = given(matrix).values.data; });
}

cusparseStatus_t cusparseConstSpMatGetValues(cusparseConstSpMatDescr_t matrix, const void** values) {
  return run(__func__, [&] { given(values) = given(matrix).values.data; });
}

cusparseStatus_t cusparseSpMatSetValues(cusparseSpMatDescr_t matrix, void* values) {
  return run(__func__, [&] { change(matrix, [&](SparseMatrix& changed) { changed.values.data = values; }); });
}

cusparseStatus_t cusparseSpMatGetAttribute(cusparseConstSpMatDescr_t matrix,
                                           cusparseSpMatAttribute_t attribute, void* data,
                                           std::size_t bytes) {
  return run(__func__,
             [&] { std::memcpy(data, attribute_of(given(matrix), attribute, data, bytes), bytes); });
}

cusparseStatus_t cusparseSpMatSetAttribute(cusparseSpMatDescr_t matrix, cusparseSpMatAttribute_t attribute,
                                           void* data, std::size_t bytes) {
  return run(__func__,
             [&] { std::memcpy(attribute_of(given(matrix), attribute, data, bytes), data, bytes); });
}

}  // namespace polygpu::port::sparse
