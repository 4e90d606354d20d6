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
