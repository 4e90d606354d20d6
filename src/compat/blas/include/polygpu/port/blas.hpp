// cuBLAS's and hipBLAS's matrix products, where the toolchain lacks the one that a program asks for. They run
// on the backend's own BLAS if that loads, and otherwise on polygpu's portable kernel.
#pragma once

#include <cstddef>

/// What a handle points to. It is global, since programs may declare it as `struct cublasContext`.
struct polygpuBlasContext;

namespace polygpu::port::blas {

// The numbers are cuBLAS's.
enum Status : int {
  success = 0,
  not_initialized = 1,
  alloc_failed = 3,
  invalid_value = 7,
  arch_mismatch = 8,
  mapping_error = 11,
  execution_failed = 13,
  internal_error = 14,
  not_supported = 15,
  license_error = 16,
};
enum Operation : int { plain, transposed, conjugated };
enum DataType : int { real_32f = 0, real_64f = 1, real_16f = 2, real_16bf = 14 };
enum ComputeType : int {
  compute_16f = 64,
  compute_32f = 68,
  compute_64f = 70,
  compute_32f_fast_16f = 74,
  compute_32f_fast_16bf = 75,
  compute_32f_fast_tf32 = 77
};
// These two only allow a library to be less exact, which we never are.
enum Algorithm : int { default_algorithm = -1, default_tensor_algorithm = 99 };
enum MathMode : int { default_math = 0, tensor_math = 1, pedantic_math = 2, tf32_math = 3 };
enum PointerMode : int { scalars_on_host };

using Handle = polygpuBlasContext*;

Status create(Handle* handle);
Status destroy(Handle handle);
Status set_stream(Handle handle, void* stream);
Status get_stream(Handle handle, void** stream);

struct Matrix {
  const void* data;
  int type;  ///< A DataType.
  int leading_dimension;
  long long batch_stride;
};

struct Gemm {
  Operation a_operation, b_operation;
  int m, n, k;
  const void* alpha;
  const void* beta;
  ComputeType compute;  ///< Also says the type of alpha and beta.
  Matrix a, b, c;
  int batches;
};

Status multiply(Handle handle, const Gemm& gemm);

}  // namespace polygpu::port::blas
