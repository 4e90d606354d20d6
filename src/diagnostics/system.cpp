#include <polygpu/link.hpp>
#include <polygpu/monitor.hpp>
#include <polygpu/system.hpp>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>

#include "runtime/device/device_state.hpp"
#include "seam/blas.hpp"
#include "seam/collectives.hpp"
#include "seam/modules.hpp"
#include "seam/monitor.hpp"

namespace polygpu {
namespace {

namespace fs = std::filesystem;
using backend::MonitoredCard;

/// The numbers of an address, which the vendors' libraries write with different widths and cases.
std::vector<unsigned> numbers_of(std::string_view address) {
  std::vector<unsigned> numbers;
  for (const char *at = address.data(), *end = at + address.size(); at < end; ++at)
    at = std::from_chars(at, end, numbers.emplace_back(), 16).ptr;
  return numbers;
}

/// Without "GPU-" or "MIG-": the runtime does not say which it is.
std::string_view digits_of(std::string_view uuid) {
  return uuid.substr(std::min<std::size_t>(4, uuid.size()));
}

/// By UUID first, since the slices of a card share its address.
std::vector<const MonitoredCard*> cards_of(const DeviceProperties& device) {
  static const auto& all = *new std::vector(backend::monitored_cards());
  std::vector<const MonitoredCard*> at_address;
  for (const MonitoredCard& card : all) {
    if (!card.uuid.empty() && digits_of(card.uuid) == digits_of(device.uuid)) return {&card};
    if (!card.uuid.starts_with("MIG") && !card.pci_address.empty() &&
        numbers_of(card.pci_address) == numbers_of(device.pci_address))
      at_address.push_back(&card);
  }
  return at_address;
}

/// Linux's folder for the card, beneath those of the bridges that lead to it. Empty if there is none.
fs::path place_on_bus(Device device) {
  std::error_code absent;
  if (device.properties().pci_address.empty() || device.properties().architecture == "sim") return {};
  return fs::canonical("/sys/bus/pci/devices/" + device.properties().pci_address, absent);
}

/// A PCIe link has a port at each end, and each port is one folder.
std::optional<int> pcie_hops(Device from, Device to) {
  const fs::path one = place_on_bus(from);
  const fs::path other = place_on_bus(to);
  if (one.empty() || other.empty()) return std::nullopt;
  const auto [own, others] = std::mismatch(one.begin(), one.end(), other.begin(), other.end());
  const auto ports = std::distance(own, one.end()) + std::distance(others, other.end());
  return static_cast<int>(ports / 2);
}

}  // namespace

SystemDetails describe_system() {
  static_cast<void>(discover());
  SystemDetails details{
      backend::driver_version(), backend::runtime_version(), backend::monitoring_libraries(), {}};
  const backend::nccl::Library& collectives = backend::nccl::library();
  details.libraries.insert(details.libraries.begin(),
                           {{std::string(backend::blas_name()), backend::has_blas()},
                            {std::string(collectives.name), collectives.problem == nullptr}});
  details.libraries.push_back({std::string(backend::compiler_name()), backend::has_compiler()});
  std::vector names(backend::visibility_variables().begin(), backend::visibility_variables().end());
  names.insert(names.end(), {"POLYGPU_DEVICES", "POLYGPU_PARTITIONS", "POLYGPU_PEER"});
  for (const char* name : names) {
    if (const auto value = text::environment(name)) details.variables.push_back({name, std::string(*value)});
  }
  return details;
}

DeviceDetails describe_device(Device device) {
  const backend::Ordinal ordinal =
      detail::Operation("describing", detail::state_of(device)).device().gpu.ordinal;
  DeviceDetails details;
  int core = 0;
  int memory = 0;
  backend::read_clocks(ordinal, core, memory);
  if (core > 0) details.clock_hertz = core * 1e3;
  if (memory > 0) details.memory_clock_hertz = memory * 1e3;
  if (const fs::path place = place_on_bus(device); !place.empty()) {
    if (int node = -1; std::ifstream(place / "numa_node") >> node && node >= 0) details.numa_node = node;
  }
  details.has_kernels = backend::has_kernels_for(ordinal, device.properties());
  return details;
}

DeviceReading read_sensors(Device device) {
  DeviceReading reading;
  for (const MonitoredCard* card : cards_of(device.properties())) {
    const DeviceReading own = card->read();
    const auto complete = [&](auto... fields) {
      ((reading.*fields = reading.*fields ? reading.*fields : own.*fields), ...);
    };
    complete(&DeviceReading::utilization_percent, &DeviceReading::memory_used_bytes,
             &DeviceReading::memory_total_bytes, &DeviceReading::temperature_celsius,
             &DeviceReading::power_watts);
  }
  return reading;
}

std::string_view to_string(Interconnect interconnect) noexcept {
  return std::array{"same GPU", "NVLink", "xGMI", "PCIe"}[static_cast<std::size_t>(interconnect)];
}

Wiring describe_wiring(Device from, Device to) {
  const backend::Ordinal source = detail::state_of(from).gpu.ordinal;
  const backend::Ordinal target = detail::state_of(to).gpu.ordinal;
  if (source == target) return {Interconnect::same_gpu, 0};
  return backend::read_wiring(source, target).value_or(Wiring{Interconnect::pcie, pcie_hops(from, to)});
}

}  // namespace polygpu
