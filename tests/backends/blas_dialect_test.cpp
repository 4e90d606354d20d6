// Our declarations of the vendor's BLAS against its own header, where that is installed.
#include <polygpu/backend/runtime.hpp>

#include "calling_convention.hpp"
#include "support.hpp"

// The two Lt libraries differ in their prefixes alone: `lt` is that of functions, and `LT` that of constants.
#define CHECK_BLAS_LT(lt, LT, float32_type, float16_type, bfloat16_type, compute_type)                      \
  namespace ours_lt = pg::backend::blas_lt;                                                                 \
  STATIC_REQUIRE(test::is_called_alike<ours_lt::Create, decltype(lt##Create)>);                             \
  STATIC_REQUIRE(test::is_called_alike<ours_lt::CreateLayout, decltype(lt##MatrixLayoutCreate)>);           \
  STATIC_REQUIRE(test::is_called_alike<ours_lt::CreateOperation, decltype(lt##MatmulDescCreate)>);          \
  STATIC_REQUIRE(test::is_called_alike<ours_lt::CreatePreference, decltype(lt##MatmulPreferenceCreate)>);   \
  STATIC_REQUIRE(test::is_called_alike<ours_lt::SetAttribute, decltype(lt##MatrixLayoutSetAttribute)>);     \
  STATIC_REQUIRE(test::is_called_alike<ours_lt::SetAttribute, decltype(lt##MatmulDescSetAttribute)>);       \
  STATIC_REQUIRE(test::is_called_alike<ours_lt::SetAttribute, decltype(lt##MatmulPreferenceSetAttribute)>); \
  STATIC_REQUIRE(test::is_called_alike<ours_lt::DestroyDescriptor, decltype(lt##MatmulDescDestroy)>);       \
  STATIC_REQUIRE(test::is_called_alike<ours_lt::FindAlgorithms, decltype(lt##MatmulAlgoGetHeuristic)>);     \
  STATIC_REQUIRE(test::is_called_alike<ours_lt::Matmul, decltype(lt##Matmul)>);                             \
  STATIC_REQUIRE(offsetof(lt##MatmulHeuristicResult_t, algo) == 0);                                         \
  const pg::backend::BlasLtDialect dialect = pg::backend::blas_lt_dialect();                                \
  CHECK(dialect.candidate_words * sizeof(ours_lt::CandidateWord) == sizeof(lt##MatmulHeuristicResult_t));   \
  CHECK(sizeof(pg::backend::BlasAlgorithm) >= sizeof(lt##MatmulHeuristicResult_t));                         \
  CHECK(dialect.prefix == #lt);                                                                             \
  CHECK(std::vector{ours_lt::float32, ours_lt::float16, ours_lt::bfloat16, dialect.compute_float32} ==      \
        std::vector<int>{float32_type, float16_type, bfloat16_type, compute_type});                         \
  CHECK(std::vector{dialect.a_operation, dialect.b_operation, dialect.epilogue, dialect.bias,               \
                    dialect.batch_count, dialect.batch_stride, ours_lt::max_workspace_bytes} ==             \
        std::vector<int>{LT##_MATMUL_DESC_TRANSA, LT##_MATMUL_DESC_TRANSB, LT##_MATMUL_DESC_EPILOGUE,       \
                         LT##_MATMUL_DESC_BIAS_POINTER, LT##_MATRIX_LAYOUT_BATCH_COUNT,                     \
                         LT##_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, LT##_MATMUL_PREF_MAX_WORKSPACE_BYTES});   \
  CHECK(std::vector{ours_lt::applies_relu, ours_lt::adds_bias, ours_lt::applies_gelu,                       \
                    ours_lt::applies_relu | ours_lt::adds_bias,                                             \
                    ours_lt::applies_gelu | ours_lt::adds_bias} ==                                          \
        std::vector<int>{LT##_EPILOGUE_RELU, LT##_EPILOGUE_BIAS, LT##_EPILOGUE_GELU,                        \
                         LT##_EPILOGUE_RELU_BIAS, LT##_EPILOGUE_GELU_BIAS})

#if defined(CUDART_VERSION) && __has_include(<cublas_v2.h>)

#include <cublasLt.h>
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
  STATIC_REQUIRE(is_called_alike<blas::GemmBatches<float>, decltype(cublasSgemmStridedBatched)>);
  STATIC_REQUIRE(is_called_alike<blas::GemmBatches<double>, decltype(cublasDgemmStridedBatched)>);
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
  CHECK_BLAS_LT(cublasLt, CUBLASLT, CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  CHECK(dialect.alignments == std::vector<int>{CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES,
                                               CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                                               CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES,
                                               CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES});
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
#if __has_include(<hipblaslt/hipblaslt.h>) && HIP_VERSION_MAJOR >= 7
#include <hipblaslt/hipblaslt.h>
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
  STATIC_REQUIRE(test::is_called_alike<blas::GemmBatches<float>, decltype(hipblasSgemmStridedBatched)>);
  STATIC_REQUIRE(test::is_called_alike<blas::GemmBatches<double>, decltype(hipblasDgemmStridedBatched)>);
  STATIC_REQUIRE(test::is_called_alike<blas::GemmExBatches, decltype(hipblasGemmStridedBatchedEx)>);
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
#ifdef HIPBLASLT_VERSION_MAJOR
  CHECK_BLAS_LT(hipblasLt, HIPBLASLT, HIP_R_32F, HIP_R_16F, HIP_R_16BF, HIPBLAS_COMPUTE_32F);
  CHECK(dialect.files.front() == "libhipblaslt.so." + std::to_string(HIPBLASLT_VERSION_MAJOR));
#endif
#else
  test::report_skip("it needs hipblas.h of ROCm 6 or later");
#endif
}

#endif
