// The kernel language's qualifiers.
#pragma once

#ifdef POLYGPU_REWRITING
// The rewriter finds these words in the preprocessor's output.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
#define __launch_bounds__ __launch_bounds__
#else
#define __global__
#define __device__
#define __host__
// A block stays on one host thread, and a host thread runs one block at a time.
#define __shared__ thread_local
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __forceinline__ inline
#define __grid_constant__
#define __align__(bytes) __attribute__((aligned(bytes)))
