// Where the simulator's runtime differs from the others by more than its prefix.
#pragma once

#include <polygpu/backend/runtime.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "common/identity.hpp"
#include "seam/status.hpp"

namespace polygpu::backend::vendor {

inline constexpr std::string_view name = "sim";
inline constexpr std::array<const char*, 4> visibility_variables{
    "POLYGPU_SIM", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"};

inline constexpr auto core_clock = polygpuSimDevAttrClockRate;
inline constexpr auto memory_clock = polygpuSimDevAttrMemoryClockRate;
inline constexpr auto memory_bus_width = polygpuSimDevAttrGlobalMemoryBusWidth;

using DeviceProp = polygpuSimDeviceProp;
using PointerAttributes = polygpuSimPointerAttributes;

inline Outcome outcome_of(polygpuSimError_t error) {
  switch (error) {
    case polygpuSimErrorInsufficientDriver: {
      int version = 0;
      polygpuSimDriverGetVersion(&version);
      return version > 0 ? Outcome::driver_too_old : Outcome::no_driver;
    }
    case polygpuSimErrorDevicesUnavailable: return Outcome::device_unavailable;
    case polygpuSimErrorNoKernelImageForDevice: return Outcome::no_kernel_image;
    default: return Outcome::failure;
  }
}

/// The release whose rules the simulated devices follow, if they are AMD's.
std::optional<int> rocm_release() noexcept;

// The text of an initialization error says what is wrong with POLYGPU_SIM.
inline const char* name_of(polygpuSimError_t error) {
  return error == polygpuSimErrorInitializationError ? polygpuSimGetErrorString(error)
                                                     : polygpuSimGetErrorName(error);
}

inline std::string uuid_of(int device) {
  DeviceProp properties{};
  polygpuSimGetDeviceProperties(&properties, device);
  return format_uuid(properties.uuid.bytes);
}

inline std::size_t max_shared_bytes_of(int device) {
  DeviceProp properties{};
  polygpuSimGetDeviceProperties(&properties, device);
  return properties.sharedMemPerBlockOptin;
}

inline std::string architecture_of(const DeviceProp& device) { return device.gcnArchName; }
inline polygpuSimError_t describe(const void* memory, PointerAttributes& pointer) {
  return polygpuSimPointerGetAttributes(&pointer, memory);
}
inline bool is_pageable(const PointerAttributes& pointer) {
  return pointer.type == polygpuSimMemoryTypeUnregistered;
}

inline polygpuSimError_t allocate_pinned(void** memory, std::size_t bytes) {
  return polygpuSimHostAlloc(memory, bytes, polygpuSimHostAllocDefault);
}
inline polygpuSimError_t free_pinned(void* memory) { return polygpuSimFreeHost(memory); }

}  // namespace polygpu::backend::vendor
