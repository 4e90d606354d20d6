#pragma once

#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#ifdef POLYGPU_DEVICE_SOURCE
#include <polygpu/port/group_copies.hpp>
#endif
