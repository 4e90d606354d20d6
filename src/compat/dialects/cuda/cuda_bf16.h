#pragma once

#include <cuda_fp16.h>

#if defined(POLYGPU_PORT_ON_HIP) && HIP_VERSION_MAJOR >= 6
#include <hip/hip_bf16.h>
#define PG_HAS_VENDORS_TYPES

using __nv_bfloat16 = __hip_bfloat16;
using __nv_bfloat162 = __hip_bfloat162;
#if HIP_VERSION >= 60200000
using __nv_bfloat16_raw = __hip_bfloat16_raw;
using __nv_bfloat162_raw = __hip_bfloat162_raw;
#endif
#endif

#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define PG_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define PG_NO_OPERATORS
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define PG_NO_PAIR_OPERATORS
#endif
#define PG_ONE __nv_bfloat16
#define PG_PAIR __nv_bfloat162
#define PG_ONE_RAW __nv_bfloat16_raw
#define PG_PAIR_RAW __nv_bfloat162_raw
#define PG_OTHER __half
#define PG_NAME(before, after) before##bfloat16##after
#define PG_NAME_OF_BOTH __bfloat162bfloat162
#include <polygpu/port/narrow_float.inc>

#ifndef CUDA_NO_BFLOAT16
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
#endif

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

// Programs test for it.
#define __CUDA_BF16_TYPES_EXIST__
