// The library under test, by either vendor's names.
#pragma once

#ifdef TEST_HIP_NAMES
#define HIPBLAS_USE_HIP_HALF
#include <hipblas/hipblas.h>
#include <hipblaslt/hipblaslt.h>
#define BLAS(name) hipblas##name
#define BLAS_CONSTANT(name) HIPBLAS_##name
#define LT_CONSTANT(name) HIPBLASLT_##name
#else
#include <cublasLt.h>
#include <cublas_v2.h>
#define BLAS(name) cublas##name
#define BLAS_CONSTANT(name) CUBLAS_##name
#define LT_CONSTANT(name) CUBLASLT_##name
#endif

#include <cuComplex.h>
#include <cuda_runtime.h>
#include <library_types.h>
