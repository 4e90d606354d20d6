#pragma once

#include <hip/hip_runtime.h>

#include <polygpu/port/blas.hpp>

// As in hipBLAS, it is only the number's bits unless the program asks for HIP's type.
#ifdef HIPBLAS_USE_HIP_HALF
#include <hip/hip_fp16.h>
using hipblasHalf = __half;
#else
using hipblasHalf = unsigned short;
#endif

using hipblasDatatype_t = polygpu::port::blas::DataType;
inline constexpr hipblasDatatype_t HIPBLAS_R_16F = polygpu::port::blas::real_16f;
inline constexpr hipblasDatatype_t HIPBLAS_R_16B = polygpu::port::blas::real_16bf;
inline constexpr hipblasDatatype_t HIPBLAS_R_32F = polygpu::port::blas::real_32f;
inline constexpr hipblasDatatype_t HIPBLAS_R_64F = polygpu::port::blas::real_64f;

// Macros, since some releases of HIP's own headers have some of these, with the same numbers.
#undef hipDataType
#undef HIP_R_16F
#undef HIP_R_16BF
#undef HIP_R_32F
#undef HIP_R_64F
#define hipDataType hipblasDatatype_t
#define HIP_R_16F HIPBLAS_R_16F
#define HIP_R_16BF HIPBLAS_R_16B
#define HIP_R_32F HIPBLAS_R_32F
#define HIP_R_64F HIPBLAS_R_64F

#define PG_BLAS(name) hipblas##name
#define PG_BLAS_CONSTANT(name) HIPBLAS_##name
#define PG_BLAS_PREFIX "HIPBLAS_"
#define PG_BLAS_STATUS_NAME hipblasStatusToString
#define PG_RUNTIME(name) hip##name
#define PG_HALF hipblasHalf
#include <polygpu/port/blas_names.inc>
