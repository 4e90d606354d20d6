#pragma once

#include <hip/hip_runtime.h>
// HIP's header comes first, since the first decides which vector types a file gets.
#include <cuda_fp16.h>

#define HIPRT_ZERO_FP16 CUDART_ZERO_FP16
#define HIPRT_NEG_ZERO_FP16 CUDART_NEG_ZERO_FP16
#define HIPRT_MIN_DENORM_FP16 CUDART_MIN_DENORM_FP16
#define HIPRT_ONE_FP16 CUDART_ONE_FP16
#define HIPRT_MAX_NORMAL_FP16 CUDART_MAX_NORMAL_FP16
#define HIPRT_INF_FP16 CUDART_INF_FP16
#define HIPRT_NAN_FP16 CUDART_NAN_FP16

template <class = void>
__host__ __device__ __half2 __hisinf2(__half2 pair) {
  return __floats2half2_rn(__hisinf(pair.x) != 0 ? 1.0F : 0.0F, __hisinf(pair.y) != 0 ? 1.0F : 0.0F);
}

/// The dot product of two pairs, plus a number. If `is_clamped`, the result is brought into [0, 1].
template <class = void>
__host__ __device__ float amd_mixed_dot(__half2 a, __half2 b, float sum, bool is_clamped) {
  sum += __low2float(a) * __low2float(b) + __high2float(a) * __high2float(b);
  return is_clamped ? fminf(fmaxf(sum, 0), 1) : sum;
}
