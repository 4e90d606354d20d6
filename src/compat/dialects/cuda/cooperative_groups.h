#pragma once

#include <cuda_runtime.h>

// AMD's header has the same names in the same namespace, so a file that includes both gets the first.
#if defined(POLYGPU_DEVICE_SOURCE) && !defined(HIP_INCLUDE_HIP_HIP_COOPERATIVE_GROUP_H)
#define HIP_INCLUDE_HIP_HIP_COOPERATIVE_GROUP_H
#include <polygpu/port/group_algorithms.hpp>
#endif
