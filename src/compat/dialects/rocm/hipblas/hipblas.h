// hipBLAS's own header, and then the names that its release lacks.
#pragma once

#include_next <hipblas/hipblas.h>

#if !defined(hipblasVersionMajor)
// hipBLAS is not installed, so that header was ours, which lacks none.
#elif hipblasVersionMajor >= 3
typedef hipDataType hipblasDatatype_t;
#elif defined(__cplusplus)
/// Before hipBLAS 3, a handle always has a workspace of its own.
inline hipblasStatus_t hipblasSetWorkspace(hipblasHandle_t handle, void*, size_t) {
  return handle != nullptr ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_NOT_INITIALIZED;
}
#endif
