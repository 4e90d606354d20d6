#pragma once

#include <cuda_runtime.h>

// Before ROCm 6, HIP's own type lacks most of the values.
#if defined(POLYGPU_PORT_ON_HIP) && HIP_VERSION_MAJOR >= 6
#include <hip/library_types.h>

#include <polygpu/port/data_types_on_hip.hpp>
#define cudaDataType_t hipDataType
#define CUDA_R_8F_E4M3 (static_cast<hipDataType>(28))  // Only later releases name these two.
#define CUDA_R_8F_E5M2 (static_cast<hipDataType>(29))
#else
#include <polygpu/port/data_types.hpp>
#endif

enum libraryPropertyType_t { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL };
using libraryPropertyType = libraryPropertyType_t;
