#pragma once

#ifdef POLYGPU_PORT_HAS_COLLECTIVES
#include <cuda_runtime.h>
#include <rccl/rccl.h>
#else
#error "NCCL is not supported here: it needs NCCL or RCCL, which the sim backend never has"
#endif
