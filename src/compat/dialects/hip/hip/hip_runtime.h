#pragma once

// A file that starts with HIP's header gets AMD's vector types, unless it is declared to be for NVIDIA GPUs.
#if defined(POLYGPU_PORT_ON_SIM) && !defined(__HIP_PLATFORM_NVIDIA__)
#define POLYGPU_SIM_HIP_VECTORS
#endif

#include <cuda_runtime.h>
#include <hip/hip_version.h>

#include <polygpu/port/hip_dialect.hpp>
#include <polygpu/port/hip_modules.hpp>
#include <polygpu/port/hip_textures.hpp>

#ifdef __CUDACC__
#include <polygpu/port/hip_language.hpp>
#endif
