// The types of the simulator's runtime. Codes and flags have CUDA's values.
#pragma once

#include <cstddef>

struct uint3 {
  unsigned x, y, z;
};

struct dim3 {
  unsigned x, y, z;

  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

#define POLYGPU_SIM_ERRORS(X)                                                                   \
  X(Success, 0, "no error")                                                                     \
  X(ErrorInvalidValue, 1, "invalid argument")                                                   \
  X(ErrorMemoryAllocation, 2, "out of memory")                                                  \
  X(ErrorInitializationError, 3, "the runtime cannot be used in this process")                  \
  X(ErrorCudartUnloading, 4, "the runtime has shut down")                                       \
  X(ErrorInvalidConfiguration, 9, "invalid launch configuration")                               \
  X(ErrorInvalidPitchValue, 12, "invalid pitch")                                                \
  X(ErrorInvalidMemcpyDirection, 21, "the pointers do not match the direction of the copy")     \
  X(ErrorInsufficientDriver, 35, "the driver is missing or too old")                            \
  X(ErrorDevicesUnavailable, 46, "the device is busy or unavailable")                           \
  X(ErrorInvalidDeviceFunction, 98, "invalid device function")                                  \
  X(ErrorNoDevice, 100, "no device was found")                                                  \
  X(ErrorInvalidDevice, 101, "invalid device ordinal")                                          \
  X(ErrorNoKernelImageForDevice, 209, "no kernel image is available for the device")            \
  X(ErrorInvalidResourceHandle, 400, "invalid resource handle")                                 \
  X(ErrorIllegalState, 401, "the operation is not possible in the present state")               \
  X(ErrorNotReady, 600, "the work has not finished")                                            \
  X(ErrorIllegalAddress, 700, "an illegal memory access was encountered")                       \
  X(ErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")                       \
  X(ErrorAssert, 710, "an assertion failed in a kernel")                                        \
  X(ErrorTooManyPeers, 711, "the device has too many peers")                                    \
  X(ErrorLaunchFailure, 719, "a kernel failed or the device was lost")                          \
  X(ErrorNotPermitted, 800, "the runtime must not be called from a callback or a kernel")       \
  X(ErrorNotSupported, 801, "the operation is not supported")                                   \
  X(ErrorStreamCaptureUnsupported, 900, "the operation is not permitted on a capturing stream") \
  X(ErrorStreamCaptureInvalidated, 901, "an earlier error spoiled the capture")                 \
  X(ErrorStreamCaptureMerge, 902, "the operation would merge two captures")                     \
  X(ErrorStreamCaptureUnmatched, 903, "the capture did not begin on this stream")               \
  X(ErrorStreamCaptureUnjoined, 904, "a stream that the capture forked was not joined")         \
  X(ErrorStreamCaptureIsolation, 905, "the capture would depend on work that was not captured") \
  X(ErrorCapturedEvent, 907, "the event was last recorded on a capturing stream")               \
  X(ErrorUnknown, 999, "unknown error")

enum polygpuSimError_t : int {
#define POLYGPU_SIM_ENUMERATOR(name, code, text) polygpuSim##name = (code),
  POLYGPU_SIM_ERRORS(POLYGPU_SIM_ENUMERATOR)
#undef POLYGPU_SIM_ENUMERATOR
};

using polygpuSimStream_t = struct polygpuSimStream*;
using polygpuSimEvent_t = struct polygpuSimEvent*;
using polygpuSimGraph_t = struct polygpuSimGraph*;
using polygpuSimGraphExec_t = struct polygpuSimGraphExec*;
using polygpuSimStreamCallback_t = void (*)(polygpuSimStream_t, polygpuSimError_t, void*);

inline constexpr unsigned polygpuSimStreamDefault = 0;
inline constexpr unsigned polygpuSimStreamNonBlocking = 1;
inline constexpr unsigned polygpuSimEventDefault = 0;
inline constexpr unsigned polygpuSimEventDisableTiming = 2;
inline constexpr unsigned polygpuSimHostAllocDefault = 0;

enum polygpuSimMemcpyKind : int {
  polygpuSimMemcpyHostToHost,
  polygpuSimMemcpyHostToDevice,
  polygpuSimMemcpyDeviceToHost,
  polygpuSimMemcpyDeviceToDevice,
  polygpuSimMemcpyDefault,
};

enum polygpuSimMemoryType : int {
  polygpuSimMemoryTypeUnregistered,
  polygpuSimMemoryTypeHost,
  polygpuSimMemoryTypeDevice,
};

enum polygpuSimStreamCaptureMode : int {
  polygpuSimStreamCaptureModeGlobal,
  polygpuSimStreamCaptureModeThreadLocal,
  polygpuSimStreamCaptureModeRelaxed,
};

enum polygpuSimFuncAttribute : int {
  polygpuSimFuncAttributeMaxDynamicSharedMemorySize = 8,
};

struct polygpuSimPointerAttributes {
  polygpuSimMemoryType type;
  int device;
  void* devicePointer;
  void* hostPointer;
};

struct polygpuSimDeviceProp {
  char name[256];
  char gcnArchName[256];
  std::size_t totalGlobalMem;
  std::size_t sharedMemPerBlock;
  std::size_t sharedMemPerBlockOptin;
  int warpSize;
  int maxThreadsPerBlock;
  int maxThreadsDim[3];
  int maxGridSize[3];
  int multiProcessorCount;
  int integrated;
};
