// What we use of NVML. Not every CUDA installation has its header.
#pragma once

#include <array>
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

struct Process {
  unsigned id;
  std::uint64_t memory_bytes;  ///< All ones if unknown.
  unsigned gpu_instance, compute_instance;
};

/// A question for nvmlDeviceGetFieldValues, and its answer.
struct Field {
  unsigned id = 0;
  unsigned scope = 0;  ///< For NVLink, the link.
  std::int64_t time = 0, latency = 0;
  int type = 0;
  int result = 0;
  std::uint64_t value = 0;  ///< A narrower type is in its low bytes.
};

// The values of NVML's own enumerators and limits.
inline constexpr int gpu_sensor = 0;
inline constexpr int nvlink_capability = 2;
inline constexpr int switch_at_other_end = 2;
inline constexpr int core_clock = 1;
inline constexpr int memory_clock = 2;
inline constexpr int corrected_errors = 0;
inline constexpr int uncorrected_errors = 1;
inline constexpr int since_driver_load = 0;
inline constexpr int over_lifetime = 1;
inline constexpr int retired_for_corrected_errors = 0;
inline constexpr int retired_for_uncorrected_error = 1;
inline constexpr int too_little_room = 7;
inline constexpr int unsigned_type = 1;
inline constexpr unsigned nvlink_megabytes_per_second = 90;
/// Replays, recoveries and bad checksums, up to Hopper; bad packets and recoveries, from Blackwell.
inline constexpr std::array<unsigned, 5> nvlink_error_fields{161, 162, 163, 208, 215};
inline constexpr unsigned max_nvlinks = 18;
inline constexpr unsigned uuid_buffer_bytes = 96;
inline constexpr unsigned version_buffer_bytes = 80;

// The bits of the reasons for a lower clock rate.
inline constexpr std::uint64_t idle_bit = 0x1;
inline constexpr std::uint64_t clock_setting_bits = 0x2 | 0x10 | 0x100;
inline constexpr std::uint64_t power_limit_bit = 0x4;
inline constexpr std::uint64_t hardware_bit = 0x8;
inline constexpr std::uint64_t software_thermal_bit = 0x20;
inline constexpr std::uint64_t hardware_thermal_bit = 0x40;
inline constexpr std::uint64_t power_brake_bit = 0x80;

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
  X(other_end, nvmlDeviceGetNvLinkRemoteDeviceType, (Card, unsigned link, int*)) \
  X(whole_card, nvmlDeviceGetDeviceHandleFromMigDeviceHandle, (Card, Card*)) \
  X(pcie_generation, nvmlDeviceGetCurrPcieLinkGeneration, (Card, unsigned*)) \
  X(max_pcie_generation, nvmlDeviceGetMaxPcieLinkGeneration, (Card, unsigned*)) \
  X(pcie_width, nvmlDeviceGetCurrPcieLinkWidth, (Card, unsigned*)) \
  X(max_pcie_width, nvmlDeviceGetMaxPcieLinkWidth, (Card, unsigned*)) \
  X(pcie_replays, nvmlDeviceGetPcieReplayCounter, (Card, unsigned*)) \
  X(ecc_mode, nvmlDeviceGetEccMode, (Card, int* present, int* after_reset)) \
  X(ecc_errors, nvmlDeviceGetTotalEccErrors, (Card, int kind, int period, std::uint64_t*)) \
  X(retired_pages, nvmlDeviceGetRetiredPages, (Card, int cause, unsigned*, std::uint64_t* addresses)) \
  X(retirement_is_pending, nvmlDeviceGetRetiredPagesPendingStatus, (Card, int*)) \
  X(remapped_rows, nvmlDeviceGetRemappedRows, (Card, unsigned*, unsigned*, unsigned* pending, unsigned* failed)) \
  X(megahertz, nvmlDeviceGetClockInfo, (Card, int clock, unsigned*)) \
  X(max_megahertz, nvmlDeviceGetMaxClockInfo, (Card, int clock, unsigned*)) \
  X(throttle_reasons, nvmlDeviceGetCurrentClocksThrottleReasons, (Card, std::uint64_t*)) \
  X(milliwatt_limit, nvmlDeviceGetEnforcedPowerLimit, (Card, unsigned*)) \
  X(default_milliwatt_limit, nvmlDeviceGetPowerManagementDefaultLimit, (Card, unsigned*)) \
  X(nvlink_is_up, nvmlDeviceGetNvLinkState, (Card, unsigned link, int*)) \
  X(fields, nvmlDeviceGetFieldValues, (Card, int count, Field*)) \
  X(compute_processes, nvmlDeviceGetComputeRunningProcesses_v3, (Card, unsigned*, Process*)) \
  X(graphics_processes, nvmlDeviceGetGraphicsRunningProcesses_v3, (Card, unsigned*, Process*))
// clang-format on

}  // namespace polygpu::backend::nvml
