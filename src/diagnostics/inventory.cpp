#include <polygpu/detail/inventory.hpp>
#include <polygpu/system.hpp>

#include <algorithm>
#include <set>

#include "common/text.hpp"
#include "diagnostics/cards.hpp"
#include "diagnostics/pci_facts.hpp"
#include "runtime/device/device_state.hpp"

namespace polygpu::detail {
namespace {

/// Whether other devices, such as partitions, are cut from the same card. AMD's own differ in the function.
bool shares_its_card(Device device) {
  const auto slot_of = [](Device any) {
    const std::string& address = any.properties().pci_address;
    return address.substr(0, address.rfind('.'));
  };
  const auto is_slice = [](const backend::MonitoredCard* card) { return is_mig_slice(*card); };
  return std::ranges::count(discover().devices, slot_of(device), slot_of) > 1 ||
         std::ranges::any_of(monitored_cards_of(device), is_slice);
}

/// A runtime stops at the first entry that is neither a UUID nor the number of a card.
std::size_t count_cards_in_list(std::string_view list, std::size_t cards_on_bus) {
  std::set<std::string_view> named;
  for (const std::string_view entry : text::split(list, ',')) {
    const bool is_uuid = entry.starts_with("GPU-") || entry.starts_with("MIG-");
    if (!is_uuid && text::to_number<std::size_t>(entry).value_or(SIZE_MAX) >= cards_on_bus) break;
    named.insert(entry);
  }
  return named.size();
}

}  // namespace

std::optional<std::size_t> count_named_cards(std::size_t cards_on_bus) {
  std::vector variables(backend::visibility_variables().begin(), backend::visibility_variables().end());
  const auto bus = backend::pci_bus();
  if (const auto* vendor = std::get_if<backend::BusIdentity>(&bus))
    variables.push_back(vendor->container_variable);
  std::optional<std::size_t> fewest;
  for (const char* variable : variables) {
    const auto list = text::environment(variable);
    // Containers have the last two for all cards, and for those that something else has chosen.
    if (!list || variable == std::string_view("POLYGPU_SIM") || list == "all" || list == "void") continue;
    fewest = std::min(fewest.value_or(SIZE_MAX), count_cards_in_list(*list, cards_on_bus));
  }
  return fewest;
}

std::string driver_version() { return backend::driver_version(); }

std::optional<std::vector<BusCard>> list_bus_cards() {
  const auto bus = backend::pci_bus();
  const auto* vendor = std::get_if<backend::BusIdentity>(&bus);
  if (vendor == nullptr) return std::get<std::vector<BusCard>>(bus);
  auto cards = cards_on_bus(*vendor);
  // Once a card is cut into MIG slices, the runtime shows one slice and may hide all other cards.
  if (cards && std::ranges::any_of(all_monitored_cards(), is_mig_slice)) {
    for (BusCard& card : *cards) {
      if (card.state == BusCard::State::usable) card.state = BusCard::State::withheld;
    }
  }
  return cards;
}

Specification specification_of(Device device) {
  if (const backend::SimulatedCard* card = simulated_card_of(device)) return {card->model};
  const DeviceProperties& facts = device.properties();
  const DeviceDetails details = describe_device(device);
  Specification specification{facts.name.substr(0, facts.name.rfind(" (partition "))};
  constexpr double operations_per_multiply_add = 2;
  if (const int lanes = backend::float32_lanes_per_unit(facts); lanes > 0 && details.clock_hertz) {
    specification.float32_operations_per_second =
        operations_per_multiply_add * lanes * facts.compute_units * *details.clock_hertz;
  }
  // Some memories move more than two words in each cycle that the runtime counts. Those are underrated.
  constexpr double transfers_per_cycle = 2;
  const int bus_bytes = backend::memory_bus_width(state_of(device).gpu.ordinal) / 8;
  if (bus_bytes > 0 && details.memory_clock_hertz && !facts.integrated && !shares_its_card(device))
    specification.memory_bytes_per_second = transfers_per_cycle * bus_bytes * *details.memory_clock_hertz;
  return specification;
}

}  // namespace polygpu::detail
