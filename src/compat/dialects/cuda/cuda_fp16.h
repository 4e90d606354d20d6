#pragma once

#include <cuda_runtime.h>

#ifdef POLYGPU_PORT_ON_HIP
#include <hip/hip_fp16.h>
#define PG_HAS_VENDORS_TYPES

#if defined(__HIP__) && HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR <= 2
// Its hrcp calls this, which Debian's device library lacks.
extern "C" __device__ inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 x) { return 1 / x; }
#endif
#endif

#include <polygpu/port/narrow_arithmetic.hpp>

#if defined(POLYGPU_PORT_ON_SIM) || HIP_VERSION_MAJOR < 6
struct __nv_bfloat16;
#endif

#if defined(__CUDA_NO_HALF_CONVERSIONS__) || defined(__HIP_NO_HALF_CONVERSIONS__)
#define PG_NO_CONVERSIONS
#endif
#if defined(__CUDA_NO_HALF_OPERATORS__) || defined(__HIP_NO_HALF_OPERATORS__)
#define PG_NO_OPERATORS
#endif
#if defined(__CUDA_NO_HALF2_OPERATORS__) || defined(__HIP_NO_HALF_OPERATORS__)
#define PG_NO_PAIR_OPERATORS
#endif
#define PG_ONE __half
#define PG_PAIR __half2
#define PG_ONE_RAW __half_raw
#define PG_PAIR_RAW __half2_raw
#define PG_OTHER __nv_bfloat16
#define PG_NAME(before, after) before##half##after
#define PG_NAME_OF_BOTH __half2half2
#include <polygpu/port/narrow_float.inc>

#ifdef POLYGPU_PORT_ON_HIP
#include <polygpu/port/half_rounding_on_rocm.hpp>
#endif

#ifndef CUDA_NO_HALF
using half = __half;
using half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_half_raw = __half_raw;
using __nv_half2_raw = __half2_raw;
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

// Programs test for it.
#define __CUDA_FP16_TYPES_EXIST__
