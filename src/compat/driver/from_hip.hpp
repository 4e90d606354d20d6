// For HIP's calls that are made from the driver API: NVIDIA's own, or ours on the simulator. The driver's
// results have the numbers of HIP's errors.
#pragma once

#include <cuda.h>
#include <hip/hip_runtime.h>

#ifdef POLYGPU_PORT_ON_SIM
#define POLYGPU_DRIVER_FUNCTION(name) (&(name))
#else
#include "cuda/driver.hpp"
#endif

namespace polygpu::port::hip_dialect {

/// HIP has no contexts, so the current device's is made current first.
template <class Function, class... Arguments>
Error_t call_driver(Function* function, Arguments... arguments) {
  int device = 0;
  Error_t error = hipGetDevice(&device);
  if (error == hipSuccess) error = hipSetDevice(device);
  if (error != hipSuccess) return error;
  return function != nullptr ? static_cast<Error_t>(function(arguments...)) : hipErrorNotSupported;
}

}  // namespace polygpu::port::hip_dialect
