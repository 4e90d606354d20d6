// What HIP's kernel language has beyond CUDA's, on CUDA and the simulator.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/port/hip_atomics.hpp>
#include <polygpu/port/hip_bit_functions.hpp>
#include <polygpu/port/hip_intrinsics.hpp>
#include <polygpu/port/hip_waiting.hpp>
#include <polygpu/port/maskless_warp_functions.hpp>
#include <polygpu/port/vector_operators.hpp>

#ifndef __HIPCC__
#define __HIPCC__ 1
#endif
#if defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#define __HIP_DEVICE_COMPILE__ 1
#endif

// What a device can do. As in HIP, all are 0 in the host's pass.
#ifndef __HIP_ARCH_HAS_DOUBLES__
#ifdef __HIP_DEVICE_COMPILE__
#define POLYGPU_DEVICE_HAS_IT 1
#else
#define POLYGPU_DEVICE_HAS_IT 0
#endif
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_DOUBLES__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_WARP_VOTE__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_WARP_BALLOT__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ POLYGPU_DEVICE_HAS_IT
#define __HIP_ARCH_HAS_3DGRID__ POLYGPU_DEVICE_HAS_IT
// AMD says no to these.
#define __HIP_ARCH_HAS_WARP_FUNNEL_SHIFT__ 0
#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ 0
#define __HIP_ARCH_HAS_SURFACE_FUNCS__ 0
#define __HIP_ARCH_HAS_DYNAMIC_PARALLEL__ 0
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
