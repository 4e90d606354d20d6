#pragma once

#include <polygpu/device.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace polygpu {

/// The result for one device, or for one direction of a link.
struct HealthCheck {
  Device device;
  std::optional<Device> to;  ///< If set, this is the result for the link from `device` to that one.
  std::string problem;       ///< What failed, with its likely cause and remedy. Empty if all is well.
};

/// Runs a kernel on each device, and sends real data over each link between the devices that pass. A direct
/// link that the hardware offers but that fails is reported, even though polygpu avoids it. A missing direct
/// link is not.
///
/// `timeout` is for each device and each link. A call that is stuck in the driver is left behind on its
/// thread.
std::vector<HealthCheck> check_health(const std::vector<Device>& devices,
                                      std::chrono::nanoseconds timeout = std::chrono::seconds(30));

}  // namespace polygpu
