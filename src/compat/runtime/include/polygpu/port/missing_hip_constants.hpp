// The constants that carry over, but that an older release of HIP's own headers lacks, for either vendor's
// GPUs.
#pragma once

#ifndef hipEventWaitDefault
#define hipEventWaitDefault 0
#endif
#ifndef hipEventWaitExternal
#define hipEventWaitExternal 1
#endif
#ifndef hipEventRecordDefault
#define hipEventRecordDefault 0
#define hipEventRecordExternal 1
#endif
#ifndef hipHostRegisterReadOnly
#define hipHostRegisterReadOnly 8
#endif
#ifndef hipOccupancyDisableCachingOverride
#define hipOccupancyDisableCachingOverride 1
#endif
#ifndef hipGraphKernelNodePortDefault
#define hipGraphKernelNodePortDefault 0
#define hipGraphKernelNodePortProgrammatic 1
#define hipGraphKernelNodePortLaunchCompletion 2
#endif
#ifndef hipStreamAttrID
#define hipStreamAttrID hipLaunchAttributeID
#define hipStreamAttrValue hipLaunchAttributeValue
#define hipStreamAttributeAccessPolicyWindow hipLaunchAttributeAccessPolicyWindow
#define hipStreamAttributeSynchronizationPolicy hipLaunchAttributeSynchronizationPolicy
#define hipStreamAttributePriority hipLaunchAttributePriority
#endif
#if HIP_VERSION < 50300000
#define hipKernelNodeAttrID hipLaunchAttributeID
#define hipKernelNodeAttrValue hipLaunchAttributeValue
#define hipKernelNodeAttributeAccessPolicyWindow hipLaunchAttributeAccessPolicyWindow
#define hipKernelNodeAttributeCooperative hipLaunchAttributeCooperative
#define hipKernelNodeAttributePriority hipLaunchAttributePriority
#endif
// A hint, without which an event merely does more.
#ifndef hipEventDisableSystemFence
#define hipEventDisableSystemFence 0
#endif
#ifndef hipHostAllocDefault
#define hipHostAllocDefault hipHostMallocDefault
#define hipHostAllocPortable hipHostMallocPortable
#define hipHostAllocMapped hipHostMallocMapped
#define hipHostAllocWriteCombined hipHostMallocWriteCombined
#endif

#if HIP_VERSION < 50300000

// No attribute has this number, so hipDeviceGetAttribute returns an error.
inline constexpr auto hipDeviceAttributeWallClockRate = hipDeviceAttributeCudaCompatibleEnd;
inline constexpr auto hipDeviceAttributeVirtualMemoryManagementSupported =
    hipDeviceAttributeCudaCompatibleEnd;
inline constexpr auto hipDeviceAttributeHostRegisterSupported = hipDeviceAttributeCudaCompatibleEnd;
inline constexpr auto hipDeviceAttributeMemoryPoolSupportedHandleTypes = hipDeviceAttributeCudaCompatibleEnd;

[[deprecated("HIP 5.2 never reports it: test isManaged")]]
inline constexpr auto hipMemoryTypeManaged = hipMemoryTypeUnified;
[[deprecated("HIP 5.2 never reports it: hipPointerGetAttributes fails for such memory")]]
inline const auto hipMemoryTypeUnregistered = static_cast<hipMemoryType>(hipMemoryTypeUnified + 1);

#endif
