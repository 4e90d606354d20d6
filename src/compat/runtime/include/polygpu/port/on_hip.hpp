// What the CUDA dialect needs of HIP, from ROCm 5.2 to 7, beyond other names. A name here takes the place of
// the vendor's.
#pragma once

// ROCm 7's masked warp functions take arguments of any type, so they would be chosen over a program's own
// overloads, and then refuse a 32-bit mask. AMD's later headers call those of warp_functions.hpp in their
// place.
#if defined(POLYGPU_DEVICE_SOURCE) && !defined(HIP_INCLUDE_HIP_AMD_DETAIL_WARP_FUNCTIONS_H) && \
    !defined(HIP_DISABLE_WARP_SYNC_BUILTINS) && !defined(HIP_ENABLE_WARP_SYNC_BUILTINS) &&     \
    !defined(HIP_ENABLE_EXTRA_WARP_SYNC_TYPES)
#define POLYGPU_PORT_HID_AMD_WARP_FUNCTIONS
#define HIP_DISABLE_WARP_SYNC_BUILTINS
#include <hip/hip_runtime.h>
#undef HIP_DISABLE_WARP_SYNC_BUILTINS
#else
#include <hip/hip_runtime.h>
#endif

#include <polygpu/backend/texture_limits.hpp>
#include <polygpu/port/copy_properties.hpp>
#include <polygpu/port/graphs_on_hip.hpp>
#include <polygpu/port/hints_on_hip.hpp>
#include <polygpu/port/missing_in_rocm.hpp>

#include <memory>

// AMD's header makes it a macro, which would hide that of a <cuda.h> that came first.
#ifdef CUDAAPI
#undef CUDA_SUCCESS
#endif

#define POLYGPU_PORT_TARGET(cuda, hip, sim) hip

namespace polygpu::port {

struct DefaultStreamRule {};  // HIP's own macros apply it

// ---- Devices

inline hipError_t read_properties(Properties& properties, int device) {
  hipDeviceProp_t theirs{};
  const hipError_t error = hipGetDeviceProperties(&theirs, device);
  if (error != hipSuccess) return error;
  copy_properties(theirs, properties);
  const auto unless_given = [](auto& field, auto value) {
    if (field == 0) copy_field(value, field);
  };
  unless_given(properties.sharedMemPerMultiprocessor, properties.maxSharedMemoryPerMultiProcessor);
  unless_given(properties.sharedMemPerBlockOptin, properties.sharedMemPerBlock);
  unless_given(properties.regsPerMultiprocessor, properties.regsPerBlock);
  unless_given(properties.maxBlocksPerMultiProcessor,
               properties.maxThreadsPerMultiProcessor / properties.warpSize);
  // CUDA code's textures are ours, whether or not the GPU has a texture unit.
  set_texture_limits(properties);
  properties.textureAlignment = properties.surfaceAlignment = 256;
  properties.texturePitchAlignment = 32;
  // True of every GPU that ROCm runs on, though older releases have no field to say so.
  for (int* ability : {&properties.unifiedAddressing, &properties.deviceOverlap, &properties.asyncEngineCount,
                       &properties.streamPrioritiesSupported, &properties.hostRegisterSupported})
    unless_given(*ability, 1);
  if (::hipDeviceGetAttribute(&properties.memoryPoolsSupported, ::hipDeviceAttributeMemoryPoolsSupported,
                              device) != hipSuccess)
    static_cast<void>(hipGetLastError());
  return hipSuccess;
}

// HIP numbers its attributes in its own way, and refuses many that it has names for.
enum polygpuDeviceAttr : int {
#define PG_ATTRIBUTE(cuda_name, hip_name, number, field) cuda##cuda_name = number,
#include <polygpu/backend/names.inc>
};
using hipDeviceAttribute_t = polygpuDeviceAttr;

inline hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  Properties properties;
  const hipError_t error = read_properties(properties, device);
  if (error != hipSuccess) return error;
  if (value == nullptr || !read_attribute(properties, attribute, *value)) return hipErrorInvalidValue;
  return hipSuccess;
}

// HIP's rank is the kind of link, which grows with its speed. CUDA's best is 0.
inline hipError_t hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute, int device, int peer) {
  constexpr int xgmi = 4;  // HSA's code for that type of link
  const hipError_t error = ::hipDeviceGetP2PAttribute(value, attribute, device, peer);
  if (error == hipSuccess && attribute == hipDevP2PAttrPerformanceRank) *value = *value == xgmi ? 0 : 1;
  return error;
}

// ---- Memory

// Portable alone would lose the coherence that CUDA's pinned memory always has.
inline hipError_t hipHostAlloc(void** memory, std::size_t bytes, unsigned flags) {
  return ::hipHostMalloc(memory, bytes, flags | hipHostMallocMapped);
}
inline hipError_t hipMallocHost(void** memory, std::size_t bytes) {
  return ::hipHostMalloc(memory, bytes, 0);
}
inline hipError_t hipFreeHost(void* memory) { return ::hipHostFree(memory); }

// ROCm 5 lacks two of these, and fails on memory that it does not know.
enum polygpuMemoryType : int {
  hipMemoryTypeUnregistered,
  hipMemoryTypeHost,
  hipMemoryTypeDevice,
  hipMemoryTypeManaged,
  cudaMemoryTypeUnregistered = hipMemoryTypeUnregistered,
  cudaMemoryTypeHost,
  cudaMemoryTypeDevice,
  cudaMemoryTypeManaged
};
using hipMemoryType = polygpuMemoryType;

struct hipPointerAttribute_t {
  hipMemoryType type;
  int device;
  void* devicePointer;
  void* hostPointer;
};

inline hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* memory) {
  ::hipPointerAttribute_t theirs{};
  const hipError_t error = ::hipPointerGetAttributes(&theirs, memory);
  if (error != hipSuccess && error != hipErrorInvalidValue) return error;
  static_cast<void>(hipGetLastError());
#if HIP_VERSION_MAJOR >= 6
  const auto type = theirs.type;
#else
  const auto type = theirs.memoryType;
#endif
  if (error != hipSuccess ||
      (type != ::hipMemoryTypeHost && type != ::hipMemoryTypeDevice && theirs.isManaged == 0)) {
    *attributes = {hipMemoryTypeUnregistered, hipInvalidDeviceId, nullptr, const_cast<void*>(memory)};
  } else {
    const hipMemoryType plain = type == ::hipMemoryTypeHost ? hipMemoryTypeHost : hipMemoryTypeDevice;
    *attributes = {theirs.isManaged != 0 ? hipMemoryTypeManaged : plain, theirs.device, theirs.devicePointer,
                   theirs.hostPointer};
  }
  return hipSuccess;
}

// ---- Kernels

inline hipError_t hipLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                             std::size_t shared_bytes, hipStream_t stream) {
  return ::hipLaunchCooperativeKernel(kernel, grid, block, arguments, static_cast<unsigned>(shared_bytes),
                                      stream);
}

}  // namespace polygpu::port
