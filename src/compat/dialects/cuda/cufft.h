#pragma once

#include <cuComplex.h>
#include <cuda_runtime.h>
#include <library_types.h>

// Those of CUDA 12.0.
#define CUFFT_VER_MAJOR 11
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VER_BUILD 0
#define CUFFT_VERSION 11000

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/port/fft.hpp>
#include <polygpu/port/fft_is_built.hpp>
#else
#include <hipfft/hipfft.h>

#ifdef HIPFFT_FORWARD  // Otherwise an #error has said that hipFFT is not installed.
#include <polygpu/port/fft_on_hip.hpp>
#define CUFFT_LICENSE_ERROR (static_cast<hipfftResult>(15))

#define PG_OURS(name) cufft##name
#define PG_VENDORS(name) hipfft##name
#include <polygpu/port/fft_handle.inc>

inline hipfftResult cufftGetProperty(libraryPropertyType property, int* value) {
  return hipfftGetProperty(static_cast<hipfftLibraryPropertyType>(property), value);
}
#endif
#endif

// Programs for CUDA 13 name these among the errors.
#define CUFFT_MISSING_DEPENDENCY (static_cast<cufftResult>(17))
#define CUFFT_NVRTC_FAILURE (static_cast<cufftResult>(18))
#define CUFFT_NVJITLINK_FAILURE (static_cast<cufftResult>(19))
#define CUFFT_NVSHMEM_FAILURE (static_cast<cufftResult>(20))
#define MAX_CUFFT_ERROR 0x11

#define CUFFTAPI
#define _CUFFT_H_
