// Questions about devices, which need no context. A CUdevice is the runtime's ordinal.
#include <algorithm>
#include <cstdio>

#include "compat/driver/calls.hpp"

using namespace polygpu::port::driver;

namespace {

cudaDeviceProp properties_of(CUdevice device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device));
  return properties;
}

}  // namespace

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return run([&] {
    int count = 0;
    check(cudaGetDeviceCount(&count));
    require(ordinal >= 0 && ordinal < count, CUDA_ERROR_INVALID_DEVICE);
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
  return run([&] { return cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(attribute), device); });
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
