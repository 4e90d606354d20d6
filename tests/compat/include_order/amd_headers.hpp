// Those of AMD's headers that define or call warp functions.
#pragma once

#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_bf16.h>
#endif
#if __has_include(<hipcub/hipcub_version.hpp>)
#include <hipcub/warp/warp_reduce.hpp>
#endif
