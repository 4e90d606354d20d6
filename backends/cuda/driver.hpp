// The CUDA driver API, loaded at run time so that programs start on machines without a driver.
#pragma once

#include <cuda.h>

#include "common/shared_library.hpp"
#include "seam/status.hpp"

// The driver function of that name, or null. The name is expanded first, since many stand for a "_v2".
#define POLYGPU_DRIVER_FUNCTION(name) POLYGPU_DRIVER_SYMBOL(name)
#define POLYGPU_DRIVER_SYMBOL(name) ::polygpu::backend::nvidia::driver().find<decltype(name)>(#name)

namespace polygpu::backend::nvidia {

inline const SharedLibrary& driver() {
  static const SharedLibrary library({"libcuda.so.1"});
  return library;
}

inline Status status_of(CUresult result) noexcept {
  if (result == CUDA_SUCCESS) return {};
  const char* name = "a CUDA driver error";
  if (const auto name_of = POLYGPU_DRIVER_FUNCTION(cuGetErrorName)) name_of(result, &name);
  return {result == CUDA_ERROR_OUT_OF_MEMORY ? Outcome::out_of_memory : Outcome::failure,
          static_cast<int>(result), name != nullptr ? name : "an unknown CUDA driver error"};
}

}  // namespace polygpu::backend::nvidia
