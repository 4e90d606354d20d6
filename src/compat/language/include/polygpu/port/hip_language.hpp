// What HIP's kernel language has beyond CUDA's, on CUDA and the simulator.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/port/hip_atomics.hpp>
#include <polygpu/port/hip_bit_functions.hpp>
#include <polygpu/port/hip_waiting.hpp>
#include <polygpu/port/maskless_warp_functions.hpp>
#include <polygpu/port/vector_operators.hpp>

#ifndef __HIPCC__
#define __HIPCC__ 1
#endif
#if defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#define __HIP_DEVICE_COMPILE__ 1
#endif

// HIP's own headers for NVIDIA GPUs have these.
#ifndef hipLaunchKernelGGL
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE
#define POLYGPU_HIP_LAUNCH(kernel, grid, block, shared_bytes, stream, ...) \
  kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)
#define hipLaunchKernelGGL(kernel, ...) POLYGPU_HIP_LAUNCH((kernel), __VA_ARGS__)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#define __clock() clock()
#define __clock64() clock64()
#endif
