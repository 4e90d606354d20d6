#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <polygpu/port/blas.hpp>

using cudaDataType_t = polygpu::port::blas::DataType;
using cudaDataType = cudaDataType_t;
inline constexpr cudaDataType CUDA_R_16F = polygpu::port::blas::real_16f;
inline constexpr cudaDataType CUDA_R_16BF = polygpu::port::blas::real_16bf;
inline constexpr cudaDataType CUDA_R_32F = polygpu::port::blas::real_32f;
inline constexpr cudaDataType CUDA_R_64F = polygpu::port::blas::real_64f;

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
