// What the HIP dialect needs of CUDA beyond other names. A function here takes the place of the vendor's.
#pragma once

#include <cuda_profiler_api.h>
#include <cuda_runtime.h>

#include <polygpu/port/copy_properties.hpp>
#include <polygpu/port/graphs_on_cuda.hpp>

#include <utility>

#define POLYGPU_PORT_TARGET(cuda, hip, sim) cuda

namespace polygpu::port {

using ::cudaError;

struct DefaultStreamRule {};  // nvcc's own macros apply it

inline cudaError_t read_properties(Properties& properties, int device) {
  cudaDeviceProp theirs{};
  cudaError_t error = cudaGetDeviceProperties(&theirs, device);
  if (error != cudaSuccess) return error;
  copy_properties(theirs, properties);
  // CUDA 13 has these as attributes alone.
  for (const auto& [field, attribute] :
       {std::make_pair(&Properties::clockRate, cudaDevAttrClockRate),
        {&Properties::memoryClockRate, cudaDevAttrMemoryClockRate},
        {&Properties::computeMode, cudaDevAttrComputeMode},
        {&Properties::deviceOverlap, cudaDevAttrGpuOverlap},
        {&Properties::kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout},
        {&Properties::singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio}}) {
    if (error == cudaSuccess) error = ::cudaDeviceGetAttribute(&(properties.*field), attribute, device);
  }
  properties.clockInstructionRate = properties.clockRate;
  properties.maxSharedMemoryPerMultiProcessor = properties.sharedMemPerMultiprocessor;
  std::snprintf(properties.gcnArchName, sizeof properties.gcnArchName, "sm_%d%d", theirs.major, theirs.minor);
  return error;
}

inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (attribute < first_hip_attribute) return ::cudaDeviceGetAttribute(value, attribute, device);
  Properties properties;
  const cudaError_t error = read_properties(properties, device);
  if (error != cudaSuccess) return error;
  if (value == nullptr || !read_attribute(properties, attribute, *value)) return cudaErrorInvalidValue;
  return cudaSuccess;
}

// No GPU since Kepler has a choice of banks, and CUDA has deprecated these.
inline cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  if (banks == nullptr) return cudaErrorInvalidValue;
  *banks = cudaSharedMemBankSizeFourByte;
  return cudaSuccess;
}
inline cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSuccess; }
inline cudaError_t cudaFuncSetSharedMemConfig(const void*, cudaSharedMemConfig) { return cudaSuccess; }

#if CUDART_VERSION >= 13000
inline cudaMemLocation location_of(int device) {
  if (device == cudaCpuDeviceId) return {cudaMemLocationTypeHost, 0};
  return {cudaMemLocationTypeDevice, device};
}

inline cudaError_t cudaMemPrefetchAsync(const void* memory, std::size_t bytes, int device,
                                        cudaStream_t stream) {
  return ::cudaMemPrefetchAsync(memory, bytes, location_of(device), 0, stream);
}

inline cudaError_t cudaMemAdvise(const void* memory, std::size_t bytes, cudaMemoryAdvise advice, int device) {
  return ::cudaMemAdvise(memory, bytes, advice, location_of(device));
}
#endif

}  // namespace polygpu::port
