#pragma once

#ifdef __HIP_PLATFORM_NVIDIA__

// On an NVIDIA GPU hipBLAS only forwards to cuBLAS.
#include "cuda/blas_dialect.hpp"

#else

#include <hip/hip_version.h>

#include <string>
#include <string_view>
#include <vector>

#include "common/blas_functions.hpp"

namespace polygpu::backend {

inline constexpr std::string_view blas_library_name = "hipBLAS";

/// The names of every hipBLAS that is built on that major release of HIP; another would bring a second
/// runtime. Their numbers are 0 up to ROCm 5.5, 1 in the rest of ROCm 5, 2 in ROCm 6 and 3 in ROCm 7. A
/// distribution may mix minor releases, as Debian 13 does with HIP 5.7 and hipBLAS 5.5.
inline std::vector<std::string> hipblas_files(int hip_release) {
  std::vector<std::string> files;
  for (const int number : hip_release >= 6 ? std::vector{hip_release - 4} : std::vector{1, 0}) {
    const std::string file = "libhipblas.so." + std::to_string(number);
    files.insert(files.end(), {file, POLYGPU_VENDOR_LIBRARY_DIR "/" + file});
  }
  return files;
}

// The numbers are the values of its enumerators. ROCm 7 gave hipblasGemmEx the types that CUDA numbers, under
// the old name.
inline BlasDialect blas_dialect() {
  constexpr bool has_new_types = HIP_VERSION_MAJOR >= 7;
  return {
      .files = hipblas_files(HIP_VERSION_MAJOR),
      .create = "hipblasCreate",
      .set_stream = "hipblasSetStream",
      .destroy = "hipblasDestroy",
      .sgemm = "hipblasSgemm",
      .dgemm = "hipblasDgemm",
      .gemm_ex = "hipblasGemmEx",
      .sgemm_batches = "hipblasSgemmStridedBatched",
      .dgemm_batches = "hipblasDgemmStridedBatched",
      .gemm_ex_batches = "hipblasGemmStridedBatchedEx",
      .not_transposed = 111,
      .transposed = 112,
      .float16 = has_new_types ? 2 : 150,
      .bfloat16 = has_new_types ? 14 : 168,
      .float32 = has_new_types ? 0 : 151,
      .compute_float32 = has_new_types ? 2 : 151,
      .default_algorithm = 160,
      .allocation_failed = 2,
      .not_supported = 7,
  };
}

// These have been checked against ROCm 7's header alone, so no older library is looked for.
inline BlasLtDialect blas_lt_dialect() {
  const std::string file = "libhipblaslt.so." + std::to_string(HIP_VERSION_MAJOR - 6);
  std::vector<std::string> files;
  if (HIP_VERSION_MAJOR >= 7) files = {file, POLYGPU_VENDOR_LIBRARY_DIR "/" + file};
  return {
      .files = files,
      .prefix = "hipblasLt",
      .compute_float32 = 2,
      .a_operation = 0,
      .b_operation = 1,
      .epilogue = 2,
      .bias = 3,
      .batch_count = 0,
      .batch_stride = 1,
      .alignments = {},
      .candidate_words = 7,
  };
}

}  // namespace polygpu::backend

#endif
