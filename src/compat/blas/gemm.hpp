// A matrix product in any of its forms. The real ones work even where no library is installed.
#pragma once

#include "compat/blas/arrays.hpp"
#include "compat/blas/context.hpp"

namespace polygpu::port::blas {

/// C = alpha op(A) op(B) + beta C, for each of a batch. It is not yet checked.
struct Gemm {
  struct Matrix {
    Array array;
    int leading_dimension;
  };

  Operation op_a, op_b;
  int m, n, k;
  Array alpha, beta;
  Matrix a, b, c;
  int batches;
};

/// The type of alpha and beta in a product that sums in `compute`, and whose result has that type.
DataType scale_type_of(ComputeType compute, DataType result);

/// Whether a product with factors of the type `scale` can take such an A and B, and give such a C.
bool are_gemm_types(DataType scale, DataType input, DataType output);

/// The type of OpenBLAS in which such a product is summed.
DataType sum_type_for(DataType scale);

/// Refuses a negative size, an unknown operation, and a leading dimension that is too small.
void check_gemm_shapes(const Gemm& gemm);
/// Also refuses the types and the null pointers that cuBLAS does.
void check_gemm(const Gemm& gemm);

// These families of the table only say which product a call asks for.
namespace products {

inline Gemm gemm(Operation op_a, Operation op_b, int m, int n, int k, Array alpha, Array a, int lda, Array b,
                 int ldb, Array beta, Array c, int ldc, int batches = 1) {
  return {op_a, op_b, m, n, k, alpha, beta, {a, lda}, {b, ldb}, {c, ldc}, batches};
}

inline Gemm strided_gemm(Operation op_a, Operation op_b, int m, int n, int k, Array alpha, Array a, int lda,
                         long long stride_a, Array b, int ldb, long long stride_b, Array beta, Array c,
                         int ldc, long long stride_c, int batches) {
  return gemm(op_a, op_b, m, n, k, alpha, a.every(stride_a), lda, b.every(stride_b), ldb, beta,
              c.every(stride_c), ldc, batches);
}

inline Gemm mixed_strided_gemm(Operation op_a, Operation op_b, int m, int n, int k, const void* alpha,
                               const void* a, DataType a_type, int lda, long long stride_a, const void* b,
                               DataType b_type, int ldb, long long stride_b, const void* beta, void* c,
                               DataType c_type, int ldc, long long stride_c, int batches, ComputeType compute,
                               Algorithm) {
  const DataType scale = scale_type_of(compute, c_type);
  return gemm(op_a, op_b, m, n, k, {alpha, scale}, {a, a_type, stride_a}, lda, {b, b_type, stride_b}, ldb,
              {beta, scale}, {c, c_type, stride_c}, ldc, batches);
}

inline Gemm mixed_gemm(Operation op_a, Operation op_b, int m, int n, int k, const void* alpha, const void* a,
                       DataType a_type, int lda, const void* b, DataType b_type, int ldb, const void* beta,
                       void* c, DataType c_type, int ldc, ComputeType compute, Algorithm algorithm) {
  return mixed_strided_gemm(op_a, op_b, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta, c, c_type,
                            ldc, 0, 1, compute, algorithm);
}

inline Gemm mixed_batched_gemm(Operation op_a, Operation op_b, int m, int n, int k, const void* alpha,
                               const void* const* a, DataType a_type, int lda, const void* const* b,
                               DataType b_type, int ldb, const void* beta, void* const* c, DataType c_type,
                               int ldc, int batches, ComputeType compute, Algorithm) {
  const DataType scale = scale_type_of(compute, c_type);
  return gemm(op_a, op_b, m, n, k, {alpha, scale}, {a, a_type}, lda, {b, b_type}, ldb, {beta, scale},
              {c, c_type}, ldc, batches);
}

}  // namespace products

// Without a library, a product is polygpu's own, on the program's stream.
void prepare_built_in_gemm(Context& context);
void finish_built_in_gemm(Context& context);
void built_in_gemm(Context& context, const Gemm& gemm);

}  // namespace polygpu::port::blas
