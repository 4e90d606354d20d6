#pragma once

#include <polygpu/device.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace polygpu {

/// One or more distinct devices that have started, in a fixed order.
class DeviceGroup {
 public:
  struct Exclusion {
    Device device;
    std::string reason;
  };

  /// Every device that starts, but integrated ones only if no other does. If POLYGPU_DEVICES is set, that
  /// list. Throws, with the reasons, if no device is left.
  static DeviceGroup all();
  /// A list such as "0,2-3".
  static DeviceGroup parse(std::string_view list);

  /// Exactly these devices. Throws if there is none, one is repeated, or one fails to start.
  explicit DeviceGroup(std::vector<Device> devices);
  DeviceGroup(std::initializer_list<Device> devices) : DeviceGroup(std::vector<Device>(devices)) {}

  [[nodiscard]] std::size_t size() const noexcept { return devices_.size(); }
  /// By place in the group, which need not be the device's index. Throws if there is no such place.
  [[nodiscard]] Device operator[](std::size_t place) const;
  /// The first.
  [[nodiscard]] Device primary() const { return (*this)[0]; }
  [[nodiscard]] auto begin() const noexcept { return devices_.begin(); }
  [[nodiscard]] auto end() const noexcept { return devices_.end(); }

  /// The devices that all() left out.
  [[nodiscard]] const std::vector<Exclusion>& excluded() const noexcept { return excluded_; }

  /// Waits for every device, even if one fails, and then throws the first failure.
  void synchronize() const;

 private:
  std::vector<Device> devices_;
  std::vector<Exclusion> excluded_;
};

}  // namespace polygpu
