// What we use of NVML. Not every CUDA installation has its header.
#pragma once

#include <cstdint>

namespace polygpu::backend::nvml {

using Card = struct OpaqueCard*;

struct PciInfo {
  char legacy_address[16];
  unsigned domain, bus, device, device_id, subsystem_id;
  char address[32];
};

struct Utilization {
  unsigned gpu, memory;
};

struct Memory {
  unsigned version = sizeof(Memory) | 2U << 24;  ///< NVML wants the size, with the version in the top byte.
  std::uint64_t total = 0, reserved = 0, free = 0, used = 0;
};

// The values of NVML's own enumerators and limits.
inline constexpr int gpu_sensor = 0;
inline constexpr int nvlink_capability = 2;
inline constexpr int switch_at_other_end = 2;
inline constexpr unsigned max_nvlinks = 18;
inline constexpr unsigned uuid_buffer_bytes = 96;
inline constexpr unsigned version_buffer_bytes = 80;

// clang-format off
/// X(our name, the library's, parameters). Each returns 0 for success.
#define POLYGPU_NVML_FUNCTIONS(X) \
  X(init, nvmlInit_v2, ()) \
  X(driver_version, nvmlSystemGetDriverVersion, (char*, unsigned)) \
  X(count, nvmlDeviceGetCount_v2, (unsigned*)) \
  X(by_index, nvmlDeviceGetHandleByIndex_v2, (unsigned, Card*)) \
  X(by_address, nvmlDeviceGetHandleByPciBusId_v2, (const char*, Card*)) \
  X(max_slices, nvmlDeviceGetMaxMigDeviceCount, (Card, unsigned*)) \
  X(slice, nvmlDeviceGetMigDeviceHandleByIndex, (Card, unsigned, Card*)) \
  X(uuid, nvmlDeviceGetUUID, (Card, char*, unsigned)) \
  X(pci_info, nvmlDeviceGetPciInfo_v3, (Card, PciInfo*)) \
  X(utilization, nvmlDeviceGetUtilizationRates, (Card, Utilization*)) \
  X(memory, nvmlDeviceGetMemoryInfo_v2, (Card, Memory*)) \
  X(temperature, nvmlDeviceGetTemperature, (Card, int sensor, unsigned*)) \
  X(milliwatts, nvmlDeviceGetPowerUsage, (Card, unsigned*)) \
  X(peer_status, nvmlDeviceGetP2PStatus, (Card, Card, int capability, int* status)) \
  X(other_end, nvmlDeviceGetNvLinkRemoteDeviceType, (Card, unsigned link, int*))
// clang-format on

}  // namespace polygpu::backend::nvml
