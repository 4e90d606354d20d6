#pragma once

#ifdef POLYGPU_PORT_ON_HIP
#error "cuFFT and hipFFT on AMD GPUs need ROCm's hipFFT: install hipfft-dev (on Debian, libhipfft-dev)"
#else
#include <cufft.h>
#include <hip/hip_complex.h>
#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>
#include <hipfft/hipfft-version.h>

#include <polygpu/port/fft_on_cuda.hpp>

// CUDA 13 has dropped these two.
#undef HIPFFT_INCOMPLETE_PARAMETER_LIST
#undef HIPFFT_PARSE_ERROR
#define HIPFFT_INCOMPLETE_PARAMETER_LIST (static_cast<cufftResult>(10))
#define HIPFFT_PARSE_ERROR (static_cast<cufftResult>(12))

#define PG_OURS(name) hipfft##name
#define PG_VENDORS(name) cufft##name
#include <polygpu/port/fft_handle.inc>

#define hipfftGetProperty cufftGetProperty
#define hipfftLibraryPropertyType libraryPropertyType
#define hipfftLibraryPropertyType_t libraryPropertyType_t
#define HIPFFT_MAJOR_VERSION MAJOR_VERSION
#define HIPFFT_MINOR_VERSION MINOR_VERSION
#define HIPFFT_PATCH_LEVEL PATCH_LEVEL

#define HIPFFT_H_
#endif
