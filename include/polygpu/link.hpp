#pragma once

#include <polygpu/device.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace polygpu {

enum class Route : std::uint8_t {
  direct,  ///< From one device's memory straight to the other's.
  staged,  ///< Through pinned host memory, in chunks whose two halves overlap.
};

std::string_view to_string(Route route) noexcept;

/// How data gets from one device to another. The other direction is a link of its own.
struct Link {
  Device from;
  Device to;
  Route route;
  bool probed;  ///< Whether it has been tested with real data. Until then, a direct route may still turn out
                ///< staged.
  std::string reason;  ///< Why it has that route, in words.
};

/// What is known about a link so far. This enables nothing, and starts no device.
Link describe_link(Device from, Device to);

/// Enables peer access and tries the link with real data, unless that has been done. Copies and kernels do
/// this by themselves when they first need the link, except under graph capture.
Link probe_link(Device from, Device to);

enum class Interconnect : std::uint8_t { same_gpu, nvlink, xgmi, pcie };

std::string_view to_string(Interconnect interconnect) noexcept;

/// The hardware that joins two devices, whichever route copies take.
struct Wiring {
  Interconnect interconnect;
  std::optional<int> hops;  ///< 1 for a link of their own, 2 through a switch, and so on.
};

/// Asks the driver and the operating system how two devices are joined. It starts no device.
Wiring describe_wiring(Device from, Device to);

}  // namespace polygpu
