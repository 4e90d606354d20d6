// What we use of AMD SMI and ROCm SMI, neither of which every ROCm installation has.
#pragma once

#include <cstdint>

namespace polygpu::backend::smi {

using Handle = struct OpaqueHandle*;

/// Room for any release's form of a structure, whose first words we read.
struct alignas(8) Words {
  std::uint32_t at[256];
};

// The values of the libraries' own flags and enumerators.
inline constexpr std::uint64_t gpus_alone = 2;
inline constexpr int video_memory = 0;
inline constexpr int present_temperature = 0;
inline constexpr std::uint32_t edge_sensor = 0;
inline constexpr std::uint32_t junction_sensor = 1;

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
  X(average_microwatts, rsmi_dev_power_ave_get, (std::uint32_t, std::uint32_t sensor, std::uint64_t*))

#define POLYGPU_AMD_SMI_FUNCTIONS(X) \
  X(init, amdsmi_init, (std::uint64_t flags)) \
  X(sockets, amdsmi_get_socket_handles, (std::uint32_t*, Handle*)) \
  X(processors, amdsmi_get_processor_handles, (Handle, std::uint32_t*, Handle*)) \
  X(address, amdsmi_get_gpu_device_bdf, (Handle, std::uint64_t*)) \
  X(activity, amdsmi_get_gpu_activity, (Handle, Words*)) \
  X(memory_used, amdsmi_get_gpu_memory_usage, (Handle, int kind, std::uint64_t*)) \
  X(memory_total, amdsmi_get_gpu_memory_total, (Handle, int kind, std::uint64_t*)) \
  X(temperature, amdsmi_get_temp_metric, (Handle, std::uint32_t sensor, int metric, std::int64_t*)) \
  X(power, amdsmi_get_power_info, (Handle, Words*))
// clang-format on

}  // namespace polygpu::backend::smi
