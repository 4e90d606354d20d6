#pragma once

#include <polygpu/device.hpp>

#include <optional>

namespace polygpu {

/// Makes a device the vendor's current one on this thread, for your own CUDA or HIP calls, and puts the
/// previous one back at the end of the scope. Guards nest. polygpu's own functions need none.
class [[nodiscard]] DeviceGuard {
 public:
  explicit DeviceGuard(Device device);
  /// Does nothing if there is no device.
  explicit DeviceGuard(std::optional<Device> device = std::nullopt);
  /// Selects the device of a stream, an event, a buffer or a span.
  template <class OnDevice>
    requires requires(const OnDevice& value) { value.device(); }
  explicit DeviceGuard(const OnDevice& value) : DeviceGuard(value.device()) {}

  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard();

 private:
  std::optional<int> previous_ordinal_;
};

}  // namespace polygpu
