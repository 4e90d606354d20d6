#pragma once

#include <cuda_runtime.h>

#ifdef POLYGPU_PORT_ON_HIP
#include <hip/hip_fp16.h>

#include <polygpu/port/narrow_float.hpp>

template <class = void>
POLYGPU_HOST_DEVICE __half __double2half(double value) {
  return __float2half(polygpu::port::round_to_odd(value));
}
#else
#include <polygpu/port/narrow_float.hpp>

using __half = polygpu::port::NarrowFloat<polygpu::Half>;
using __half2 = polygpu::port::NarrowPair<polygpu::Half>;
using __half_raw = polygpu::port::NarrowBits<polygpu::Half>;
using __half2_raw = polygpu::port::NarrowPairBits<polygpu::Half>;
POLYGPU_NARROW_CONVERSIONS(half, __half, __half2)
#endif

using half = __half;
using half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
