#pragma once

#ifdef __HIP_PLATFORM_NVIDIA__
#include <polygpu/backend/cub_primitives.hpp>
#else
#include <polygpu/backend/rocprim_primitives.hpp>
#endif
