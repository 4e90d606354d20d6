// The names that carry over, but that HIP 5.2's own headers for NVIDIA GPUs lack. It follows those headers.
#pragma once

#include <polygpu/port/graphs_on_cuda.hpp>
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

// ---- Graphs and hints. The rows of later releases become CUDA's own, and so do these.

#define hipAccessProperty cudaAccessProperty
#define hipAccessPropertyNormal cudaAccessPropertyNormal
#define hipAccessPropertyStreaming cudaAccessPropertyStreaming
#define hipAccessPropertyPersisting cudaAccessPropertyPersisting
#define hipAccessPolicyWindow cudaAccessPolicyWindow
#define hipGraphInstantiateFlags cudaGraphInstantiateFlags
#define hipGraphInstantiateFlagAutoFreeOnLaunch cudaGraphInstantiateFlagAutoFreeOnLaunch
#define hipGraphInstantiateFlagUpload cudaGraphInstantiateFlagUpload
#define hipGraphInstantiateFlagDeviceLaunch cudaGraphInstantiateFlagDeviceLaunch
#define hipGraphInstantiateFlagUseNodePriority cudaGraphInstantiateFlagUseNodePriority
#define hipGraphNodeTypeExtSemaphoreSignal cudaGraphNodeTypeExtSemaphoreSignal
#define hipGraphNodeTypeExtSemaphoreWait cudaGraphNodeTypeExtSemaphoreWait
#define hipGraphNodeTypeMemAlloc cudaGraphNodeTypeMemAlloc
#define hipGraphNodeTypeMemFree cudaGraphNodeTypeMemFree
#define hipMemcpy3DPeerParms cudaMemcpy3DPeerParms

#define PG_SINCE_ROCM(major, minor) ((major) > 5 || (minor) > 2)
#define PG_T(name) cuda##name
#define PG_TYPE(c, h) using hip##h = cuda##c;
#define PG_ENUM PG_TYPE
#define PG_ENUMERATOR(c, h, number) inline constexpr auto hip##h = cuda##c;
#define PG_CALL(c, h, parameters, arguments) \
  inline hipError_t hip##h parameters { return hipCUDAErrorTohipError(cuda##c arguments); }
#define PG_CUDA_ONLY(...)
#define PG_HIP_ONLY(...) __VA_ARGS__
#include <polygpu/backend/names.inc>

#define hipEventRecordWithFlags(...) hipCUDAErrorTohipError(cudaEventRecordWithFlags(__VA_ARGS__))
#define hipThreadExchangeStreamCaptureMode(...) \
  hipCUDAErrorTohipError(cudaThreadExchangeStreamCaptureMode(__VA_ARGS__))
#define hipGraphNodeSetParams(...) hipCUDAErrorTohipError(cudaGraphNodeSetParams(__VA_ARGS__))
#define hipGraphExecNodeSetParams(...) hipCUDAErrorTohipError(cudaGraphExecNodeSetParams(__VA_ARGS__))
#define hipMemcpy3DPeer(...) hipCUDAErrorTohipError(cudaMemcpy3DPeer(__VA_ARGS__))
#define hipMemcpy3DPeerAsync(...) hipCUDAErrorTohipError(cudaMemcpy3DPeerAsync(__VA_ARGS__))
#define hipOccupancyAvailableDynamicSMemPerBlock(...) \
  hipCUDAErrorTohipError(cudaOccupancyAvailableDynamicSMemPerBlock(__VA_ARGS__))
// HIP's own does not compile.
#define hipOccupancyMaxPotentialBlockSizeWithFlags(...) \
  hipCUDAErrorTohipError(cudaOccupancyMaxPotentialBlockSizeWithFlags(__VA_ARGS__))
#define hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(...) \
  hipCUDAErrorTohipError(cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(__VA_ARGS__))
#if CUDART_VERSION >= 13000
#define hipGraphAddNode(...) hipCUDAErrorTohipError(polygpu::port::cudaGraphAddNode(__VA_ARGS__))
#else
#define hipGraphAddNode(...) hipCUDAErrorTohipError(cudaGraphAddNode(__VA_ARGS__))
#endif

#endif
