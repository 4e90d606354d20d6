// What each of hipCUB's headers begins with on NVIDIA GPUs.
#pragma once

#if !defined(POLYGPU_PORT_ON_SIM) && __has_include(<cub/version.cuh>)
#include <hip/hip_runtime.h>

namespace cub {}
namespace hipcub = cub;
#else
#error "hipCUB is not supported here: it needs CUB or hipCUB, which the sim backend never has"
#endif
