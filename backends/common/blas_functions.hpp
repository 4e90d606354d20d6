// Our declarations of the cuBLAS and hipBLAS functions that we load, with their enumerations as ints.
#pragma once

#include <cstddef>
#include <cstdint>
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
  const char* sgemm_batches;
  const char* dgemm_batches;
  const char* gemm_ex_batches;
  int not_transposed, transposed;
  int float16, bfloat16, float32, compute_float32, default_algorithm;
  int allocation_failed, not_supported;

  [[nodiscard]] int operation(const BlasProduct::Operand& operand) const noexcept {
    return operand.transposed ? transposed : not_transposed;
  }

  Status status_of(int code) const noexcept {
    if (code == 0) return {};
    if (code == allocation_failed) return {Outcome::out_of_memory, code, "BLAS_STATUS_ALLOC_FAILED"};
    if (code == not_supported) return {Outcome::unsupported, code, "BLAS_STATUS_NOT_SUPPORTED"};
    return {Outcome::failure, code, "the BLAS library reported an error"};
  }
};

/// The same for cuBLASLt and hipBLASLt, whose functions differ by their prefix. Most numbers are attributes'.
struct BlasLtDialect {
  std::vector<std::string> files;
  std::string prefix;
  int compute_float32;
  int a_operation, b_operation, epilogue, bias;
  int batch_count, batch_stride;
  std::vector<int> alignments;  ///< The preferences that say how well A, B, C and D are aligned.
  std::size_t candidate_words;  ///< The size of one result of a search, which begins with its algorithm.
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

template <class Real>
using GemmBatches = int(Blas, int a_operation, int b_operation, int m, int n, int k, const Real* alpha,
                        const Real* a, int lda, long long a_stride, const Real* b, int ldb,
                        long long b_stride, const Real* beta, Real* c, int ldc, long long c_stride,
                        int batches);

using GemmExBatches = int(Blas, int a_operation, int b_operation, int m, int n, int k, const void* alpha,
                          const void* a, int a_type, int lda, long long a_stride, const void* b, int b_type,
                          int ldb, long long b_stride, const void* beta, void* c, int c_type, int ldc,
                          long long c_stride, int batches, int compute_type, int algorithm);

}  // namespace blas

namespace blas_lt {

// Both libraries have these numbers: of types, of an epilogue's bits, and of a preference.
inline constexpr int float32 = 0, float16 = 2, bfloat16 = 14;
inline constexpr int applies_relu = 2, adds_bias = 4, applies_gelu = 32;
inline constexpr int max_workspace_bytes = 1;

using Descriptor = struct OpaqueDescriptor*;

using CandidateWord = std::uint64_t;

using Create = int(BlasLt*);
using CreateLayout = int(Descriptor*, int type, std::uint64_t rows, std::uint64_t columns, std::int64_t ld);
using CreateOperation = int(Descriptor*, int compute_type, int scale_type);
using CreatePreference = int(Descriptor*);
using SetAttribute = int(Descriptor, int attribute, const void* value, std::size_t bytes);
using DestroyDescriptor = int(Descriptor);
using FindAlgorithms = int(BlasLt, Descriptor operation, Descriptor a, Descriptor b, Descriptor c,
                           Descriptor d, Descriptor preference, int wanted, CandidateWord* candidates,
                           int* found);
using Matmul = int(BlasLt, Descriptor operation, const void* alpha, const void* a, Descriptor a_layout,
                   const void* b, Descriptor b_layout, const void* beta, const void* c, Descriptor c_layout,
                   void* d, Descriptor d_layout, const CandidateWord* algorithm, void* workspace,
                   std::size_t workspace_bytes, Stream);

}  // namespace blas_lt
}  // namespace polygpu::backend
