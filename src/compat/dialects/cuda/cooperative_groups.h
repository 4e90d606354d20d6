#pragma once

#include <cuda_runtime.h>

#ifdef POLYGPU_DEVICE_SOURCE
#include <polygpu/port/groups.hpp>
#endif
