#include "diagnostics/cards.hpp"

#include <algorithm>

namespace polygpu::detail {
namespace {

/// A UUID without its "GPU-" or "MIG-": the runtime does not say which it is.
std::string_view uuid_digits(std::string_view uuid) {
  constexpr std::size_t prefix_length = std::string_view("GPU-").size();
  return uuid.substr(std::min(prefix_length, uuid.size()));
}

}  // namespace

const std::vector<backend::MonitoredCard>& all_monitored_cards() {
  static const auto& all = *new std::vector(backend::monitored_cards());
  return all;
}

// The UUID decides first, since MIG slices share their card's address.
std::vector<const backend::MonitoredCard*> monitored_cards_of(Device device) {
  const DeviceProperties& facts = device.properties();
  const auto address = parse_pci_address(facts.pci_address);
  std::vector<const backend::MonitoredCard*> at_address;
  for (const backend::MonitoredCard& card : all_monitored_cards()) {
    if (!card.uuid.empty() && uuid_digits(card.uuid) == uuid_digits(facts.uuid)) return {&card};
    if (!is_mig_slice(card) && address && parse_pci_address(card.pci_address) == address)
      at_address.push_back(&card);
  }
  return at_address;
}

const backend::SimulatedCard* simulated_card_of(Device device) {
  for (const backend::MonitoredCard* card : monitored_cards_of(device)) {
    if (card->simulated) return &*card->simulated;
  }
  return nullptr;
}

bool is_mig_slice(const backend::MonitoredCard& card) { return card.uuid.starts_with("MIG"); }

PciFolder pci_folder_of(Device device) {
  const auto address = parse_pci_address(device.properties().pci_address);
  return address && device.properties().architecture != "sim" ? PciFolder(*address) : PciFolder();
}

}  // namespace polygpu::detail
