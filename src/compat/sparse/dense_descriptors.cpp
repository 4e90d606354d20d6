// The descriptors of dense vectors and matrices.
#include "compat/sparse/matrices.hpp"

namespace polygpu::port::sparse {
namespace {

template <class Descriptor>
void create_dense(Descriptor** place, const DenseMatrix& matrix) {
  matrix.validate();
  create(place, std::remove_const_t<Descriptor>{matrix});
}

void report_vector(const DenseMatrix& vector, std::int64_t* size, auto** values, cudaDataType* type) {
  given(size) = vector.rows;
  given(values) = vector.values.data;
  given(type) = vector.values.type;
}

void report_matrix(const DenseMatrix& matrix, std::int64_t* rows, std::int64_t* columns,
                   std::int64_t* leading_dimension, auto** values, cudaDataType* type,
                   cusparseOrder_t* order) {
  report_vector(matrix, rows, values, type);
  given(columns) = matrix.columns;
  given(leading_dimension) = matrix.leading_dimension;
  given(order) = matrix.order;
}

}  // namespace

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* vector, std::int64_t size, void* values,
                                     cudaDataType type) {
  return run(__func__, [&] { create_dense(vector, {size, 1, size, {values, type}, CUSPARSE_ORDER_COL}); });
}

cusparseStatus_t cusparseCreateConstDnVec(cusparseConstDnVecDescr_t* vector, std::int64_t size,
                                          const void* values, cudaDataType type) {
  return run(__func__, [&] {
    create_dense(vector, {size, 1, size, {const_cast<void*>(values), type}, CUSPARSE_ORDER_COL});
  });
}

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) {
  return run(__func__, [&] { delete vector; });
}

cusparseStatus_t cusparseDnVecGet(cusparseDnVecDescr_t vector, std::int64_t* size, void** values,
                                  cudaDataType* type) {
  return run(__func__, [&] { report_vector(given(vector), size, values, type); });
}

cusparseStatus_t cusparseConstDnVecGet(cusparseConstDnVecDescr_t vector, std::int64_t* size,
                                       const void** values, cudaDataType* type) {
  return run(__func__, [&] { report_vector(given(vector), size, values, type); });
}

cusparseStatus_t cusparseDnVecGetValues(cusparseDnVecDescr_t vector, void** values) {
  return run(__func__, [&] { given(values) = given(vector).values.data; });
}

cusparseStatus_t cusparseConstDnVecGetValues(cusparseConstDnVecDescr_t vector, const void** values) {
  return run(__func__, [&] { given(values) = given(vector).values.data; });
}

cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t vector, void* values) {
  return run(__func__, [&] { change(vector, [&](DenseMatrix& changed) { changed.values.data = values; }); });
}

cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t* matrix, std::int64_t rows, std::int64_t columns,
                                     std::int64_t leading_dimension, void* values, cudaDataType type,
                                     cusparseOrder_t order) {
  return run(__func__,
             [&] { create_dense(matrix, {rows, columns, leading_dimension, {values, type}, order}); });
}

cusparseStatus_t cusparseCreateConstDnMat(cusparseConstDnMatDescr_t* matrix, std::int64_t rows,
                                          std::int64_t columns, std::int64_t leading_dimension,
                                          const void* values, cudaDataType type, cusparseOrder_t order) {
  return run(__func__, [&] {
    create_dense(matrix, {rows, columns, leading_dimension, {const_cast<void*>(values), type}, order});
  });
}

cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t matrix) {
  return run(__func__, [&] { delete matrix; });
}

cusparseStatus_t cusparseDnMatGet(cusparseDnMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
                                  std::int64_t* leading_dimension, void** values, cudaDataType* type,
                                  cusparseOrder_t* order) {
  return run(__func__,
             [&] { report_matrix(given(matrix), rows, columns, leading_dimension, values, type, order); });
}

cusparseStatus_t cusparseConstDnMatGet(cusparseConstDnMatDescr_t matrix, std::int64_t* rows,
                                       std::int64_t* columns, std::int64_t* leading_dimension,
                                       const void** values, cudaDataType* type, cusparseOrder_t* order) {
  return run(__func__,
             [&] { report_matrix(given(matrix), rows, columns, leading_dimension, values, type, order); });
}

cusparseStatus_t cusparseDnMatGetValues(cusparseDnMatDescr_t matrix, void** values) {
  return run(__func__, [&] { given(values) = given(matrix).values.data; });
}

cusparseStatus_t cusparseConstDnMatGetValues(cusparseConstDnMatDescr_t matrix, const void** values) {
  return run(__func__, [&] { given(values) = given(matrix).values.data; });
}

cusparseStatus_t cusparseDnMatSetValues(cusparseDnMatDescr_t matrix, void* values) {
  return run(__func__, [&] { change(matrix, [&](DenseMatrix& changed) { changed.values.data = values; }); });
}

cusparseStatus_t cusparseDnMatSetStridedBatch(cusparseDnMatDescr_t matrix, int count, std::int64_t stride) {
  return run(__func__, [&] {
    change(matrix, [&](DenseMatrix& changed) {
      changed.batch_count = count;
      changed.batch_stride = stride;
    });
  });
}

cusparseStatus_t cusparseDnMatGetStridedBatch(cusparseConstDnMatDescr_t matrix, int* count,
                                              std::int64_t* stride) {
  return run(__func__, [&] {
    given(count) = given(matrix).batch_count;
    given(stride) = matrix->batch_stride;
  });
}

}  // namespace polygpu::port::sparse
