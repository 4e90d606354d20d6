#pragma once

#ifdef POLYGPU_PORT_HAS_COLLECTIVES
#include <hip/hip_runtime.h>
#include <nccl.h>
#else
#error "RCCL is not supported here: it needs NCCL or RCCL, which the sim backend never has"
#endif
