// What each header of thrust/system/hip begins with away from AMD GPUs: thrust::hip::par and its kin.
#pragma once

#include <hip/hip_runtime.h>
#include <thrust/system/cuda/error.h>

THRUST_NAMESPACE_BEGIN
namespace cuda {}
namespace hip = cuda;
namespace system {
namespace hip = cuda;
inline const error_category& hip_category() { return cuda_category(); }
}  // namespace system
using system::hip_category;
THRUST_NAMESPACE_END
