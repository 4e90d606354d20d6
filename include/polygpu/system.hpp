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
  std::vector<Variable> variables;  ///< Those that are set, and bear on which devices and links there are.
};

/// Loads the optional libraries, which can take a second.
SystemDetails describe_system();

/// What is not reported is absent.
struct DeviceDetails {
  std::optional<double> clock_hertz;  ///< The highest, like the next.
  std::optional<double> memory_clock_hertz;
  std::optional<int> numa_node;
  std::optional<bool> has_kernels;  ///< Whether polygpu was built for the device's architecture.
};

DeviceDetails describe_device(Device device);

}  // namespace polygpu
