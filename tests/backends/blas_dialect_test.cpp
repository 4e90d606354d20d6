// Our declarations of the vendor's BLAS against its own header, where that is installed.
#include <polygpu/backend/runtime.hpp>

#include "calling_convention.hpp"
#include "support.hpp"

#if defined(CUDART_VERSION) && __has_include(<cublas_v2.h>)

#include <cublas_v2.h>

#define POLYGPU_VENDOR_LIBRARY_DIR ""
#include "cuda/blas_dialect.hpp"

#define SPELLING(name) SPELLING_EXPANDED(name)
#define SPELLING_EXPANDED(name) std::string(#name)

using test::is_called_alike;

TEST_CASE("our cuBLAS declarations agree with cublas_v2.h", "[backends]") {
  namespace blas = pg::backend::blas;
  STATIC_REQUIRE(is_called_alike<blas::Create, decltype(cublasCreate)>);
  STATIC_REQUIRE(is_called_alike<blas::SetStream, decltype(cublasSetStream)>);
  STATIC_REQUIRE(is_called_alike<blas::Destroy, decltype(cublasDestroy)>);
  STATIC_REQUIRE(is_called_alike<blas::Gemm<float>, decltype(cublasSgemm)>);
  STATIC_REQUIRE(is_called_alike<blas::Gemm<double>, decltype(cublasDgemm)>);
  const pg::backend::BlasDialect ours = pg::backend::blas_dialect();
  CHECK(ours.create == SPELLING(cublasCreate));
  CHECK(ours.destroy == SPELLING(cublasDestroy));
  CHECK(ours.set_stream == SPELLING(cublasSetStream));
  CHECK(ours.sgemm == SPELLING(cublasSgemm));
  CHECK(ours.dgemm == SPELLING(cublasDgemm));
  CHECK(std::vector{ours.not_transposed, ours.transposed, ours.float16, ours.bfloat16, ours.float32,
                    ours.compute_float32, ours.default_algorithm, ours.allocation_failed,
                    ours.not_supported} ==
        std::vector<int>{CUBLAS_OP_N, CUBLAS_OP_T, CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F,
                         CUBLAS_GEMM_DEFAULT, CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_NOT_SUPPORTED});
}

#else

TEST_CASE("our cuBLAS declarations agree with cublas_v2.h", "[backends]") {
  test::report_skip("it needs cublas_v2.h");
}

#endif

#ifdef __HIP_PLATFORM_AMD__

#define POLYGPU_VENDOR_LIBRARY_DIR "/rocm"
#include "hip/blas_dialect.hpp"

TEST_CASE("every hipBLAS of the HIP release is looked for, and no other", "[backends]") {
  using Names = std::vector<std::string>;
  CHECK(pg::backend::hipblas_files(5) ==
        Names{"libhipblas.so.1", "/rocm/libhipblas.so.1", "libhipblas.so.0", "/rocm/libhipblas.so.0"});
  CHECK(pg::backend::hipblas_files(6) == Names{"libhipblas.so.2", "/rocm/libhipblas.so.2"});
  CHECK(pg::backend::hipblas_files(7) == Names{"libhipblas.so.3", "/rocm/libhipblas.so.3"});
}

#if __has_include(<hipblas/hipblas.h>) && HIP_VERSION_MAJOR >= 6
#include <hipblas/hipblas.h>
#endif

TEST_CASE("our hipBLAS declarations agree with hipblas.h", "[backends]") {
#ifdef hipblasVersionMajor
  namespace blas = pg::backend::blas;
  STATIC_REQUIRE(test::is_called_alike<blas::Create, decltype(hipblasCreate)>);
  STATIC_REQUIRE(test::is_called_alike<blas::SetStream, decltype(hipblasSetStream)>);
  STATIC_REQUIRE(test::is_called_alike<blas::Destroy, decltype(hipblasDestroy)>);
  STATIC_REQUIRE(test::is_called_alike<blas::Gemm<float>, decltype(hipblasSgemm)>);
  STATIC_REQUIRE(test::is_called_alike<blas::Gemm<double>, decltype(hipblasDgemm)>);
  STATIC_REQUIRE(test::is_called_alike<blas::GemmEx, decltype(hipblasGemmEx)>);
  const pg::backend::BlasDialect ours = pg::backend::blas_dialect();
  CHECK(ours.files.front() == "libhipblas.so." + std::to_string(hipblasVersionMajor));
  CHECK(std::vector{ours.not_transposed, ours.transposed, ours.default_algorithm, ours.allocation_failed,
                    ours.not_supported} == std::vector<int>{HIPBLAS_OP_N, HIPBLAS_OP_T, HIPBLAS_GEMM_DEFAULT,
                                                            HIPBLAS_STATUS_ALLOC_FAILED,
                                                            HIPBLAS_STATUS_NOT_SUPPORTED});
  const std::vector types{ours.float16, ours.bfloat16, ours.float32, ours.compute_float32};
#if hipblasVersionMajor >= 3
  CHECK(types == std::vector<int>{HIP_R_16F, HIP_R_16BF, HIP_R_32F, HIPBLAS_COMPUTE_32F});
#else
  CHECK(types == std::vector<int>{HIPBLAS_R_16F, HIPBLAS_R_16B, HIPBLAS_R_32F, HIPBLAS_R_32F});
#endif
#else
  test::report_skip("it needs hipblas.h of ROCm 6 or later");
#endif
}

#endif
