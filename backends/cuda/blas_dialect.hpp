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

}  // namespace polygpu::backend
