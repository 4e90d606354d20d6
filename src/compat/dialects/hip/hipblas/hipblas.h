#pragma once

#include <hip/hip_complex.h>
#include <hip/hip_runtime.h>

#include <polygpu/port/blas.hpp>

// Before ROCm 6, HIP's own type lacks most of the values.
#if defined(POLYGPU_PORT_ON_SIM) || (defined(POLYGPU_PORT_ON_HIP) && HIP_VERSION_MAJOR < 6)
#include <polygpu/port/data_types.hpp>
#endif
#if !defined(POLYGPU_PORT_ON_HIP) || HIP_VERSION_MAJOR < 6
#include <polygpu/port/data_types_on_cuda.hpp>
#endif

// As in hipBLAS, it is only the number's bits unless the program asks for HIP's type.
#ifdef HIPBLAS_USE_HIP_HALF
#include <hip/hip_fp16.h>
using hipblasHalf = __half;
#else
using hipblasHalf = unsigned short;
#endif

using hipblasInt8 = std::int8_t;
using hipblasStride = std::int64_t;

struct hipblasBfloat16 {
  std::uint16_t data;
};

// The names from before hipBLAS 3.
using hipblasComplex = hipComplex;
using hipblasDoubleComplex = hipDoubleComplex;
using hipblasDatatype_t = hipDataType;
inline constexpr auto HIPBLAS_R_16F = HIP_R_16F, HIPBLAS_R_16B = HIP_R_16BF, HIPBLAS_R_32F = HIP_R_32F,
                      HIPBLAS_R_64F = HIP_R_64F, HIPBLAS_C_16F = HIP_C_16F, HIPBLAS_C_16B = HIP_C_16BF,
                      HIPBLAS_C_32F = HIP_C_32F, HIPBLAS_C_64F = HIP_C_64F, HIPBLAS_R_8I = HIP_R_8I,
                      HIPBLAS_R_8U = HIP_R_8U, HIPBLAS_R_32I = HIP_R_32I, HIPBLAS_R_32U = HIP_R_32U,
                      HIPBLAS_C_8I = HIP_C_8I, HIPBLAS_C_8U = HIP_C_8U, HIPBLAS_C_32I = HIP_C_32I,
                      HIPBLAS_C_32U = HIP_C_32U;

namespace polygpu::port::blas::hipblas_dialect {
using DataType = hipDataType;
using Half = hipblasHalf;
using Complex = hipComplex;
using DoubleComplex = hipDoubleComplex;
}  // namespace polygpu::port::blas::hipblas_dialect

#define PG_BLAS(name) hipblas##name
#define PG_BLAS_CONSTANT(name) HIPBLAS_##name
#define PG_BLAS_PREFIX "HIPBLAS_"
#define PG_BLAS_STATUS_NAME hipblasStatusToString
#define PG_CUBLAS_ONLY(...)
#define PG_RUNTIME(name) hip##name
#include <polygpu/port/blas_names.inc>

inline constexpr hipblasMath_t HIPBLAS_XF32_XDL_MATH = HIPBLAS_TF32_TENSOR_OP_MATH;

// Programs list these among the statuses, but never get one.
inline constexpr auto HIPBLAS_STATUS_HANDLE_IS_NULLPTR = static_cast<hipblasStatus_t>(9);
inline constexpr auto HIPBLAS_STATUS_INVALID_ENUM = static_cast<hipblasStatus_t>(10);
inline constexpr auto HIPBLAS_STATUS_UNKNOWN = static_cast<hipblasStatus_t>(12);
