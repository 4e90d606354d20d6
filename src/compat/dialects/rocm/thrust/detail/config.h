// Every header of rocThrust begins with this one. It takes CUDA's macros to mean that nvcc is compiling it,
// and would then look for NVIDIA's CUB, so it must not see ours.
#pragma once

#pragma push_macro("__CUDACC__")
#pragma push_macro("__CUDA_ARCH__")
#pragma push_macro("__NVCC__")
#undef __CUDACC__
#undef __CUDA_ARCH__
#undef __NVCC__
#include_next <thrust/detail/config.h>
#pragma pop_macro("__NVCC__")
#pragma pop_macro("__CUDA_ARCH__")
#pragma pop_macro("__CUDACC__")

// thrust::cuda::par and its kin.
#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_HIP
THRUST_NAMESPACE_BEGIN
namespace hip {}
namespace cuda = hip;
namespace system {
namespace hip {}
namespace cuda = hip;
}  // namespace system
THRUST_NAMESPACE_END
#endif
