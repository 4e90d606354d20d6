#pragma once

#include <cublas_v2.h>

#include <polygpu/port/blas_lt.hpp>

#define PG_BLAS(name) cublas##name
#define PG_LT_CONSTANT(name) CUBLASLT_##name
#include <polygpu/port/blas_lt_names.inc>

// For a preference's mask, which is only a hint to any library but cuBLASLt.
enum cublasLtReductionScheme_t {
  CUBLASLT_REDUCTION_SCHEME_NONE = 0,
  CUBLASLT_REDUCTION_SCHEME_INPLACE = 1,
  CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE = 2,
  CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE = 4,
  CUBLASLT_REDUCTION_SCHEME_MASK = 7
};

inline const char* cublasLtGetStatusName(cublasStatus_t status) { return cublasGetStatusName(status); }
inline const char* cublasLtGetStatusString(cublasStatus_t status) { return cublasGetStatusString(status); }
inline std::size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
inline std::size_t cublasLtGetCudartVersion() { return CUDART_VERSION; }

inline cublasStatus_t cublasLtGetProperty(libraryPropertyType property, int* value) {
  return cublasGetProperty(property, value);
}
