// CUDA's driver API, on the simulator's runtime or on HIP's. C may include it too.
#pragma once

#include <polygpu/port/driver_module_types.h>
#include <polygpu/port/driver_texture_types.h>
#include <polygpu/port/driver_types.h>

#ifdef __cplusplus
extern "C" {
#endif

// The symbols have our prefix, so that a process may hold NVIDIA's driver as well.
#define POLYGPU_DRIVER_CALL(name, parameters) CUresult name parameters __asm__("polygpu_" #name);
#include <polygpu/port/driver_calls.inc>

#ifdef __cplusplus
}
#endif

// It has three parameters in CUDA 12, and four in CUDA 13.
#define POLYGPU_FIFTH(first, second, third, fourth, fifth, ...) fifth
#define cuCtxCreate(...) POLYGPU_FIFTH(__VA_ARGS__, cuCtxCreate_v4, cuCtxCreate, )(__VA_ARGS__)
