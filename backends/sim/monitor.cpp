// The simulated monitoring library. Like NVML, it lists every card, in an order of its own, and writes PCI
// addresses differently from the runtime.
#include "seam/monitor.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "common/identity.hpp"
#include "sim/machine/machine.hpp"

namespace polygpu::backend {
namespace {

// The card that a simulated MIG slice is cut from has this many times its memory.
constexpr std::size_t slices_of_a_card = 8;

/// A simulated card has no temperature and draws no power. It is fully used while it has work queued.
DeviceReading read_simulated_card(const sim::DeviceConfig& card) {
  sim::Machine& machine = sim::Machine::instance();
  const Unobserved unobserved;
  const std::scoped_lock lock(machine.mutex);
  DeviceReading reading{.memory_used_bytes = 0, .memory_total_bytes = card.memory_bytes};
  for (const sim::Device& device : machine.devices) {
    if (device.config.number == card.number) reading.memory_used_bytes = device.context.allocated_bytes;
  }
  const bool is_busy = std::ranges::any_of(machine.engine.streams(), [&](const auto& stream) {
    return stream->device.config.number == card.number && !stream->queue.empty();
  });
  if (!card.is_mig_slice) reading.utilization_percent = is_busy ? 100 : 0;
  return reading;
}

const sim::DeviceConfig& device_config_of(Ordinal device) {
  return sim::Machine::instance().devices.at(static_cast<std::size_t>(device)).config;
}

}  // namespace

std::vector<MonitoredCard> monitored_cards() {
  const sim::Config& config = sim::Machine::instance().config;
  std::vector<MonitoredCard> cards;
  for (const sim::DeviceConfig& card : config.devices) {
    const polygpuSimDeviceProp properties = sim::properties_of(card, config);
    std::array<char, 32> address{};
    std::snprintf(address.data(), address.size(), "00000000:%02X:00.0",
                  static_cast<unsigned>(properties.pciBusID));
    std::string uuid = config.vendor == sim::Vendor::amd ? "" : format_uuid(properties.uuid.bytes);
    if (card.is_mig_slice) {
      const DeviceReading whole{.memory_total_bytes = card.memory_bytes * slices_of_a_card};
      cards.push_back({"GPU-of-the-slices", address.data(), [whole] { return whole; }});
      uuid = "MIG" + format_uuid(properties.uuid.bytes).substr(std::string_view("GPU").size());
    }
    cards.push_back({uuid, address.data(), [&card] { return read_simulated_card(card); }});
  }
  return cards;
}

std::optional<Wiring> read_wiring(Ordinal from, Ordinal to) {
  const sim::Machine& machine = sim::Machine::instance();
  const auto device = [&](Ordinal ordinal) -> auto& {
    return machine.devices.at(static_cast<std::size_t>(ordinal));
  };
  if (!machine.have_direct_link(device(from), device(to))) return Wiring{Interconnect::pcie, 2};
  return Wiring{machine.config.vendor == sim::Vendor::amd ? Interconnect::xgmi : Interconnect::nvlink, 1};
}

std::string driver_version() {
  return sim::Machine::instance().config.driver == sim::Driver::missing ? "" : "simulated";
}

std::string runtime_version() { return "simulated"; }

std::vector<OptionalLibrary> monitoring_libraries() { return {}; }

std::optional<bool> has_kernels_for(Ordinal device, const DeviceProperties&) {
  return device_config_of(device).has_kernel_images;
}

void push_range(const char*) noexcept {}
void pop_range() noexcept {}
const char* kernel_symbol(const detail::KernelEntry&, Stream) noexcept { return nullptr; }

}  // namespace polygpu::backend
