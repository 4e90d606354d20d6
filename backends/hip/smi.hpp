// What we use of AMD SMI and ROCm SMI, neither of which every ROCm installation has.
#pragma once

#include <cstdint>

namespace polygpu::backend::smi {

using Handle = struct OpaqueHandle*;

/// Room for any release's form of a structure, whose first words we read.
struct alignas(8) Words {
  std::uint32_t at[256];
};

// The first members of some structures, which have stayed in place from ROCm 6.0 on, and room for the rest.
struct ErrorCount {
  std::uint64_t corrected, uncorrected;
  Words rest;
};
struct ClockRates {
  std::uint32_t megahertz, least_megahertz, most_megahertz;
  Words rest;
};
struct PowerLimits {
  std::uint64_t microwatts, default_microwatts;
  Words rest;
};

inline constexpr std::uint32_t max_xgmi_links = 8;
struct XgmiLinks {
  std::uint32_t count;
  std::uint32_t states[max_xgmi_links];
  Words rest;
};

/// As from ROCm 6.4. Each flag is 1, 0, or all ones if the card does not report it.
struct Violations {
  std::uint64_t counters[15];
  std::uint8_t hot_processor, power, hot_socket, hot_regulator, hot_memory;
  Words rest[16];
};

// These three come in arrays, so their sizes are exact.
struct BadPage {
  std::uint64_t address, bytes;
  std::uint32_t state;
};
struct RocmSmiProcess {
  std::uint32_t id;
  std::uint64_t memory_bytes;
  std::uint64_t rest[2];
};
/// As in ROCm 7.
struct AmdSmiProcess {
  char name[256];
  std::uint32_t id;
  std::uint64_t other_uses[11];
  std::uint64_t memory_bytes;
  std::uint64_t rest[43];
};

// The values of the libraries' own flags and enumerators.
inline constexpr std::uint64_t gpus_alone = 2;
inline constexpr int video_memory = 0;
inline constexpr int present_temperature = 0;
inline constexpr std::uint32_t edge_sensor = 0;
inline constexpr std::uint32_t junction_sensor = 1;
inline constexpr int core_clock = 0;
inline constexpr int memory_clock = 4;
// The parts of a card that count errors are bits.
inline constexpr std::uint64_t memory_block = 0x1;
inline constexpr std::uint64_t xgmi_block = 0x80;
inline constexpr std::uint32_t page_is_pending = 1;
inline constexpr std::uint32_t page_cannot_be_retired = 2;
inline constexpr std::uint32_t link_is_down = 0;
inline constexpr std::uint32_t link_is_up = 1;

// clang-format off
/// X(our name, the library's, parameters). Each returns 0 for success.
#define POLYGPU_ROCM_SMI_FUNCTIONS(X) \
  X(init, rsmi_init, (std::uint64_t flags)) \
  X(count, rsmi_num_monitor_devices, (std::uint32_t*)) \
  X(address, rsmi_dev_pci_id_get, (std::uint32_t, std::uint64_t*)) \
  X(busy_percent, rsmi_dev_busy_percent_get, (std::uint32_t, std::uint32_t*)) \
  X(memory_busy_percent, rsmi_dev_memory_busy_percent_get, (std::uint32_t, std::uint32_t*)) \
  X(memory_used, rsmi_dev_memory_usage_get, (std::uint32_t, int kind, std::uint64_t*)) \
  X(memory_total, rsmi_dev_memory_total_get, (std::uint32_t, int kind, std::uint64_t*)) \
  X(temperature, rsmi_dev_temp_metric_get, (std::uint32_t, std::uint32_t sensor, int metric, std::int64_t*)) \
  X(average_microwatts, rsmi_dev_power_ave_get, (std::uint32_t, std::uint32_t sensor, std::uint64_t*)) \
  X(pcie_replays, rsmi_dev_pci_replay_counter_get, (std::uint32_t, std::uint64_t*)) \
  X(blocks_with_ecc, rsmi_dev_ecc_enabled_get, (std::uint32_t, std::uint64_t*)) \
  X(errors, rsmi_dev_ecc_count_get, (std::uint32_t, std::uint64_t block, ErrorCount*)) \
  X(bad_pages, rsmi_dev_memory_reserved_pages_get, (std::uint32_t, std::uint32_t*, BadPage*)) \
  X(microwatt_limit, rsmi_dev_power_cap_get, (std::uint32_t, std::uint32_t sensor, std::uint64_t*)) \
  X(default_microwatt_limit, rsmi_dev_power_cap_default_get, (std::uint32_t, std::uint64_t*)) \
  X(processes, rsmi_compute_process_info_get, (RocmSmiProcess*, std::uint32_t*)) \
  X(cards_of_process, rsmi_compute_process_gpus_get, (std::uint32_t id, std::uint32_t*, std::uint32_t* count))

/// Those that ROCm 5.2 lacks.
#define POLYGPU_NEWER_ROCM_SMI_FUNCTIONS(X) \
  X(present_microwatts, rsmi_dev_current_socket_power_get, (std::uint32_t, std::uint64_t*)) \
  X(process_on_card, rsmi_compute_process_info_by_device_get, (std::uint32_t id, std::uint32_t, RocmSmiProcess*))

#define POLYGPU_AMD_SMI_FUNCTIONS(X) \
  X(init, amdsmi_init, (std::uint64_t flags)) \
  X(sockets, amdsmi_get_socket_handles, (std::uint32_t*, Handle*)) \
  X(processors, amdsmi_get_processor_handles, (Handle, std::uint32_t*, Handle*)) \
  X(address, amdsmi_get_gpu_device_bdf, (Handle, std::uint64_t*)) \
  X(activity, amdsmi_get_gpu_activity, (Handle, Words*)) \
  X(memory_used, amdsmi_get_gpu_memory_usage, (Handle, int kind, std::uint64_t*)) \
  X(memory_total, amdsmi_get_gpu_memory_total, (Handle, int kind, std::uint64_t*)) \
  X(temperature, amdsmi_get_temp_metric, (Handle, std::uint32_t sensor, int metric, std::int64_t*)) \
  X(power, amdsmi_get_power_info, (Handle, Words*)) \
  X(pcie_replays, amdsmi_get_gpu_pci_replay_counter, (Handle, std::uint64_t*)) \
  X(blocks_with_ecc, amdsmi_get_gpu_ecc_enabled, (Handle, std::uint64_t*)) \
  X(errors, amdsmi_get_gpu_ecc_count, (Handle, std::uint64_t block, ErrorCount*)) \
  X(bad_pages, amdsmi_get_gpu_memory_reserved_pages, (Handle, std::uint32_t*, BadPage*)) \
  X(clock, amdsmi_get_clock_info, (Handle, int clock, ClockRates*)) \
  X(power_limits, amdsmi_get_power_cap_info, (Handle, std::uint32_t sensor, PowerLimits*)) \
  X(violations, amdsmi_get_violation_status, (Handle, Violations*)) \
  X(xgmi_links, amdsmi_get_gpu_xgmi_link_status, (Handle, XgmiLinks*)) \
  X(processes, amdsmi_get_gpu_process_list, (Handle, std::uint32_t*, AmdSmiProcess*))
// clang-format on

}  // namespace polygpu::backend::smi
