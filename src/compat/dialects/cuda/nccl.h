#pragma once

#if defined(POLYGPU_PORT_ON_SIM)
#include <polygpu/port/nccl.hpp>
#define NCCL_H_
#elif defined(POLYGPU_PORT_HAS_COLLECTIVES)
#include <cuda_runtime.h>
#include <rccl/rccl.h>
#else
#error "NCCL is RCCL on AMD GPUs, and that was not installed when this build was configured"
#endif
