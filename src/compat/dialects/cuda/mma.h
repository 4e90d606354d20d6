#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#ifdef POLYGPU_DEVICE_SOURCE
#include <polygpu/port/fragment_functions.hpp>
#endif
