#pragma once

#include <cuda_runtime_api.h>

#define POLYGPU_BACKEND_CUDA 1
/// The vendor's spelling of a runtime name: POLYGPU_VENDOR(Malloc) is cudaMalloc.
#define POLYGPU_VENDOR(name) cuda##name
