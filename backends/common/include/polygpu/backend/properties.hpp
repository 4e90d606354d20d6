// A device's properties under all the names that CUDA 12 and HIP have for them.
#pragma once

#include <cstddef>

// clang-format off
#define POLYGPU_PROPERTIES(X) \
  X(char, name, [256]) X(char, gcnArchName, [256]) X(::polygpu::port::Uuid, uuid, ) \
  X(::polygpu::port::KernelFeatures, arch, ) \
  X(int, major, ) X(int, minor, ) X(int, integrated, ) X(int, computeMode, ) X(int, tccDriver, ) \
  X(int, pciDomainID, ) X(int, pciBusID, ) X(int, pciDeviceID, ) X(int, isMultiGpuBoard, ) X(int, multiGpuBoardGroupID, ) \
  X(int, multiProcessorCount, ) X(int, warpSize, ) X(int, clockRate, ) X(int, clockInstructionRate, ) \
  X(int, singleToDoublePrecisionPerfRatio, ) X(int, kernelExecTimeoutEnabled, ) X(int, computePreemptionSupported, ) \
  X(int, maxThreadsPerBlock, ) X(int, maxThreadsDim, [3]) X(int, maxGridSize, [3]) \
  X(int, maxThreadsPerMultiProcessor, ) X(int, maxBlocksPerMultiProcessor, ) \
  X(int, regsPerBlock, ) X(int, regsPerMultiprocessor, ) \
  X(std::size_t, sharedMemPerBlock, ) X(std::size_t, sharedMemPerBlockOptin, ) X(std::size_t, reservedSharedMemPerBlock, ) \
  X(std::size_t, sharedMemPerMultiprocessor, ) X(std::size_t, maxSharedMemoryPerMultiProcessor, ) \
  X(std::size_t, totalGlobalMem, ) X(std::size_t, totalConstMem, ) X(std::size_t, memPitch, ) \
  X(int, memoryClockRate, ) X(int, memoryBusWidth, ) X(int, ECCEnabled, ) X(int, l2CacheSize, ) \
  X(int, persistingL2CacheMaxSize, ) X(int, accessPolicyMaxWindowSize, ) \
  X(int, globalL1CacheSupported, ) X(int, localL1CacheSupported, ) \
  X(int, concurrentKernels, ) X(int, deviceOverlap, ) X(int, asyncEngineCount, ) X(int, streamPrioritiesSupported, ) \
  X(int, cooperativeLaunch, ) X(int, cooperativeMultiDeviceLaunch, ) X(int, clusterLaunch, ) \
  X(int, unifiedAddressing, ) X(int, canMapHostMemory, ) X(int, hostRegisterSupported, ) \
  X(int, canUseHostPointerForRegisteredMem, ) X(int, hostNativeAtomicSupported, ) \
  X(int, managedMemory, ) X(int, concurrentManagedAccess, ) X(int, directManagedMemAccessFromHost, ) \
  X(int, pageableMemoryAccess, ) X(int, pageableMemoryAccessUsesHostPageTables, ) \
  X(int, memoryPoolsSupported, ) X(unsigned, memoryPoolSupportedHandleTypes, ) X(int, isLargeBar, ) X(int, asicRevision, ) \
  X(std::size_t, textureAlignment, ) X(std::size_t, texturePitchAlignment, ) X(std::size_t, surfaceAlignment, ) \
  X(int, maxTexture1D, ) X(int, maxTexture1DLinear, ) X(int, maxTexture2D, [2]) X(int, maxTexture3D, [3]) \
  X(int, maxTexture1DLayered, [2]) X(int, maxTexture2DLayered, [3]) X(int, maxTextureCubemap, ) \
  X(int, maxSurface1D, ) X(int, maxSurface2D, [2]) X(int, maxSurface3D, [3]) \
  X(int, maxTexture1DMipmap, ) X(int, maxTexture2DMipmap, [2]) X(int, maxTexture2DLinear, [3]) X(int, maxTexture2DGather, [2]) \
  X(int, maxTexture3DAlt, [3]) X(int, maxTextureCubemapLayered, [2]) X(int, maxSurface1DLayered, [2]) \
  X(int, maxSurface2DLayered, [3]) X(int, maxSurfaceCubemap, ) X(int, maxSurfaceCubemapLayered, [2]) \
  X(char, luid, [8]) X(unsigned, luidDeviceNodeMask, ) X(int, hostRegisterReadOnlySupported, ) X(int, ipcEventSupported, ) \
  X(int, timelineSemaphoreInteropSupported, ) X(int, unifiedFunctionPointers, ) X(int, gpuDirectRDMASupported, ) \
  X(unsigned, gpuDirectRDMAFlushWritesOptions, ) X(int, gpuDirectRDMAWritesOrdering, ) \
  X(int, sparseCudaArraySupported, ) X(int, deferredMappingCudaArraySupported, ) \
  X(int, sparseHipArraySupported, ) X(int, deferredMappingHipArraySupported, ) \
  X(int, cooperativeMultiDeviceUnmatchedFunc, ) X(int, cooperativeMultiDeviceUnmatchedGridDim, ) \
  X(int, cooperativeMultiDeviceUnmatchedBlockDim, ) X(int, cooperativeMultiDeviceUnmatchedSharedMem, ) \
  X(unsigned*, hdpMemFlushCntl, ) X(unsigned*, hdpRegFlushCntl, ) X(int, imageSupport, )
// clang-format on

namespace polygpu::port {

struct Uuid {
  char bytes[16];
};

/// What kernels may use, laid out as HIP's hipDeviceArch_t.
struct KernelFeatures {
  unsigned hasGlobalInt32Atomics : 1, hasGlobalFloatAtomicExch : 1, hasSharedInt32Atomics : 1,
      hasSharedFloatAtomicExch : 1, hasFloatAtomicAdd : 1, hasGlobalInt64Atomics : 1,
      hasSharedInt64Atomics : 1, hasDoubles : 1, hasWarpVote : 1, hasWarpBallot : 1, hasWarpShuffle : 1,
      hasFunnelShift : 1, hasThreadFenceSystem : 1, hasSyncThreadsExt : 1, hasSurfaceFuncs : 1, has3dGrid : 1,
      hasDynamicParallelism : 1;
};

/// What ported kernels have on NVIDIA GPUs and the simulator: all but surfaces and dynamic parallelism.
inline constexpr KernelFeatures ported_kernel_features{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 0};

/// What a device does not have, or its vendor does not say, is 0.
struct Properties {
#define POLYGPU_FIELD(type, name, extent) type name extent;
  POLYGPU_PROPERTIES(POLYGPU_FIELD)
#undef POLYGPU_FIELD
};

/// HIP's own attributes have the numbers from here on, which CUDA leaves free.
inline constexpr int first_hip_attribute = 240;

/// False if `attribute`, as CUDA numbers them, is not one of ours.
inline bool read_attribute(const Properties& properties, int attribute, int& value) {
  switch (attribute) {
#define PG_ATTRIBUTE(cuda, hip, number, field) \
  case number: value = static_cast<int>(properties.field); return true;
#define PG_HIP_ONLY(...) __VA_ARGS__
#include <polygpu/backend/names.inc>
    default: return false;
  }
}

}  // namespace polygpu::port
