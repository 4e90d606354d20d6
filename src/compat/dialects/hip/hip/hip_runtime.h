#pragma once

#include <cuda_runtime.h>
#include <hip/hip_version.h>

#include <polygpu/port/hip_dialect.hpp>

#ifdef __CUDACC__
#include <polygpu/port/hip_language.hpp>
#endif
