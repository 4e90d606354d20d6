// Questions about devices, which need no context. A CUdevice is the runtime's ordinal.
#include <algorithm>
#include <cstdio>
#include <optional>

#include "compat/driver/calls.hpp"

using namespace polygpu::port::driver;

namespace {

cudaDeviceProp properties_of(CUdevice device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device));
  return properties;
}

bool has_virtual_memory([[maybe_unused]] CUdevice device) {
#if defined(POLYGPU_PORT_ON_SIM)
  return true;
#elif HIP_VERSION_MAJOR >= 6
  int is_supported = 0;
  return ::hipDeviceGetAttribute(&is_supported, ::hipDeviceAttributeVirtualMemoryManagementSupported,
                                 device) == hipSuccess &&
         is_supported != 0;
#else
  return false;
#endif
}

/// For the attributes that CUDA's runtime has no name for.
std::optional<bool> ability_of_driver(CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED: return has_virtual_memory(device);
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_MULTI_DEVICE_LAUNCH:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_HANDLE_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_WIN32_KMT_HANDLE_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED: return false;
    default: return std::nullopt;
  }
}

}  // namespace

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return run([&] {
    require_device(ordinal);
    output(device) = ordinal;
  });
}

CUresult cuDeviceGetCount(int* count) {
  return run([&] { return cudaGetDeviceCount(count); });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return run([&] {
    require(name != nullptr && length > 0);
    std::snprintf(name, static_cast<std::size_t>(length), "%s", properties_of(device).name);
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return run([&] { std::ranges::copy(properties_of(device).uuid.bytes, output(uuid).bytes); });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return run([&] { output(bytes) = properties_of(device).totalGlobalMem; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return run([&] {
    const std::optional<bool> ability = ability_of_driver(attribute, device);
    if (!ability) return cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(attribute), device);
    require_device(device);
    output(value) = *ability ? 1 : 0;
    return cudaSuccess;
  });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return run([&] {
    const cudaDeviceProp properties = properties_of(device);
    output(major) = properties.major;
    output(minor) = properties.minor;
  });
}

CUresult cuDeviceGetPCIBusId(char* text, int length, CUdevice device) {
  return run([&] { return cudaDeviceGetPCIBusId(text, length, device); });
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* text) {
  return run([&] { return cudaDeviceGetByPCIBusId(device, text); });
}

CUresult cuDeviceCanAccessPeer(int* possible, CUdevice device, CUdevice peer) {
  return run([&] { return cudaDeviceCanAccessPeer(possible, device, peer); });
}

// HIP counts these attributes from 0.
CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice device,
                                 CUdevice peer) {
  return run([&] {
    const auto read = [&](cudaDeviceP2PAttr which) {
      return cudaDeviceGetP2PAttribute(value, which, device, peer);
    };
    switch (attribute) {
      case CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK: return read(cudaDevP2PAttrPerformanceRank);
      case CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED: return read(cudaDevP2PAttrAccessSupported);
      case CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED: return read(cudaDevP2PAttrNativeAtomicSupported);
    }
    throw Failure{CUDA_ERROR_INVALID_VALUE};
  });
}
