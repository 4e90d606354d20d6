// The simulator's runtime: CUDA's and HIP's calls, with their meanings, under our prefix.
#pragma once

#include <polygpu/sim/runtime_types.h>

#include <cstddef>

extern "C" {

#define PG_T(name) polygpuSim##name
#define PG_CALL(cuda, hip, parameters, arguments) polygpuSimError_t polygpuSim##cuda parameters;
#include <polygpu/backend/names.inc>

polygpuSimError_t polygpuSimGetLastError();
polygpuSimError_t polygpuSimPeekAtLastError();
const char* polygpuSimGetErrorName(polygpuSimError_t error);
const char* polygpuSimGetErrorString(polygpuSimError_t error);
polygpuSimError_t polygpuSimGetDeviceProperties(polygpuSimDeviceProp* properties, int device);
polygpuSimError_t polygpuSimPointerGetAttributes(polygpuSimPointerAttributes* attributes, const void* memory);
polygpuSimError_t polygpuSimGraphAddNode(polygpuSimGraphNode_t* node, polygpuSimGraph_t graph,
                                         const polygpuSimGraphNode_t* dependencies, std::size_t count,
                                         polygpuSimGraphNodeParams* parameters);
polygpuSimError_t polygpuSimGraphNodeSetParams(polygpuSimGraphNode_t node,
                                               polygpuSimGraphNodeParams* parameters);
polygpuSimError_t polygpuSimGraphExecNodeSetParams(polygpuSimGraphExec_t executable,
                                                   polygpuSimGraphNode_t node,
                                                   polygpuSimGraphNodeParams* parameters);
polygpuSimError_t polygpuSimGraphAddMemcpyNode(polygpuSimGraphNode_t* node, polygpuSimGraph_t graph,
                                               const polygpuSimGraphNode_t* dependencies, std::size_t count,
                                               const polygpuSimMemcpy3DParms* copy);
polygpuSimError_t polygpuSimGraphMemcpyNodeSetParams(polygpuSimGraphNode_t node,
                                                     const polygpuSimMemcpy3DParms* copy);
polygpuSimError_t polygpuSimGraphExecMemcpyNodeSetParams(polygpuSimGraphExec_t executable,
                                                         polygpuSimGraphNode_t node,
                                                         const polygpuSimMemcpy3DParms* copy);
polygpuSimError_t polygpuSimGraphExecUpdate(polygpuSimGraphExec_t executable, polygpuSimGraph_t graph,
                                            polygpuSimGraphExecUpdateResultInfo* outcome);

// The simulator's own.

/// Whether anything has created the device's context yet.
polygpuSimError_t polygpuSimDeviceIsStarted(int* started, int device);
polygpuSimError_t polygpuSimStreamGetDevice(polygpuSimStream_t stream, int* device);
/// Makes a device current without creating its context.
polygpuSimError_t polygpuSimRestoreDevice(int device);
/// Sets whether the null stream is the calling thread's own, and returns whether it was.
bool polygpuSimUsePerThreadStream(bool per_thread) noexcept;

}  // extern "C"
