// The names that carry over, but that HIP 5.2's own headers for NVIDIA GPUs lack. It follows those headers.
#pragma once

#include <polygpu/port/missing_hip_constants.hpp>

#if HIP_VERSION < 50300000

#define hipStreamLegacy cudaStreamLegacy
#define hipLimitStackSize cudaLimitStackSize
#define hipHostMallocNumaUser 0

#define hipMemAccessFlagsProtNone cudaMemAccessFlagsProtNone
#define hipMemAccessFlagsProtRead cudaMemAccessFlagsProtRead
#define hipMemAccessFlagsProtReadWrite cudaMemAccessFlagsProtReadWrite
#define hipMemAllocationType cudaMemAllocationType
#define hipMemAllocationTypeInvalid cudaMemAllocationTypeInvalid
#define hipMemAllocationTypePinned cudaMemAllocationTypePinned
#define hipMemHandleTypeNone cudaMemHandleTypeNone
#define hipMemHandleTypePosixFileDescriptor cudaMemHandleTypePosixFileDescriptor
#define hipMemHandleTypeWin32 cudaMemHandleTypeWin32
#define hipMemHandleTypeWin32Kmt cudaMemHandleTypeWin32Kmt
#define hipMemLocationType cudaMemLocationType
#define hipMemLocationTypeDevice cudaMemLocationTypeDevice
#define hipMemLocationTypeHost cudaMemLocationTypeHost
#define hipMemLocationTypeInvalid cudaMemLocationTypeInvalid
#define hipMemPoolAttrReservedMemCurrent cudaMemPoolAttrReservedMemCurrent
#define hipMemPoolAttrReservedMemHigh cudaMemPoolAttrReservedMemHigh
#define hipMemPoolAttrUsedMemCurrent cudaMemPoolAttrUsedMemCurrent
#define hipMemPoolAttrUsedMemHigh cudaMemPoolAttrUsedMemHigh
#define hipMemPoolReuseAllowInternalDependencies cudaMemPoolReuseAllowInternalDependencies
#define hipMemPoolReuseAllowOpportunistic cudaMemPoolReuseAllowOpportunistic
#define hipMemPoolReuseFollowEventDependencies cudaMemPoolReuseFollowEventDependencies

inline hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  return hipCUDAErrorTohipError(cudaLaunchHostFunc(stream, function, data));
}

// HIP's own takes a pointer to a hipDeviceptr_t.
inline hipError_t hipStreamAttachMemAsync(hipStream_t stream, void* memory, size_t bytes = 0,
                                          unsigned flags = hipMemAttachSingle) {
  return hipCUDAErrorTohipError(cudaStreamAttachMemAsync(stream, memory, bytes, flags));
}

template <class SharedBytesFor, class Kernel>
hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMem(int* least_grid, int* best_threads, Kernel kernel,
                                                         SharedBytesFor shared_bytes_for,
                                                         int thread_limit = 0) {
  return hipCUDAErrorTohipError(cudaOccupancyMaxPotentialBlockSizeVariableSMem(
      least_grid, best_threads, kernel, shared_bytes_for, thread_limit));
}

#endif
