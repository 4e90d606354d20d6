// Where CUDA's runtime differs from the others by more than its prefix.
#pragma once

#include <polygpu/backend/runtime.hpp>

#include <cstddef>
#include <string_view>

#include "cuda/nvidia.hpp"

namespace polygpu::backend::vendor {

inline constexpr std::string_view name = "cuda";
using nvidia::collectives_file;
using nvidia::collectives_name;
using nvidia::is_pageable;
using nvidia::max_shared_bytes_of;
using nvidia::outcome_of;
using nvidia::rocm_release;
using nvidia::uuid_of;
using nvidia::visibility_variables;

inline constexpr auto core_clock = cudaDevAttrClockRate;
inline constexpr auto memory_clock = cudaDevAttrMemoryClockRate;
inline constexpr auto memory_bus_width = cudaDevAttrGlobalMemoryBusWidth;

using DeviceProp = cudaDeviceProp;
using PointerAttributes = cudaPointerAttributes;

inline const char* name_of(cudaError_t error) { return cudaGetErrorName(error); }
inline std::string architecture_of(const DeviceProp& device) {
  return nvidia::architecture(device.major, device.minor);
}
inline cudaError_t describe(const void* memory, PointerAttributes& pointer) {
  return cudaPointerGetAttributes(&pointer, memory);
}

inline cudaError_t allocate_pinned(void** memory, std::size_t bytes) {
  return cudaHostAlloc(memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
}
inline cudaError_t free_pinned(void* memory) { return cudaFreeHost(memory); }

}  // namespace polygpu::backend::vendor
