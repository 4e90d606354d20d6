#pragma once

#include <polygpu/device.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace polygpu {

/// The devices that a piece of work is spread over: one or more, distinct, started, and in a fixed order. A
/// device's position in the group is called its place.
class DeviceGroup {
 public:
  /// A device that all() left out, and why.
  struct Exclusion {
    Device device;
    std::string reason;
  };

  /// Every device that starts. Integrated GPUs are left out unless no other starts. If POLYGPU_DEVICES is
  /// set, the group is that list. Throws, with the reasons, if no device is left.
  static DeviceGroup all();
  /// The devices of a list such as "0,2-3".
  static DeviceGroup parse(std::string_view list);

  /// Exactly these devices. Throws if there is none, one is repeated, or one fails to start.
  explicit DeviceGroup(std::vector<Device> devices);
  DeviceGroup(std::initializer_list<Device> devices) : DeviceGroup(std::vector<Device>(devices)) {}

  [[nodiscard]] std::size_t size() const noexcept { return devices_.size(); }
  /// The device at that place in the group, which need not be its index. Throws if there is no such place.
  [[nodiscard]] Device operator[](std::size_t place) const;
  /// The first device of the group.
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
