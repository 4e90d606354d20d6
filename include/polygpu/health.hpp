#pragma once

#include <polygpu/device.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace polygpu {

struct HealthCheck {
  Device device;
  std::optional<Device> to;  ///< For the link from `device`.
  std::string problem;       ///< Its likely cause and remedy. Empty if all is well.
};

/// Runs a kernel on each device, and real data over each link between those that pass. A direct link that is
/// offered but fails is a problem, even though polygpu goes round it; one that is not offered is none.
///
/// `timeout` is for each device and each link. A call that is stuck in the driver is left behind on its
/// thread.
std::vector<HealthCheck> check_health(const std::vector<Device>& devices,
                                      std::chrono::nanoseconds timeout = std::chrono::seconds(30));

}  // namespace polygpu
