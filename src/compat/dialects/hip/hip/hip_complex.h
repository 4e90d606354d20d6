#pragma once

#include <cuComplex.h>
#include <hip/hip_runtime.h>

#include <polygpu/port/complex_on_cuda.hpp>

__host__ __device__ inline float hipCsqabsf(hipFloatComplex a) { return a.x * a.x + a.y * a.y; }
__host__ __device__ inline double hipCsqabs(hipDoubleComplex a) { return a.x * a.x + a.y * a.y; }
