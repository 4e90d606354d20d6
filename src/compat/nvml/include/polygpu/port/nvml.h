// NVML's queries, on polygpu's monitor. C may include it too. Its guard is NVIDIA's, so that a file which
// also includes a project's own copy gets just the first of the two.
#ifndef __nvml_nvml_h__
#define __nvml_nvml_h__

#include <polygpu/port/nvml_types.h>

#ifdef __cplusplus
extern "C" {
#endif

// The symbols have our prefix, so that a process may hold NVIDIA's library as well.
#define POLYGPU_NVML_CALL(name, parameters) nvmlReturn_t name parameters __asm__("polygpu_" #name);
const char* nvmlErrorString(nvmlReturn_t result) __asm__("polygpu_nvmlErrorString");

// clang-format off
POLYGPU_NVML_CALL(nvmlInit_v2, (void))
POLYGPU_NVML_CALL(nvmlInitWithFlags, (unsigned flags))
POLYGPU_NVML_CALL(nvmlShutdown, (void))
POLYGPU_NVML_CALL(nvmlSystemGetDriverVersion, (char* version, unsigned length))
POLYGPU_NVML_CALL(nvmlSystemGetNVMLVersion, (char* version, unsigned length))
POLYGPU_NVML_CALL(nvmlSystemGetCudaDriverVersion, (int* version))
POLYGPU_NVML_CALL(nvmlSystemGetCudaDriverVersion_v2, (int* version))
POLYGPU_NVML_CALL(nvmlSystemGetProcessName, (unsigned process, char* name, unsigned length))

POLYGPU_NVML_CALL(nvmlDeviceGetCount_v2, (unsigned* count))
POLYGPU_NVML_CALL(nvmlDeviceGetHandleByIndex_v2, (unsigned index, nvmlDevice_t* device))
POLYGPU_NVML_CALL(nvmlDeviceGetHandleByUUID, (const char* uuid, nvmlDevice_t* device))
POLYGPU_NVML_CALL(nvmlDeviceGetHandleByPciBusId_v2, (const char* address, nvmlDevice_t* device))
POLYGPU_NVML_CALL(nvmlDeviceGetIndex, (nvmlDevice_t device, unsigned* index))
POLYGPU_NVML_CALL(nvmlDeviceGetName, (nvmlDevice_t device, char* name, unsigned length))
POLYGPU_NVML_CALL(nvmlDeviceGetUUID, (nvmlDevice_t device, char* uuid, unsigned length))
POLYGPU_NVML_CALL(nvmlDeviceGetPciInfo_v3, (nvmlDevice_t device, nvmlPciInfo_t* place))
POLYGPU_NVML_CALL(nvmlDeviceGetCudaComputeCapability, (nvmlDevice_t device, int* major, int* minor))
POLYGPU_NVML_CALL(nvmlDeviceGetArchitecture, (nvmlDevice_t device, nvmlDeviceArchitecture_t* architecture))
POLYGPU_NVML_CALL(nvmlDeviceGetMemoryBusWidth, (nvmlDevice_t device, unsigned* bits))
POLYGPU_NVML_CALL(nvmlDeviceGetMigMode, (nvmlDevice_t device, unsigned* current, unsigned* pending))
POLYGPU_NVML_CALL(nvmlDeviceGetMaxMigDeviceCount, (nvmlDevice_t device, unsigned* count))
POLYGPU_NVML_CALL(nvmlDeviceGetMigDeviceHandleByIndex, (nvmlDevice_t device, unsigned index, nvmlDevice_t* slice))
POLYGPU_NVML_CALL(nvmlDeviceGetDeviceHandleFromMigDeviceHandle, (nvmlDevice_t slice, nvmlDevice_t* device))
POLYGPU_NVML_CALL(nvmlDeviceIsMigDeviceHandle, (nvmlDevice_t device, unsigned* is_slice))

POLYGPU_NVML_CALL(nvmlDeviceGetMemoryInfo, (nvmlDevice_t device, nvmlMemory_t* memory))
POLYGPU_NVML_CALL(nvmlDeviceGetMemoryInfo_v2, (nvmlDevice_t device, nvmlMemory_v2_t* memory))
POLYGPU_NVML_CALL(nvmlDeviceGetUtilizationRates, (nvmlDevice_t device, nvmlUtilization_t* utilization))
POLYGPU_NVML_CALL(nvmlDeviceGetTemperature, (nvmlDevice_t device, nvmlTemperatureSensors_t sensor, unsigned* celsius))
POLYGPU_NVML_CALL(nvmlDeviceGetTemperatureV, (nvmlDevice_t device, nvmlTemperature_t* temperature))
POLYGPU_NVML_CALL(nvmlDeviceGetPowerUsage, (nvmlDevice_t device, unsigned* milliwatts))
POLYGPU_NVML_CALL(nvmlDeviceGetClockInfo, (nvmlDevice_t device, nvmlClockType_t clock, unsigned* megahertz))
POLYGPU_NVML_CALL(nvmlDeviceGetMaxClockInfo, (nvmlDevice_t device, nvmlClockType_t clock, unsigned* megahertz))
POLYGPU_NVML_CALL(nvmlDeviceGetClock, (nvmlDevice_t device, nvmlClockType_t clock, nvmlClockId_t which, unsigned* megahertz))
POLYGPU_NVML_CALL(nvmlDeviceGetSamples, (nvmlDevice_t device, nvmlSamplingType_t what, unsigned long long after, nvmlValueType_t* type, unsigned* count, nvmlSample_t* samples))
POLYGPU_NVML_CALL(nvmlDeviceGetFieldValues, (nvmlDevice_t device, int count, nvmlFieldValue_t* fields))
POLYGPU_NVML_CALL(nvmlDeviceGetComputeRunningProcesses_v2, (nvmlDevice_t device, unsigned* count, nvmlProcessInfo_t* processes))
POLYGPU_NVML_CALL(nvmlDeviceGetComputeRunningProcesses_v3, (nvmlDevice_t device, unsigned* count, nvmlProcessInfo_t* processes))

POLYGPU_NVML_CALL(nvmlDeviceGetP2PStatus, (nvmlDevice_t device, nvmlDevice_t peer, nvmlGpuP2PCapsIndex_t ability, nvmlGpuP2PStatus_t* status))
POLYGPU_NVML_CALL(nvmlDeviceGetNvLinkState, (nvmlDevice_t device, unsigned link, nvmlEnableState_t* state))
POLYGPU_NVML_CALL(nvmlDeviceGetNvLinkCapability, (nvmlDevice_t device, unsigned link, nvmlNvLinkCapability_t ability, unsigned* has_it))
POLYGPU_NVML_CALL(nvmlDeviceGetNvLinkRemotePciInfo_v2, (nvmlDevice_t device, unsigned link, nvmlPciInfo_t* place))
POLYGPU_NVML_CALL(nvmlDeviceGetNvLinkRemoteDeviceType, (nvmlDevice_t device, unsigned link, nvmlIntNvLinkDeviceType_t* type))
POLYGPU_NVML_CALL(nvmlDeviceGetTopologyCommonAncestor, (nvmlDevice_t device, nvmlDevice_t other, nvmlGpuTopologyLevel_t* level))
POLYGPU_NVML_CALL(nvmlDeviceGetTopologyNearestGpus, (nvmlDevice_t device, nvmlGpuTopologyLevel_t level, unsigned* count, nvmlDevice_t* others))
POLYGPU_NVML_CALL(nvmlDeviceGetNumaNodeId, (nvmlDevice_t device, unsigned* node))
POLYGPU_NVML_CALL(nvmlDeviceGetCpuAffinity, (nvmlDevice_t device, unsigned words, unsigned long* processors))
POLYGPU_NVML_CALL(nvmlDeviceGetCpuAffinityWithinScope, (nvmlDevice_t device, unsigned words, unsigned long* processors, nvmlAffinityScope_t scope))
POLYGPU_NVML_CALL(nvmlDeviceGetCurrPcieLinkWidth, (nvmlDevice_t device, unsigned* lanes))
POLYGPU_NVML_CALL(nvmlDeviceGetMaxPcieLinkWidth, (nvmlDevice_t device, unsigned* lanes))
POLYGPU_NVML_CALL(nvmlDeviceGetCurrPcieLinkGeneration, (nvmlDevice_t device, unsigned* generation))
POLYGPU_NVML_CALL(nvmlDeviceGetMaxPcieLinkGeneration, (nvmlDevice_t device, unsigned* generation))
// clang-format on

#define POLYGPU_NVML_UNREPORTED(name, parameters, outputs) POLYGPU_NVML_CALL(name, parameters)
#include <polygpu/port/nvml_unreported.inc>
#undef POLYGPU_NVML_UNREPORTED
#undef POLYGPU_NVML_CALL

#ifdef __cplusplus
}
#endif

#ifndef NVML_NO_UNVERSIONED_FUNC_DEFS
#define nvmlInit nvmlInit_v2
#define nvmlDeviceGetCount nvmlDeviceGetCount_v2
#define nvmlDeviceGetHandleByIndex nvmlDeviceGetHandleByIndex_v2
#define nvmlDeviceGetHandleByPciBusId nvmlDeviceGetHandleByPciBusId_v2
#define nvmlDeviceGetPciInfo nvmlDeviceGetPciInfo_v3
#define nvmlDeviceGetNvLinkRemotePciInfo nvmlDeviceGetNvLinkRemotePciInfo_v2
#define nvmlDeviceGetComputeRunningProcesses nvmlDeviceGetComputeRunningProcesses_v3
#define nvmlDeviceGetGraphicsRunningProcesses nvmlDeviceGetGraphicsRunningProcesses_v3
#define nvmlDeviceGetMPSComputeRunningProcesses nvmlDeviceGetMPSComputeRunningProcesses_v3
#define nvmlDeviceGetPciInfo_v2 nvmlDeviceGetPciInfo_v3
#endif

#endif
