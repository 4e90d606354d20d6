#pragma once

#include <polygpu/backend/kernel_language.hpp>

#ifdef __HIP_PLATFORM_NVIDIA__
#include <polygpu/backend/nvidia_matrix_cores.hpp>
#else
#include <polygpu/backend/amd_matrix_cores.hpp>
#endif
