#pragma once

#include <cuComplex.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <library_types.h>

#include <polygpu/port/blas.hpp>

// On AMD GPUs that type is ROCm's, whose header only clang compiles.
#if defined(POLYGPU_PORT_ON_SIM) || defined(__HIP__)
#include <cuda_bf16.h>
#endif

namespace polygpu::port::blas::cublas_dialect {
using DataType = cudaDataType;
using Half = __half;
using Complex = cuComplex;
using DoubleComplex = cuDoubleComplex;
}  // namespace polygpu::port::blas::cublas_dialect

#define PG_BLAS(name) cublas##name
#define PG_BLAS_CONSTANT(name) CUBLAS_##name
#define PG_BLAS_PREFIX "CUBLAS_"
#define PG_BLAS_STATUS_NAME cublasGetStatusName
#define PG_CUBLAS_ONLY(...) __VA_ARGS__
#define PG_RUNTIME(name) cuda##name
#include <polygpu/port/blas_names.inc>

#define CUBLAS_API_H_
#define CUBLAS_V2_H_
#define CUBLASWINAPI
#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120000

using cublasDataType_t = cudaDataType;
inline constexpr cublasOperation_t CUBLAS_OP_HERMITAN = CUBLAS_OP_C;
inline constexpr cublasGemmAlgo_t CUBLAS_GEMM_DFALT = CUBLAS_GEMM_DEFAULT;
inline constexpr cublasGemmAlgo_t CUBLAS_GEMM_DFALT_TENSOR_OP = CUBLAS_GEMM_DEFAULT_TENSOR_OP;

// Since Ampere, cuBLAS itself takes no notice of these.
// clang-format off
#define PG_PLAIN(number) inline constexpr auto CUBLAS_GEMM_ALGO##number = static_cast<cublasGemmAlgo_t>(number);
#define PG_BOTH(number) PG_PLAIN(number) inline constexpr auto CUBLAS_GEMM_ALGO##number##_TENSOR_OP = static_cast<cublasGemmAlgo_t>(100 + (number));
PG_BOTH(0) PG_BOTH(1) PG_BOTH(2) PG_BOTH(3) PG_BOTH(4) PG_BOTH(5) PG_BOTH(6) PG_BOTH(7)
PG_BOTH(8) PG_BOTH(9) PG_BOTH(10) PG_BOTH(11) PG_BOTH(12) PG_BOTH(13) PG_BOTH(14) PG_BOTH(15)
PG_PLAIN(16) PG_PLAIN(17) PG_PLAIN(18) PG_PLAIN(19) PG_PLAIN(20) PG_PLAIN(21) PG_PLAIN(22) PG_PLAIN(23)
#undef PG_PLAIN
#undef PG_BOTH

inline const char* cublasGetStatusString(cublasStatus_t status) { return cublasGetStatusName(status); }
// clang-format on

inline cublasStatus_t cublasGetVersion(cublasHandle_t, int* version) {
  if (version == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}
#define cublasGetVersion_v2 cublasGetVersion

inline cublasStatus_t cublasGetProperty(libraryPropertyType property, int* value) {
  if (value == nullptr || property > PATCH_LEVEL) return CUBLAS_STATUS_INVALID_VALUE;
  const int parts[] = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
  *value = parts[property];
  return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                                    int m, int n, int k, const float* alpha, const void* a,
                                    cudaDataType a_type, int lda, const void* b, cudaDataType b_type, int ldb,
                                    const float* beta, void* c, cudaDataType c_type, int ldc) {
  return cublasGemmEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type,
                      ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

inline cublasStatus_t cublasCgemmEx(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                                    int m, int n, int k, const cuComplex* alpha, const void* a,
                                    cudaDataType a_type, int lda, const void* b, cudaDataType b_type, int ldb,
                                    const cuComplex* beta, void* c, cudaDataType c_type, int ldc) {
  return cublasGemmEx(handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type,
                      ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

// The same products with fewer multiplications, which hipBLAS lacks.
#define cublasCgemm3m cublasCgemm
#define cublasZgemm3m cublasZgemm
#define cublasCgemm3mBatched cublasCgemmBatched
#define cublasCgemm3mStridedBatched cublasCgemmStridedBatched
