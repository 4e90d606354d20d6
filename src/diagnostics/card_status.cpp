// What the monitoring libraries say of a card. Each value comes from the first of them that reports it.
#include <polygpu/card_status.hpp>
#include <polygpu/monitor.hpp>
#include <polygpu/system.hpp>

#include <algorithm>
#include <fstream>

#include "common/text.hpp"
#include "diagnostics/cards.hpp"
#include "diagnostics/pci_facts.hpp"

namespace polygpu {
namespace {

/// Gives `known` those of the members that it lacks.
template <class Values, class... Members>
void fill_gaps(Values& known, const Values& further, Members... members) {
  const auto fill_gap = [&](auto member) {
    if (!(known.*member)) known.*member = further.*member;
  };
  (fill_gap(members), ...);
}

void fill_status_gaps(CardStatus& known, const CardStatus& further) {
  using Pcie = CardStatus::Pcie;
  using Ecc = CardStatus::Ecc;
  using Repairs = CardStatus::Repairs;
  using Clocks = CardStatus::Clocks;
  fill_gaps(known.pcie, further.pcie, &Pcie::generation, &Pcie::max_generation, &Pcie::width,
            &Pcie::max_width, &Pcie::slot_generation, &Pcie::slot_width, &Pcie::replays);
  fill_gaps(known.ecc, further.ecc, &Ecc::is_enabled, &Ecc::corrected, &Ecc::uncorrected,
            &Ecc::lifetime_corrected, &Ecc::lifetime_uncorrected);
  fill_gaps(known.repairs, further.repairs, &Repairs::retired_pages, &Repairs::remapped_rows,
            &Repairs::is_pending, &Repairs::has_failed);
  fill_gaps(known.clocks, further.clocks, &Clocks::core_hertz, &Clocks::max_core_hertz, &Clocks::memory_hertz,
            &Clocks::max_memory_hertz);
  fill_gaps(known, further, &CardStatus::throttling, &CardStatus::power_limit_watts,
            &CardStatus::default_power_limit_watts, &CardStatus::fabric);
}

/// The first word of its command line. Empty if Linux does not show this process the other.
std::string name_of_process(std::int64_t id) {
  std::string name;
  std::getline(std::ifstream(text::concat("/proc/", id, "/cmdline")), name, '\0');
  return name;
}

}  // namespace

std::string_view to_string(Throttle reason) noexcept {
  switch (reason) {
    case Throttle::power_limit: return "power_limit";
    case Throttle::thermal: return "thermal";
    case Throttle::power_brake: return "power_brake";
    case Throttle::hardware: return "hardware";
    case Throttle::clock_setting: return "clock_setting";
    case Throttle::other: break;
  }
  return "other";
}

DeviceReading read_sensors(Device device) {
  DeviceReading reading;
  for (const backend::MonitoredCard* card : detail::monitored_cards_of(device)) {
    fill_gaps(reading, card->read(), &DeviceReading::utilization_percent, &DeviceReading::memory_used_bytes,
              &DeviceReading::memory_total_bytes, &DeviceReading::temperature_celsius,
              &DeviceReading::power_watts);
  }
  return reading;
}

CardStatus read_status(Device device) {
  CardStatus status;
  for (const backend::MonitoredCard* card : detail::monitored_cards_of(device)) {
    if (card->read_status) fill_status_gaps(status, card->read_status());
  }
  const DeviceDetails details = describe_device(device);
  fill_status_gaps(status, {.pcie = detail::read_pcie_link(detail::pci_folder_of(device)),
                            .clocks = {.max_core_hertz = details.clock_hertz,
                                       .max_memory_hertz = details.memory_clock_hertz}});
  return status;
}

std::optional<std::vector<GpuProcess>> list_processes(Device device) {
  for (const backend::MonitoredCard* card : detail::monitored_cards_of(device)) {
    auto processes = card->list_processes ? card->list_processes() : std::nullopt;
    if (!processes) continue;
    std::ranges::sort(*processes, {}, &GpuProcess::id);
    for (GpuProcess& process : *processes) {
      if (process.name.empty()) process.name = name_of_process(process.id);
    }
    return processes;
  }
  return std::nullopt;
}

Neighbours find_neighbours(Device device) {
  if (const backend::SimulatedCard* card = detail::simulated_card_of(device)) return card->neighbours;
  return detail::neighbours_of(detail::pci_folder_of(device));
}

}  // namespace polygpu
