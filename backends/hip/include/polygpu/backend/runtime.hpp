#pragma once

#ifdef __HIP_PLATFORM_NVIDIA__
#include <polygpu/backend/hip5_on_cuda.h>
#else
#include <polygpu/backend/before_rocm.hpp>
// Only then:
#include <hip/hip_runtime.h>
#endif

#define POLYGPU_BACKEND_HIP 1
/// The vendor's spelling of a runtime name: POLYGPU_VENDOR(Malloc) is hipMalloc.
#define POLYGPU_VENDOR(name) hip##name
