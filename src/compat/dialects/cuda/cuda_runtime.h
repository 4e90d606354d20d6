#pragma once

#include <polygpu/port/cuda_dialect.hpp>

#ifdef POLYGPU_DEVICE_SOURCE
#include <polygpu/port/cuda_language.hpp>
#endif
