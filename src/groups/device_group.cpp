#include <polygpu/device_group.hpp>

#include <algorithm>
#include <exception>

#include "runtime/device/operation.hpp"
#include "support/log.hpp"

namespace polygpu {

DeviceGroup::DeviceGroup(std::vector<Device> devices) : devices_(std::move(devices)) {
  if (devices_.empty()) throw Error(ErrorKind::no_device, "a device group needs at least one device");
  for (const Device device : devices_) {
    if (std::ranges::count(devices_, device) > 1)
      detail::reject("device ", device.index(), " is in the group twice");
  }
  for (const Device device : devices_) device.start();
}

DeviceGroup DeviceGroup::parse(std::string_view list) { return DeviceGroup(parse_devices(list)); }

DeviceGroup DeviceGroup::all() {
  const Discovery& found = discover();
  if (found.selected.empty()) throw Error(ErrorKind::no_device, "no device: " + found.problem);
  if (text::environment("POLYGPU_DEVICES")) return DeviceGroup(found.selected);

  // Discrete GPUs are tried first. Integrated ones are used only if none of those starts.
  std::vector<Device> candidates = found.devices;
  std::ranges::stable_partition(candidates, [](Device device) { return !device.properties().integrated; });
  std::vector<Device> started;
  std::vector<Exclusion> excluded;
  for (const Device device : candidates) {
    if (device.properties().integrated && !started.empty() && !started.front().properties().integrated) {
      excluded.push_back(
          {device, text::concat("device ", device.index(), " is integrated, and there is a discrete GPU")});
      continue;
    }
    try {
      device.start();
      started.push_back(device);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::bad_state) throw;
      excluded.push_back({device, error.what()});
    }
  }
  if (started.empty()) {
    std::string reasons;
    for (const Exclusion& exclusion : excluded) reasons += "\n  " + exclusion.reason;
    throw Error(ErrorKind::no_device, "no device could be started:" + reasons);
  }
  for (const auto& [device, reason] : excluded) {
    detail::log(device.properties().integrated ? detail::LogLevel::info : detail::LogLevel::warn,
                "leaving out a device: ", reason);
  }
  DeviceGroup group(std::move(started));
  group.excluded_ = std::move(excluded);
  return group;
}

Device DeviceGroup::operator[](std::size_t place) const {
  if (place >= size()) detail::reject("a group of ", size(), " devices has no place ", place);
  return devices_[place];
}

void DeviceGroup::synchronize() const {
  detail::try_each(devices_, [](Device device) { device.synchronize(); });
}

}  // namespace polygpu
