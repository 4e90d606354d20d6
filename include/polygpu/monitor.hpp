#pragma once

#include <polygpu/device.hpp>

#include <cstddef>
#include <optional>

namespace polygpu {

/// A GPU's sensors. The values cover all processes, and for a partition its whole GPU. A value that the card
/// does not report is absent.
struct DeviceReading {
  std::optional<double> utilization_percent{};  ///< The share of the last moment in which a kernel ran.
  std::optional<std::size_t> memory_used_bytes{};
  std::optional<std::size_t> memory_total_bytes{};
  std::optional<double> temperature_celsius{};
  std::optional<double> power_watts{};
};

/// Reads the sensors through NVML, or AMD SMI and ROCm SMI. Without those libraries every value is absent. It
/// does not start the device.
DeviceReading read_sensors(Device device);

}  // namespace polygpu
