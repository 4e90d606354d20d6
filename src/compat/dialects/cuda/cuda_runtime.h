#pragma once

#include <polygpu/port/cuda_dialect.hpp>
#include <polygpu/port/function_by_symbol.hpp>
#include <polygpu/port/textures/calls.hpp>

#ifdef POLYGPU_DEVICE_SOURCE
#include <polygpu/port/cuda_language.hpp>
#endif
