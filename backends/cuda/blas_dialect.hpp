#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <string_view>

#include "common/blas_functions.hpp"

namespace polygpu::backend {

inline constexpr std::string_view blas_library_name = "cuBLAS";

// The file is that of the CUDA major version that we link. The numbers are the values of cuBLAS's
// enumerators.
inline BlasDialect blas_dialect() {
  const std::string file = "libcublas.so." + std::to_string(CUDART_VERSION / 1000);
  return {
      .files = {file, POLYGPU_VENDOR_LIBRARY_DIR "/" + file},
      .create = "cublasCreate_v2",
      .set_stream = "cublasSetStream_v2",
      .destroy = "cublasDestroy_v2",
      .sgemm = "cublasSgemm_v2",
      .dgemm = "cublasDgemm_v2",
      .gemm_ex = "cublasGemmEx",
      .sgemm_batches = "cublasSgemmStridedBatched",
      .dgemm_batches = "cublasDgemmStridedBatched",
      .gemm_ex_batches = "cublasGemmStridedBatchedEx",
      .not_transposed = 0,
      .transposed = 1,
      .float16 = 2,
      .bfloat16 = 14,
      .float32 = 0,
      .compute_float32 = 68,
      .default_algorithm = -1,
      .allocation_failed = 3,
      .not_supported = 15,
  };
}

inline BlasLtDialect blas_lt_dialect() {
  const std::string file = "libcublasLt.so." + std::to_string(CUDART_VERSION / 1000);
  return {
      .files = {file, POLYGPU_VENDOR_LIBRARY_DIR "/" + file},
      .prefix = "cublasLt",
      .compute_float32 = 68,
      .a_operation = 3,
      .b_operation = 4,
      .epilogue = 7,
      .bias = 8,
      .batch_count = 5,
      .batch_stride = 6,
      .alignments = {5, 6, 7, 8},
      .candidate_words = 12,
  };
}

}  // namespace polygpu::backend
