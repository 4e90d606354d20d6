#pragma once

#include <cuda.h>
#include <polygpu/port/nvtx.h>
#include <polygpu/port/nvtx_cuda.h>
