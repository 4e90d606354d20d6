#pragma once

#if __has_include(<cub/version.cuh>)
#include <hip/hip_runtime.h>

#include <cub/cub.cuh>

namespace hipcub = cub;
#else
#error "hipCUB is not supported here: it needs CUB or hipCUB, which the sim backend never has"
#endif
