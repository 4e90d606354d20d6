// What each of CUB's headers begins with on AMD GPUs.
#pragma once

#if defined(POLYGPU_PORT_ON_HIP) && __has_include(<hipcub/hipcub_version.hpp>)
#include <cuda_runtime.h>

#include <hipcub/config.hpp>

namespace hipcub {}
namespace cub = hipcub;

#define CubDebug HipcubDebug
#define CubDebugExit(call) \
  if (HipcubDebug(call) != hipSuccess) exit(1)
#else
#error "CUB is not supported here: it needs CUB or hipCUB, which the sim backend never has"
#endif
