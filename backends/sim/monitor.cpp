// The simulated monitoring library. Like NVML, it lists every card, in an order of its own, and writes PCI
// addresses differently from the runtime.
#include "seam/monitor.hpp"

#include <array>
#include <cstdio>

#include "common/identity.hpp"
#include "common/text.hpp"
#include "sim/card_status.hpp"
#include "sim/machine/machine.hpp"

namespace polygpu::backend {
namespace {

// The card that a simulated MIG slice is cut from has this many times its memory.
constexpr std::size_t slices_of_a_card = 8;

/// Asking the monitor must not start the runtime: a program may go on to hide devices, or to fork.
const sim::Config& monitored_config() {
  if (const sim::Machine* machine = sim::Machine::if_made()) return machine->config;
  const Unobserved unobserved;
  std::string error;  // The runtime reports it.
  static const sim::Config& config = *new sim::Config(sim::read_config(error));
  return config;
}

std::string monitored_address_of(const sim::DeviceConfig& card, const sim::Config& config) {
  std::array<char, 32> address{};
  std::snprintf(address.data(), address.size(), "00000000:%02X:00.0",
                static_cast<unsigned>(sim::properties_of(card, config).pciBusID));
  return address.data();
}

SimulatedCard describe_simulated_card(const sim::DeviceConfig& card, const sim::Config& config) {
  const polygpuSimDeviceProp properties = sim::properties_of(card, config);
  SimulatedCard described{.name = properties.name,
                          .uuid = format_uuid(properties.uuid.bytes),
                          .compute_capability = {properties.major, properties.minor},
                          .kilohertz = properties.clockRate,
                          .memory_bus_bits = properties.memoryBusWidth,
                          .linked_cards = {},
                          .model = card.name.empty() ? sim::usual_model_name(config.vendor) : card.name,
                          .neighbours = sim::neighbours_of_card(card)};
  for (const sim::DeviceConfig& other : config.devices) {
    if (config.has_direct_link(card, other) && !other.faults.is_off_bus)
      described.linked_cards.push_back(monitored_address_of(other, config));
  }
  return described;
}

const sim::DeviceConfig& device_config_of(Ordinal device) {
  return sim::Machine::instance().devices.at(static_cast<std::size_t>(device)).config;
}

}  // namespace

std::vector<MonitoredCard> monitored_cards() {
  const sim::Config& config = monitored_config();
  std::vector<MonitoredCard> cards;
  for (const sim::DeviceConfig& card : config.devices) {
    if (card.faults.is_off_bus) continue;
    const SimulatedCard described = describe_simulated_card(card, config);
    const std::string address = monitored_address_of(card, config);
    std::string uuid = config.is_amd() ? "" : described.uuid;
    if (card.is_mig_slice) {
      const DeviceReading whole{.memory_total_bytes = card.memory_bytes * slices_of_a_card};
      cards.push_back(
          {text::concat("GPU-of-slice-", card.number), address, [whole] { return whole; }, {}, described});
      uuid = "MIG" + described.uuid.substr(std::string_view("GPU").size());
    }
    cards.push_back({.uuid = uuid,
                     .pci_address = address,
                     .read = [&card] { return sim::read_card_sensors(card); },
                     .read_memory_utilization_percent =
                         [&card] { return sim::read_card_sensors(card).utilization_percent; },
                     .simulated = described,
                     .read_status = [&card, &config] { return sim::read_card_status(card, config); },
                     .list_processes = [&card] { return sim::list_card_processes(card); }});
  }
  return cards;
}

std::variant<BusIdentity, std::vector<detail::BusCard>> pci_bus() {
  using enum detail::BusCard::State;
  const sim::Config& config = monitored_config();
  std::vector<detail::BusCard> cards;
  for (const sim::DeviceConfig& card : config.devices) {
    std::array<char, 32> address{};
    std::snprintf(address.data(), address.size(), "0000:%02x:00.0",
                  static_cast<unsigned>(sim::properties_of(card, config).pciBusID));
    const auto if_it_answers = config.driver == sim::Driver::missing ? no_driver : usable;
    cards.push_back(
        {.pci_address = address.data(), .state = card.faults.is_off_bus ? silent : if_it_answers});
  }
  return cards;
}

int float32_lanes_per_unit(const DeviceProperties&) noexcept { return 0; }

std::optional<Wiring> read_wiring(Ordinal from, Ordinal to) {
  const sim::Machine& machine = sim::Machine::instance();
  const auto device = [&](Ordinal ordinal) -> auto& {
    return machine.devices.at(static_cast<std::size_t>(ordinal));
  };
  if (!machine.have_direct_link(device(from), device(to))) return Wiring{Interconnect::pcie, 2};
  return Wiring{machine.config.vendor == sim::Vendor::amd ? Interconnect::xgmi : Interconnect::nvlink, 1};
}

std::string driver_version() { return monitored_config().driver == sim::Driver::missing ? "" : "simulated"; }

std::string runtime_version() { return "simulated"; }

std::vector<OptionalLibrary> monitoring_libraries() { return {}; }

std::optional<bool> has_kernels_for(Ordinal device, const DeviceProperties&) {
  return device_config_of(device).has_kernel_images;
}

void push_range(const char*) noexcept {}
void pop_range() noexcept {}
StartedRange start_range(const char*) noexcept { return {}; }
void stop_range(StartedRange) noexcept {}
void mark_moment(const char*) noexcept {}
const char* kernel_symbol(const detail::KernelEntry&, Stream) noexcept { return nullptr; }

}  // namespace polygpu::backend
