// The names that carry over, but that ROCm 5.2 or 6 does not declare or does not export. It follows ROCm's
// own hip_runtime_api.h, in both dialects.
#pragma once

#include <hip/hip_version.h>

#include <polygpu/port/missing_hip_constants.hpp>
#include <polygpu/port/newer_than_rocm.hpp>

#include <cstddef>

// These releases refuse such a location.
#if HIP_VERSION < 70200000
#define hipMemLocationTypeHost (static_cast<hipMemLocationType>(2))
#endif

// With a default stream for each thread, such a release has no way to name the legacy stream.
#if !defined(hipStreamLegacy) && !defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define hipStreamLegacy (static_cast<hipStream_t>(nullptr))
#endif

#if HIP_VERSION < 50300000

// ---- What this release cannot do. It returns an error.

inline constexpr auto hipLimitStackSize = static_cast<hipLimit_t>(0);
inline hipError_t hipDeviceSetLimit(hipLimit_t, std::size_t) { return hipErrorUnsupportedLimit; }

// ---- What it declares, but its library does not have

extern "C" inline hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  struct Pending {
    hipHostFn_t function;
    void* data;
  };
  if (function == nullptr) return hipErrorInvalidValue;
  const auto run = [](hipStream_t, hipError_t error, void* target) {
    const Pending pending = *static_cast<Pending*>(target);
    delete static_cast<Pending*>(target);
    if (error == hipSuccess) pending.function(pending.data);
  };
  auto* pending = new Pending{function, data};
  const hipError_t error = hipStreamAddCallback(stream, run, pending, 0);
  if (error != hipSuccess) delete pending;
  return error;
}

// HIP's macros turn these calls into others when each thread has its own default stream.
#ifdef hipEventRecord
#pragma push_macro("hipEventRecord")
#undef hipEventRecord
extern "C" hipError_t hipEventRecord(hipEvent_t, hipStream_t);
extern "C" inline hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t stream) {
  return hipEventRecord(event, stream != nullptr ? stream : hipStreamPerThread);
}
#pragma pop_macro("hipEventRecord")

inline hipError_t polygpu_launch_host_function_per_thread(hipStream_t stream, hipHostFn_t function,
                                                          void* data) {
  return hipLaunchHostFunc(stream != nullptr ? stream : hipStreamPerThread, function, data);
}
#define hipLaunchHostFunc polygpu_launch_host_function_per_thread
#endif

// ---- What it can do by other means

/// The largest block, in whole warps, of those that put the most threads on a multiprocessor.
template <class SharedBytesFor, class Kernel>
hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMem(int* least_grid, int* best_threads, Kernel kernel,
                                                         SharedBytesFor shared_bytes_for,
                                                         int thread_limit = 0) {
  const auto* handle = reinterpret_cast<const void*>(kernel);
  int device = 0, best_blocks = 0;
  hipDeviceProp_t properties{};
  hipFuncAttributes attributes{};
  hipError_t error = hipGetDevice(&device);
  if (error == hipSuccess) error = hipGetDeviceProperties(&properties, device);
  if (error == hipSuccess) error = hipFuncGetAttributes(&attributes, handle);
  *best_threads = 0;
  int threads = attributes.maxThreadsPerBlock;
  if (thread_limit > 0 && thread_limit < threads) threads = thread_limit;
  for (; error == hipSuccess && threads > 0;
       threads = (threads - 1) / properties.warpSize * properties.warpSize) {
    int blocks = 0;
    error = hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, handle, threads, shared_bytes_for(threads));
    if (blocks * threads <= best_blocks * *best_threads) continue;
    best_blocks = blocks;
    *best_threads = threads;
  }
  *least_grid = best_blocks * properties.multiProcessorCount;
  return error;
}

template <class SharedBytesFor, class Kernel>
hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* least_grid, int* best_threads,
                                                                  Kernel kernel,
                                                                  SharedBytesFor shared_bytes_for,
                                                                  int thread_limit = 0, unsigned flags = 0) {
  if (flags > hipOccupancyDisableCachingOverride) return hipErrorInvalidValue;
  return hipOccupancyMaxPotentialBlockSizeVariableSMem(least_grid, best_threads, kernel, shared_bytes_for,
                                                       thread_limit);
}

#endif
