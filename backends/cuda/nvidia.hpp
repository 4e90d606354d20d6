// Facts about NVIDIA's runtime, shared by the cuda backend and by the hip backend on an NVIDIA GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "common/identity.hpp"
#include "seam/status.hpp"

namespace polygpu::backend::nvidia {

inline constexpr std::array<const char*, 1> visibility_variables{"CUDA_VISIBLE_DEVICES"};

inline constexpr const char* collectives_name = "NCCL";
inline constexpr const char* collectives_file = "libnccl.so.2";

constexpr std::optional<int> rocm_release() { return std::nullopt; }

inline std::string uuid_of(int device) {
  cudaDeviceProp properties{};
  if (cudaGetDeviceProperties(&properties, device) != cudaSuccess) return "";
  return format_uuid(properties.uuid.bytes);
}

/// With what a kernel must ask for beyond the usual 48 KiB.
inline std::size_t max_shared_bytes_of(int device) {
  int bytes = 0;
  cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  return static_cast<std::size_t>(bytes);
}

inline std::string architecture(int major, int minor) { return "sm_" + std::to_string(major * 10 + minor); }

inline bool is_pageable(const cudaPointerAttributes& pointer) {
  return pointer.type == cudaMemoryTypeUnregistered;
}

inline Outcome outcome_of(cudaError_t error) {
  switch (error) {
    case cudaErrorInsufficientDriver: {
      // The same code stands for no driver at all.
      int version = 0;
      const bool has_driver = cudaDriverGetVersion(&version) == cudaSuccess && version > 0;
      return has_driver ? Outcome::driver_too_old : Outcome::no_driver;
    }
    case cudaErrorStubLibrary: return Outcome::no_driver;
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
    case cudaErrorUnsupportedPtxVersion: return Outcome::driver_too_old;
    case cudaErrorDevicesUnavailable: return Outcome::device_unavailable;
    case cudaErrorNoKernelImageForDevice: return Outcome::no_kernel_image;
    case cudaErrorECCUncorrectable:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchTimeout:
    case cudaErrorMisalignedAddress: return Outcome::device_lost;
    default: return Outcome::failure;
  }
}

}  // namespace polygpu::backend::nvidia
