// The constants that carry over, but that an older release of HIP's own headers lacks, for either vendor's
// GPUs.
#pragma once

#ifndef hipEventWaitDefault
#define hipEventWaitDefault 0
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
inline constexpr auto hipDeviceAttributeHostRegisterSupported = hipDeviceAttributeCudaCompatibleEnd;
inline constexpr auto hipDeviceAttributeMemoryPoolSupportedHandleTypes = hipDeviceAttributeCudaCompatibleEnd;

[[deprecated("HIP 5.2 never reports it: test isManaged")]]
inline constexpr auto hipMemoryTypeManaged = hipMemoryTypeUnified;
[[deprecated("HIP 5.2 never reports it: hipPointerGetAttributes fails for such memory")]]
inline const auto hipMemoryTypeUnregistered = static_cast<hipMemoryType>(hipMemoryTypeUnified + 1);

#endif
