#pragma once

#ifdef POLYGPU_PORT_ON_HIP
#error "hipBLASLt is not installed. It is ROCm's package hipblaslt-dev, and Debian's libhipblaslt-dev"
#endif

#include <hip/hip_fp16.h>
#include <hipblas/hipblas.h>

#include <polygpu/port/blas_lt.hpp>

#define PG_BLAS(name) hipblas##name
#define PG_LT_CONSTANT(name) HIPBLASLT_##name
#include <polygpu/port/blas_lt_names.inc>

using hipblasLtHalf = __half;
using hipblasLtFloat = float;
using hipblasLtInt8 = std::int8_t;
using hipblasLtInt32 = std::int32_t;
