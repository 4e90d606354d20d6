#pragma once

#include <cuda_runtime.h>

#if defined(POLYGPU_PORT_ON_HIP) && HIP_VERSION_MAJOR >= 6
#include <hip/hip_bf16.h>

using __nv_bfloat16 = __hip_bfloat16;
using __nv_bfloat162 = __hip_bfloat162;
#else
#include <polygpu/port/narrow_float.hpp>

using __nv_bfloat16 = polygpu::port::NarrowFloat<polygpu::BFloat16>;
using __nv_bfloat162 = polygpu::port::NarrowPair<polygpu::BFloat16>;
using __nv_bfloat16_raw = polygpu::port::NarrowBits<polygpu::BFloat16>;
using __nv_bfloat162_raw = polygpu::port::NarrowPairBits<polygpu::BFloat16>;
POLYGPU_NARROW_CONVERSIONS(bfloat16, __nv_bfloat16, __nv_bfloat162)
#endif

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
