// Where HIP's runtime differs from the others by more than its prefix, from ROCm 5.2 to 7.
#pragma once

#include <polygpu/backend/runtime.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "seam/status.hpp"
#ifdef __HIP_PLATFORM_NVIDIA__
#include "cuda/nvidia.hpp"
#endif

namespace polygpu::backend::vendor {

inline constexpr std::string_view name = "hip";

inline constexpr auto core_clock = hipDeviceAttributeClockRate;
inline constexpr auto memory_clock = hipDeviceAttributeMemoryClockRate;
inline constexpr auto memory_bus_width = hipDeviceAttributeMemoryBusWidth;

using DeviceProp = hipDeviceProp_t;

// Portable alone would lose the coherence that the default flags give.
inline hipError_t allocate_pinned(void** memory, std::size_t bytes) {
  return hipHostMalloc(memory, bytes, hipHostMallocPortable | hipHostMallocMapped);
}
inline hipError_t free_pinned(void* memory) { return hipHostFree(memory); }

inline const char* name_of(hipError_t error) { return hipGetErrorName(error); }

#ifdef __HIP_PLATFORM_NVIDIA__

using nvidia::collectives_file;
using nvidia::collectives_name;
using nvidia::is_pageable;
using nvidia::max_shared_bytes_of;
using nvidia::rocm_release;
using nvidia::uuid_of;
using nvidia::visibility_variables;

// HIP 5.2's own call refuses managed memory, which would then pass for pageable.
using PointerAttributes = cudaPointerAttributes;
inline hipError_t describe(const void* memory, PointerAttributes& pointer) {
  return hipCUDAErrorTohipError(cudaPointerGetAttributes(&pointer, memory));
}

inline Outcome outcome_of(hipError_t error) {
  return error == hipErrorNoBinaryForGpu ? Outcome::no_kernel_image
                                         : nvidia::outcome_of(hipErrorToCudaError(error));
}
inline std::string architecture_of(const DeviceProp& device) {
  return nvidia::architecture(device.major, device.minor);
}

#else

inline constexpr std::array<const char*, 4> visibility_variables{
    "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"};
inline constexpr const char* collectives_name = "RCCL";
inline constexpr const char* collectives_file = "librccl.so.1";

/// The major version of AMD's runtime, if that is the one in use.
constexpr std::optional<int> rocm_release() { return HIP_VERSION_MAJOR; }

using PointerAttributes = hipPointerAttribute_t;
inline hipError_t describe(const void* memory, PointerAttributes& pointer) {
  return hipPointerGetAttributes(&pointer, memory);
}
inline bool is_pageable(const PointerAttributes& pointer) {
#if HIP_VERSION_MAJOR >= 6
  return pointer.type == hipMemoryTypeUnregistered;
#else
  return pointer.devicePointer == nullptr;
#endif
}

/// AMD's is 16 hexadecimal digits, or less where a card has none.
inline std::string uuid_of(int device) {
  hipUUID uuid{};
  if (hipDeviceGetUuid(&uuid, device) != hipSuccess) return "";
  const std::string digits(uuid.bytes, sizeof uuid.bytes);
  return digits.find_first_not_of("0123456789abcdef") == std::string::npos ? "GPU-" + digits : "";
}

inline Outcome outcome_of(hipError_t error) {
  switch (error) {
    case hipErrorInsufficientDriver: return Outcome::driver_too_old;
    case hipErrorNoBinaryForGpu: return Outcome::no_kernel_image;
    case hipErrorECCNotCorrectable:
    case hipErrorLaunchTimeOut: return Outcome::device_lost;
    default: return Outcome::failure;
  }
}

/// "gfx90a" of "gfx90a:sramecc+:xnack-".
inline std::string architecture_of(const DeviceProp& device) {
  const std::string_view with_features = device.gcnArchName;
  return std::string(with_features.substr(0, with_features.find(':')));
}

inline std::size_t max_shared_bytes_of(int device) {
  DeviceProp properties{};
  return hipGetDeviceProperties(&properties, device) == hipSuccess ? properties.sharedMemPerBlock : 0;
}

#endif

}  // namespace polygpu::backend::vendor
