// What HIP kernels use to wait for a time, on CUDA and the simulator.
#pragma once

#include <cuda_runtime.h>

#ifndef POLYGPU_PORT_ON_SIM
__device__ inline long long wall_clock64() { return clock64(); }
#endif

// A step is 64 clocks of an AMD GPU, or about 40 ns.
#define __builtin_amdgcn_s_sleep(steps) __nanosleep(40 * (steps))
