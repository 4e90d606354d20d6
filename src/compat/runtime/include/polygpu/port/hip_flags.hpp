// HIP's flags. They are macros for literals, as in HIP's own headers, because programs test them with #if and
// pass hipStreamDefault where a stream is meant. hip_dialect.hpp checks them against names.inc.
#pragma once

#define hipDeviceScheduleAuto 0x00
#define hipDeviceScheduleSpin 0x01
#define hipDeviceScheduleYield 0x02
#define hipDeviceScheduleBlockingSync 0x04
#define hipDeviceScheduleMask 0x07
#define hipDeviceMapHost 0x08
#define hipDeviceLmemResizeToMax 0x10

#define hipStreamDefault 0x00
#define hipStreamNonBlocking 0x01

#define hipEventDefault 0x00
#define hipEventBlockingSync 0x01
#define hipEventDisableTiming 0x02
#define hipEventInterprocess 0x04
#define hipEventWaitDefault 0x00
#define hipEventWaitExternal 0x01
#define hipEventRecordDefault 0x00
#define hipEventRecordExternal 0x01

#define hipHostAllocDefault 0x00
#define hipHostAllocPortable 0x01
#define hipHostAllocMapped 0x02
#define hipHostAllocWriteCombined 0x04

#define hipHostMallocDefault 0x00
#define hipHostMallocPortable 0x01
#define hipHostMallocMapped 0x02
#define hipHostMallocWriteCombined 0x04

#define hipHostRegisterDefault 0x00
#define hipHostRegisterPortable 0x01
#define hipHostRegisterMapped 0x02
#define hipHostRegisterIoMemory 0x04
#define hipHostRegisterReadOnly 0x08

#define hipMemAttachGlobal 0x01
#define hipMemAttachHost 0x02
#define hipMemAttachSingle 0x04

#define hipOccupancyDefault 0x00
#define hipOccupancyDisableCachingOverride 0x01

#define hipGraphKernelNodePortDefault 0
#define hipGraphKernelNodePortProgrammatic 1
#define hipGraphKernelNodePortLaunchCompletion 2

// Streams and kernel nodes have the attributes of a launch, under names of their own.
#define hipStreamAttrID hipLaunchAttributeID
#define hipStreamAttrValue hipLaunchAttributeValue
#define hipStreamAttributeAccessPolicyWindow hipLaunchAttributeAccessPolicyWindow
#define hipStreamAttributeSynchronizationPolicy hipLaunchAttributeSynchronizationPolicy
#define hipStreamAttributePriority hipLaunchAttributePriority
#define hipKernelNodeAttrID hipLaunchAttributeID
#define hipKernelNodeAttrValue hipLaunchAttributeValue
#define hipKernelNodeAttributeAccessPolicyWindow hipLaunchAttributeAccessPolicyWindow
#define hipKernelNodeAttributeCooperative hipLaunchAttributeCooperative
#define hipKernelNodeAttributePriority hipLaunchAttributePriority

#define hipCpuDeviceId (-1)
#define hipInvalidDeviceId (-2)

// These choose how AMD's caches treat pinned memory and events. NVIDIA's are always coherent.
#ifdef POLYGPU_PORT_ON_SIM
#define hipHostMallocNumaUser 0x20000000
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000
#define hipEventDisableSystemFence 0x20000000
#define hipEventReleaseToDevice 0x40000000
#define hipEventReleaseToSystem 0x80000000
#else
#define hipHostMallocNumaUser 0x00
#define hipHostMallocCoherent 0x00
#define hipHostMallocNonCoherent 0x00
#define hipEventDisableSystemFence 0x00
#define hipEventReleaseToDevice 0x00
#define hipEventReleaseToSystem 0x00
#endif
