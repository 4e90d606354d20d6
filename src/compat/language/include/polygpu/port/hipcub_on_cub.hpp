// What each of hipCUB's headers begins with away from AMD GPUs.
#pragma once

#if __has_include(<cub/version.cuh>)
#include <hip/hip_runtime.h>

#include <cub/thread/thread_operators.cuh>
#include <cub/util_debug.cuh>
#include <cub/version.cuh>

namespace hipcub = cub;

#define HipcubDebug CubDebug
// CUB's warps have 32 lanes, also where the simulated device has 64.
#define HIPCUB_WARP_THREADS 32
#define HIPCUB_DEVICE_WARP_THREADS 32
#define HIPCUB_HOST_WARP_THREADS 32
#define HIPCUB_HOST __host__
#define HIPCUB_DEVICE __device__
#define HIPCUB_HOST_DEVICE __host__ __device__
#define HIPCUB_FORCEINLINE __forceinline__

// hipCUB still has what CUB 3 has dropped for libcu++'s. In a namespace of their own, these give way to a
// program's stand-ins.
#if CUB_VERSION >= 300000
#include <cuda/functional>

namespace cub {
namespace polygpu_retired {

using Equality = ::cuda::std::equal_to<>;
using Inequality = ::cuda::std::not_equal_to<>;
using Sum = ::cuda::std::plus<>;
using Difference = ::cuda::std::minus<>;
using Division = ::cuda::std::divides<>;
using Max = ::cuda::maximum<>;
using Min = ::cuda::minimum<>;

}  // namespace polygpu_retired
using namespace polygpu_retired;
}  // namespace cub
#endif

#else
#error "hipCUB is not supported here: it needs CUB, which this polygpu was built without"
#endif
