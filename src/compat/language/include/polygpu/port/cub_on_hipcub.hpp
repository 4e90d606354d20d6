// What each of CUB's headers begins with on AMD GPUs.
#pragma once

#if __has_include(<hipcub/hipcub_version.hpp>)
#include <cuda_runtime.h>

#include <hipcub/config.hpp>

namespace hipcub {}
namespace cub = hipcub;

#define CubDebug HipcubDebug
#define CubDebugExit(call) \
  if (HipcubDebug(call) != hipSuccess) exit(1)
#else
#error "CUB is not supported here: on AMD GPUs it needs hipCUB, which is not installed"
#endif
