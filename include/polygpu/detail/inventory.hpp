// What gpu-info holds a machine to: the GPUs on its PCI bus, and what their specifications promise.
#pragma once

#include <polygpu/device.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace polygpu::detail {

/// A GPU of this backend's vendor, as Linux lists it, whether or not the runtime does.
struct BusCard {
  enum class State : std::uint8_t {
    usable,     ///< It answers, has the vendor's driver, and this process may open it.
    silent,     ///< It no longer answers: it has fallen off the bus.
    no_driver,  ///< It answers, but no driver has taken it.
    withheld,   ///< Kept from this process on purpose: by a container, a cgroup, MIG or another driver.
  };

  std::string pci_address;    ///< As in DeviceProperties.
  std::uint32_t product = 0;  ///< PCI's number for the model.
  State state = State::usable;
};

/// By rising address. Absent if Linux's list cannot be read, as in some containers.
std::optional<std::vector<BusCard>> list_bus_cards();

/// How many cards the vendor's visibility variables name, of a machine that has so many. Absent if none is
/// set.
std::optional<std::size_t> count_named_cards(std::size_t cards_on_bus);

/// As describe_system() gives it, without loading the optional libraries.
std::string driver_version();

/// What a device's data sheet implies. A rate is absent where it cannot be worked out, or is shared with
/// other devices, and on the simulator.
struct Specification {
  std::string model;  ///< The same for all cards of one kind.
  std::optional<double> float32_operations_per_second{};
  std::optional<double> memory_bytes_per_second{};
};

Specification specification_of(Device device);

}  // namespace polygpu::detail
