// What is in this machine. Nothing here starts a device.
#pragma once

#include <polygpu/device.hpp>

#include <optional>
#include <string>
#include <vector>

namespace polygpu {

struct OptionalLibrary {
  std::string name;
  bool found;
};

struct SystemDetails {
  struct Variable {
    std::string name;
    std::string value;
  };

  std::string driver_version;  ///< Empty if there is no driver.
  std::string runtime_version;
  std::vector<OptionalLibrary> libraries;
  /// The environment variables that are set and affect which devices and links there are.
  std::vector<Variable> variables;
};

/// Reports the driver, the runtime and the optional libraries. It loads those libraries, which can take a
/// second.
SystemDetails describe_system();

/// A value that the driver or the operating system does not report is absent.
struct DeviceDetails {
  std::optional<double> clock_hertz;         ///< The cores' highest clock rate.
  std::optional<double> memory_clock_hertz;  ///< The memory's highest clock rate.
  std::optional<int> numa_node;
  std::optional<bool> has_kernels;  ///< Whether polygpu was built for the device's architecture.
};

DeviceDetails describe_device(Device device);

}  // namespace polygpu
