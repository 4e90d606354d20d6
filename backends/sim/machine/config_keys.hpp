// Reading the keys of POLYGPU_SIM.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <span>
#include <stdexcept>

#include "common/text.hpp"
#include "sim/machine/config.hpp"

namespace polygpu::sim {

/// One KEY=VALUE of POLYGPU_SIM, with the parsers for its value. Each throws std::invalid_argument, whose
/// message ends in `allowed` or `form`.
struct ConfigSetting {
  std::string_view key;
  std::string_view value;

  [[noreturn]] void reject(std::string_view allowed) const {
    throw std::invalid_argument(
        text::concat("POLYGPU_SIM: '", value, "' is not a value for '", key, "', which takes ", allowed));
  }

  template <class Number>
  [[nodiscard]] Number number(std::string_view digits, Number least, Number most,
                              std::string_view allowed) const {
    const auto parsed = text::to_number<Number>(digits);
    if (!parsed || !(*parsed >= least && *parsed <= most)) reject(allowed);
    return *parsed;
  }

  [[nodiscard]] std::uint64_t count(std::string_view digits, std::uint64_t least,
                                    std::string_view allowed) const {
    return number(digits, least, std::numeric_limits<std::uint64_t>::max(), allowed);
  }

  /// The enumerator in the place that the value has among `names`.
  template <class Enum>
  [[nodiscard]] Enum choice(std::initializer_list<std::string_view> names) const {
    const auto* found = std::ranges::find(names, value);
    if (found == names.end()) reject("one of " + text::join(names, ", "));
    return static_cast<Enum>(found - names.begin());
  }

  DeviceConfig& device(Config& config, std::string_view digits, std::string_view form) const {
    const std::size_t last = config.devices.size() - 1;
    const auto index =
        number<std::size_t>(digits, 0, last, text::concat(form, ", with devices from 0 to ", last));
    return config.devices[index];
  }

  /// Calls set(device, text) with the one value, or with each device's own of those separated by '/'.
  template <class Set>
  void for_each_device(Config& config, Set set) const {
    const auto values = text::split(value, '/');
    if (values.size() != 1 && values.size() != config.devices.size()) {
      reject(text::concat("one value, or one for each of the ", config.devices.size(),
                          " devices, separated by '/'"));
    }
    for (std::size_t i = 0; i < config.devices.size(); ++i) set(config.devices[i], values[i % values.size()]);
  }

  void mark_devices(Config& config, bool DeviceConfig::* flag, bool state) const {
    for (const auto digits : text::split(value, '/'))
      device(config, digits, "DEVICE or DEVICE/DEVICE/...").*flag = state;
  }
};

struct ConfigKey {
  std::string_view name;
  void (*apply)(Config&, const ConfigSetting&);
};

/// The keys for the faults that `gpu-info check` finds in a card. They are applied after all others.
std::span<const ConfigKey> card_fault_keys();

}  // namespace polygpu::sim
