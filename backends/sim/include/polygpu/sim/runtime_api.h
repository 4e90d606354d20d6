// The simulator's runtime: CUDA's and HIP's calls, with their meanings, under our prefix.
#pragma once

#include <polygpu/sim/runtime_types.h>

#include <cstddef>

extern "C" {

polygpuSimError_t polygpuSimGetLastError();
polygpuSimError_t polygpuSimPeekAtLastError();
const char* polygpuSimGetErrorName(polygpuSimError_t error);
const char* polygpuSimGetErrorString(polygpuSimError_t error);

polygpuSimError_t polygpuSimDriverGetVersion(int* version);
polygpuSimError_t polygpuSimGetDeviceCount(int* count);
polygpuSimError_t polygpuSimGetDevice(int* device);
polygpuSimError_t polygpuSimSetDevice(int device);
polygpuSimError_t polygpuSimGetDeviceProperties(polygpuSimDeviceProp* properties, int device);
polygpuSimError_t polygpuSimDeviceCanAccessPeer(int* possible, int device, int peer);
polygpuSimError_t polygpuSimDeviceEnablePeerAccess(int peer, unsigned flags);
polygpuSimError_t polygpuSimDeviceGetStreamPriorityRange(int* least, int* greatest);

/// The simulator's own: whether anything has created the device's context yet.
polygpuSimError_t polygpuSimDeviceIsStarted(int* started, int device);
/// The simulator's own: makes a device current without creating its context.
polygpuSimError_t polygpuSimRestoreDevice(int device);

polygpuSimError_t polygpuSimStreamCreateWithPriority(polygpuSimStream_t* stream, unsigned flags,
                                                     int priority);
polygpuSimError_t polygpuSimStreamDestroy(polygpuSimStream_t stream);
polygpuSimError_t polygpuSimStreamQuery(polygpuSimStream_t stream);
polygpuSimError_t polygpuSimStreamSynchronize(polygpuSimStream_t stream);
polygpuSimError_t polygpuSimStreamWaitEvent(polygpuSimStream_t stream, polygpuSimEvent_t event,
                                            unsigned flags = 0);
polygpuSimError_t polygpuSimStreamAddCallback(polygpuSimStream_t stream, polygpuSimStreamCallback_t callback,
                                              void* data, unsigned flags);

polygpuSimError_t polygpuSimEventCreateWithFlags(polygpuSimEvent_t* event, unsigned flags);
polygpuSimError_t polygpuSimEventDestroy(polygpuSimEvent_t event);
polygpuSimError_t polygpuSimEventRecord(polygpuSimEvent_t event, polygpuSimStream_t stream = nullptr);
polygpuSimError_t polygpuSimEventQuery(polygpuSimEvent_t event);
polygpuSimError_t polygpuSimEventSynchronize(polygpuSimEvent_t event);
polygpuSimError_t polygpuSimEventElapsedTime(float* milliseconds, polygpuSimEvent_t start,
                                             polygpuSimEvent_t stop);

polygpuSimError_t polygpuSimMemGetInfo(std::size_t* free, std::size_t* total);
polygpuSimError_t polygpuSimMalloc(void** memory, std::size_t bytes);
polygpuSimError_t polygpuSimFree(void* memory);
polygpuSimError_t polygpuSimHostAlloc(void** memory, std::size_t bytes, unsigned flags);
polygpuSimError_t polygpuSimFreeHost(void* memory);
polygpuSimError_t polygpuSimPointerGetAttributes(polygpuSimPointerAttributes* attributes, const void* memory);

polygpuSimError_t polygpuSimMemcpyAsync(void* to, const void* from, std::size_t bytes,
                                        polygpuSimMemcpyKind kind, polygpuSimStream_t stream = nullptr);
polygpuSimError_t polygpuSimMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                                          std::size_t from_pitch, std::size_t row_bytes, std::size_t rows,
                                          polygpuSimMemcpyKind kind, polygpuSimStream_t stream = nullptr);
polygpuSimError_t polygpuSimMemsetAsync(void* memory, int value, std::size_t bytes,
                                        polygpuSimStream_t stream = nullptr);

polygpuSimError_t polygpuSimFuncSetAttribute(const void* kernel, polygpuSimFuncAttribute attribute,
                                             int value);

polygpuSimError_t polygpuSimStreamBeginCapture(polygpuSimStream_t stream, polygpuSimStreamCaptureMode mode);
polygpuSimError_t polygpuSimStreamEndCapture(polygpuSimStream_t stream, polygpuSimGraph_t* graph);
polygpuSimError_t polygpuSimGraphDestroy(polygpuSimGraph_t graph);
polygpuSimError_t polygpuSimGraphInstantiateWithFlags(polygpuSimGraphExec_t* executable,
                                                      polygpuSimGraph_t graph, unsigned long long flags = 0);
polygpuSimError_t polygpuSimGraphLaunch(polygpuSimGraphExec_t executable, polygpuSimStream_t stream);
polygpuSimError_t polygpuSimGraphExecDestroy(polygpuSimGraphExec_t executable);

}  // extern "C"
