#pragma once

#include <cuComplex.h>
#include <cuda_runtime.h>
#include <library_types.h>
#include <stdint.h>
#include <stdio.h>

// Those of CUDA 12.0.
#define CUSPARSE_VER_MAJOR 12
#define CUSPARSE_VER_MINOR 0
#define CUSPARSE_VER_PATCH 0
#define CUSPARSE_VER_BUILD 0
#define CUSPARSE_VERSION 12000

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/port/sparse.hpp>
#else
// If it saw this macro, hipSPARSE's header would declare what it has on NVIDIA GPUs.
#pragma push_macro("CUDART_VERSION")
#undef CUDART_VERSION
#include <hipsparse/hipsparse.h>
#pragma pop_macro("CUDART_VERSION")

#ifdef hipsparseVersionMajor  // Otherwise an #error has said that hipSPARSE is not installed.
#include <polygpu/port/sparse_on_hip.hpp>
#define cusparseSpMatSetAttribute hipsparseSpMatSetAttribute

inline hipsparseStatus_t cusparseGetProperty(libraryPropertyType property, int* value) {
  const int parts[] = {CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH};
  if (value == nullptr || property > PATCH_LEVEL) return HIPSPARSE_STATUS_INVALID_VALUE;
  *value = parts[property];
  return HIPSPARSE_STATUS_SUCCESS;
}
#endif
#endif

#define CUSPARSEAPI
#define CUSPARSE_H_
