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

/// The numbers of a PCI address such as "0000:3b:00.0". Vendors' libraries write them with different widths
/// and cases.
std::vector<unsigned> pci_address_numbers(std::string_view address) {
  constexpr int hexadecimal = 16;
  std::vector<unsigned> numbers;
  const char* const end = address.data() + address.size();
  for (const char* at = address.data(); at < end;) {
    unsigned number = 0;
    const char* const separator = std::from_chars(at, end, number, hexadecimal).ptr;
    numbers.push_back(number);
    at = separator + 1;
  }
  return numbers;
}

/// A UUID without its "GPU-" or "MIG-": the runtime does not say which it is.
std::string_view uuid_digits(std::string_view uuid) {
  constexpr std::size_t prefix_length = std::string_view("GPU-").size();
  return uuid.substr(std::min(prefix_length, uuid.size()));
}

/// The monitoring libraries' entries for a device. The UUID decides first, since MIG slices share their
/// card's address.
std::vector<const MonitoredCard*> monitored_cards_of(const DeviceProperties& device) {
  static const auto& all = *new std::vector(backend::monitored_cards());
  std::vector<const MonitoredCard*> at_address;
  for (const MonitoredCard& card : all) {
    if (!card.uuid.empty() && uuid_digits(card.uuid) == uuid_digits(device.uuid)) return {&card};
    if (!card.uuid.starts_with("MIG") && !card.pci_address.empty() &&
        pci_address_numbers(card.pci_address) == pci_address_numbers(device.pci_address))
      at_address.push_back(&card);
  }
  return at_address;
}

/// Linux's folder for the card, beneath those of the bridges that lead to it. Empty if there is none.
fs::path pci_sysfs_folder(Device device) {
  std::error_code absent;
  if (device.properties().pci_address.empty() || device.properties().architecture == "sim") return {};
  return fs::canonical("/sys/bus/pci/devices/" + device.properties().pci_address, absent);
}

/// A PCIe link has a port at each end, and each port is one folder.
std::optional<int> pcie_hops(Device from, Device to) {
  const fs::path one = pci_sysfs_folder(from);
  const fs::path other = pci_sysfs_folder(to);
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
  const detail::Operation operation("describing", detail::state_of(device));
  const backend::Ordinal ordinal = operation.device().gpu.ordinal;
  DeviceDetails details;
  constexpr double hertz_per_kilohertz = 1e3;
  int core_kilohertz = 0;
  int memory_kilohertz = 0;
  backend::read_clocks(ordinal, core_kilohertz, memory_kilohertz);
  if (core_kilohertz > 0) details.clock_hertz = core_kilohertz * hertz_per_kilohertz;
  if (memory_kilohertz > 0) details.memory_clock_hertz = memory_kilohertz * hertz_per_kilohertz;
  if (const fs::path folder = pci_sysfs_folder(device); !folder.empty()) {
    int node = -1;  // Also what Linux writes for a card that belongs to no node.
    if (std::ifstream(folder / "numa_node") >> node && node >= 0) details.numa_node = node;
  }
  details.has_kernels = backend::has_kernels_for(ordinal, device.properties());
  return details;
}

DeviceReading read_sensors(Device device) {
  DeviceReading reading;
  for (const MonitoredCard* card : monitored_cards_of(device.properties())) {
    const DeviceReading own = card->read();
    // Each value comes from the first library that reports it.
    if (!reading.utilization_percent) reading.utilization_percent = own.utilization_percent;
    if (!reading.memory_used_bytes) reading.memory_used_bytes = own.memory_used_bytes;
    if (!reading.memory_total_bytes) reading.memory_total_bytes = own.memory_total_bytes;
    if (!reading.temperature_celsius) reading.temperature_celsius = own.temperature_celsius;
    if (!reading.power_watts) reading.power_watts = own.power_watts;
  }
  return reading;
}

std::string_view to_string(Interconnect interconnect) noexcept {
  switch (interconnect) {
    case Interconnect::same_gpu: return "same GPU";
    case Interconnect::nvlink: return "NVLink";
    case Interconnect::xgmi: return "xGMI";
    case Interconnect::pcie: break;
  }
  return "PCIe";
}

Wiring describe_wiring(Device from, Device to) {
  const backend::Ordinal source = detail::state_of(from).gpu.ordinal;
  const backend::Ordinal target = detail::state_of(to).gpu.ordinal;
  if (source == target) return {Interconnect::same_gpu, 0};
  return backend::read_wiring(source, target).value_or(Wiring{Interconnect::pcie, pcie_hops(from, to)});
}

}  // namespace polygpu
