#pragma once

#ifdef POLYGPU_PORT_HAS_COLLECTIVES
#include <hip/hip_runtime.h>
#include <nccl.h>

#include <polygpu/port/rccl_extensions.hpp>
#else
#error "RCCL, or on NVIDIA GPUs NCCL, was not installed when this build was configured"
#endif
