#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <library_types.h>

#include <polygpu/port/blas.hpp>

#define PG_BLAS(name) cublas##name
#define PG_BLAS_CONSTANT(name) CUBLAS_##name
#define PG_BLAS_PREFIX "CUBLAS_"
#define PG_BLAS_STATUS_NAME cublasGetStatusName
#define PG_RUNTIME(name) cuda##name
#define PG_HALF __half
#include <polygpu/port/blas_names.inc>

inline const char* cublasGetStatusString(cublasStatus_t status) { return cublasGetStatusName(status); }

#define CUBLAS_API_H_
#define CUBLAS_VERSION 120000
