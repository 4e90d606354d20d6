// What HIP's own headers leave to a program, or agree with if the program declares it too.
struct ihipStream_t;
typedef struct ihipStream_t* hipStream_t;  // NOLINT(modernize-use-using)

#include <hip/hip_runtime.h>

#include "expect.hpp"
#include "ordinary_names.inc"

typedef struct ihipEvent_t* hipEvent_t;  // NOLINT(modernize-use-using)
struct hipDeviceProp_t;

void try_hip_names() {
  expect("ordinary names in HIP", 132, count_ordinary_names());
  // As in code that was translated from CUDA.
  const hipError_t cudaError = hipStreamSynchronize(hipStreamDefault);
  const enum hipError_t expected = hipError_t::hipSuccess;
  expect("hipStreamDefault as a stream", expected, cudaError);
  static_assert(hipMemcpyKind::hipMemcpyDefault == 4);
}
