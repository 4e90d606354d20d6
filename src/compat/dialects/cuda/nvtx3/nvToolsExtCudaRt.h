#pragma once

#include <cuda.h>
#include <polygpu/port/nvtx.h>
#include <polygpu/port/nvtx_cuda.h>

#ifdef __cplusplus
#include <driver_types.h>
#endif
