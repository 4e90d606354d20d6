// The names that came after the release of ROCm in use. The types are as the table has them, and the calls
// return hipErrorNotSupported. It follows ROCm's own hip_runtime_api.h.
#pragma once

#include <hip/hip_version.h>

#include <cstddef>

#if HIP_VERSION < 50300000
using hipUserObject_t = struct hipUserObject*;
// No node has these types there. The numbers are those that its enum has left.
inline constexpr auto hipGraphNodeTypeExtSemaphoreSignal = static_cast<hipGraphNodeType>(0);
inline constexpr auto hipGraphNodeTypeExtSemaphoreWait = static_cast<hipGraphNodeType>(13);
inline constexpr auto hipGraphNodeTypeMemAlloc = static_cast<hipGraphNodeType>(14);
inline constexpr auto hipGraphNodeTypeMemFree = static_cast<hipGraphNodeType>(15);
#endif

#if HIP_VERSION < 50600000
inline constexpr unsigned hipGraphInstantiateFlagUpload = 2, hipGraphInstantiateFlagDeviceLaunch = 4,
                          hipGraphInstantiateFlagUseNodePriority = 8;
#endif

#if HIP_VERSION >= 60200000 && HIP_VERSION < 70100000
inline constexpr auto hipLaunchAttributeSynchronizationPolicy = static_cast<hipLaunchAttributeID>(3);
#endif

template <class... Arguments>
hipError_t polygpu_not_supported(const Arguments&...) {
  return hipErrorNotSupported;
}

// clang-format off
#define PG_SINCE_ROCM(major, minor) (HIP_VERSION < (major) * 10000000 + (minor) * 100000)
#define PG_T(name) hip##name
#define PG_ENUM(c, h) enum hip##h {
#define PG_ENUMERATOR(c, h, number) hip##h = number,
#define PG_END_ENUM() };
#define PG_STRUCT(c, h, ...) struct hip##h { __VA_ARGS__ };
#define PG_UNION(c, h, ...) union hip##h { __VA_ARGS__ };
#define PG_CALL(c, h, parameters, arguments) inline hipError_t hip##h parameters { return polygpu_not_supported arguments; }
#define PG_CUDA_ONLY(...)
#define PG_HIP_ONLY(...) __VA_ARGS__
#include <polygpu/backend/names.inc>
// clang-format on

// ---- The rows that are written by hand

#if HIP_VERSION < 60200000
inline hipError_t hipGraphAddNode(hipGraphNode_t*, hipGraph_t, const hipGraphNode_t*, std::size_t,
                                  hipGraphNodeParams*) {
  return hipErrorNotSupported;
}
#endif

#if HIP_VERSION < 60300000
inline hipError_t hipGraphNodeSetParams(hipGraphNode_t, hipGraphNodeParams*) { return hipErrorNotSupported; }
inline hipError_t hipGraphExecNodeSetParams(hipGraphExec_t, hipGraphNode_t, hipGraphNodeParams*) {
  return hipErrorNotSupported;
}
#endif

#if HIP_VERSION < 60400000
// Static, since what the null stream means is chosen for each file.
static inline hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream = nullptr,
                                                 unsigned flags = 0) {
  return flags == 0 ? hipEventRecord(event, stream) : hipErrorNotSupported;
}
#endif

#if HIP_VERSION < 70100000
struct hipMemcpy3DPeerParms {
  hipArray_t srcArray;
  hipPos srcPos;
  hipPitchedPtr srcPtr;
  int srcDevice;
  hipArray_t dstArray;
  hipPos dstPos;
  hipPitchedPtr dstPtr;
  int dstDevice;
  hipExtent extent;
};
inline hipError_t hipMemcpy3DPeer(const hipMemcpy3DPeerParms*) { return hipErrorNotSupported; }
inline hipError_t hipMemcpy3DPeerAsync(const hipMemcpy3DPeerParms*, hipStream_t = nullptr) {
  return hipErrorNotSupported;
}
#endif

#if HIP_VERSION < 70200000
template <class Kernel>
hipError_t hipOccupancyAvailableDynamicSMemPerBlock(std::size_t*, Kernel, int, int) {
  return hipErrorNotSupported;
}
#endif
