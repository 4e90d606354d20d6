// Our declarations of the cuBLAS and hipBLAS functions that we load, with their enumerations as ints.
#pragma once

#include <string>
#include <vector>

#include "seam/blas.hpp"

namespace polygpu::backend {

/// How one library spells the functions below and numbers their arguments.
struct BlasDialect {
  std::vector<std::string> files;
  const char* create;
  const char* set_stream;
  const char* destroy;
  const char* sgemm;
  const char* dgemm;
  const char* gemm_ex;
  int not_transposed, transposed;
  int float16, bfloat16, float32, compute_float32, default_algorithm;
  int allocation_failed, not_supported;
};

namespace blas {

using Create = int(Blas*);
using SetStream = int(Blas, Stream);
using Destroy = int(Blas);

template <class Real>
using Gemm = int(Blas, int a_operation, int b_operation, int m, int n, int k, const Real* alpha,
                 const Real* a, int lda, const Real* b, int ldb, const Real* beta, Real* c, int ldc);

using GemmEx = int(Blas, int a_operation, int b_operation, int m, int n, int k, const void* alpha,
                   const void* a, int a_type, int lda, const void* b, int b_type, int ldb, const void* beta,
                   void* c, int c_type, int ldc, int compute_type, int algorithm);

}  // namespace blas
}  // namespace polygpu::backend
