#pragma once

#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#if __has_include(<hipcub/hipcub_version.hpp>)
#include <cub/warp/warp_scan.cuh>
#endif
