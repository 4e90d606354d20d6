#include "compat/nvml/cards.hpp"

#include <array>
#include <cstdio>
#include <deque>

#include "runtime/device/operation.hpp"

namespace polygpu::port::nvml {
namespace {

/// What the runtime shows, or why it shows nothing.
struct RuntimeCards {
  std::vector<VisibleCard> cards;
  backend::Status status;

  RuntimeCards() {
    int count = 0;
    status = backend::count_devices(count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      VisibleCard card{backend::Ordinal{ordinal}, {}};
      if (backend::read_properties(card.ordinal, card.properties).ok()) cards.push_back(std::move(card));
    }
  }
};

const RuntimeCards& runtime_cards() {
  static const RuntimeCards& found = *new RuntimeCards;
  return found;
}

/// Owns the cards. It never changes once it is made.
struct CardList {
  std::deque<Card> cards_and_slices;
  std::vector<nvmlDevice_t> cards;

  CardList() {
    if (!backend::driver_version().empty()) {
      for (backend::MonitoredCard& entry : backend::monitored_cards()) add(std::move(entry));
    }
    if (cards.empty()) add_what_the_runtime_shows();
    std::ranges::sort(cards, {}, &Card::address);
  }

  void add(backend::MonitoredCard entry) {
    const auto address = parse_pci_address(entry.pci_address);
    if (!address) return;
    Card* card = &card_at(*address);
    if (entry.uuid.starts_with("MIG"))
      card =
          card->slices.emplace_back(&cards_and_slices.emplace_back(Card{.address = *address, .whole = card}));
    card->monitors.push_back(std::move(entry));
  }

  // For a machine without monitoring libraries.
  void add_what_the_runtime_shows() {
    const auto& [shown, status] = runtime_cards();
    if (!status.ok() && (status.outcome != backend::Outcome::no_device || backend::driver_version().empty()))
      throw Failure{NVML_ERROR_DRIVER_NOT_LOADED, detail::explain(status)};
    for (const VisibleCard& card : shown) {
      if (const auto address = parse_pci_address(card.properties.pci_address)) card_at(*address);
    }
  }

  Card& card_at(PciAddress address) {
    const auto found = std::ranges::find(cards, address, &Card::address);
    return found != cards.end() ? **found
                                : *cards.emplace_back(&cards_and_slices.emplace_back(Card{address}));
  }
};

const CardList& card_list() {
  const backend::Unobserved unobserved;
  static const CardList& list = *new CardList;
  return list;
}

bool has_direct_link(const Card& card, const Card& other) {
  if (const backend::SimulatedCard* facts = simulated(card)) {
    return std::ranges::any_of(facts->linked_cards, [&](const std::string& address) {
      return parse_pci_address(address) == other.address;
    });
  }
  const VisibleCard* peer = find_visible(other);
  if (&card == &other || peer == nullptr) return false;
  const std::optional<Wiring> wiring = backend::read_wiring(visible(card).ordinal, peer->ordinal);
  return wiring && wiring->interconnect != Interconnect::pcie && wiring->hops == 1;
}

}  // namespace

const std::vector<nvmlDevice_t>& all_cards() { return card_list().cards; }

const Card& card_of(nvmlDevice_t handle) {
  require(
      std::ranges::any_of(card_list().cards_and_slices, [&](const Card& card) { return &card == handle; }));
  return *handle;
}

const backend::SimulatedCard* simulated(const Card& card) {
  if (card.monitors.empty()) return nullptr;
  const auto& facts = card.monitors.front().simulated;
  return facts ? &*facts : nullptr;
}

const VisibleCard* find_visible(const Card& card) {
  for (const VisibleCard& shown : runtime_cards().cards) {
    if (parse_pci_address(shown.properties.pci_address) == card.address) return &shown;
  }
  return nullptr;
}

const VisibleCard& visible(const Card& card) {
  const VisibleCard* shown = find_visible(card);
  if (shown == nullptr) refuse("only the runtime knows this, and the card is hidden from it");
  return *shown;
}

std::vector<nvmlDevice_t> linked_cards(const Card& card) {
  std::vector<nvmlDevice_t> linked = all_cards();
  std::erase_if(linked, [&](nvmlDevice_t other) { return !has_direct_link(card, *other); });
  return linked;
}

nvmlGpuTopologyLevel_t topology_level_of(detail::PciAncestor ancestor) {
  // In the order of PciAncestor.
  constexpr std::array levels{NVML_TOPOLOGY_INTERNAL,   NVML_TOPOLOGY_SINGLE, NVML_TOPOLOGY_MULTIPLE,
                              NVML_TOPOLOGY_HOSTBRIDGE, NVML_TOPOLOGY_NODE,   NVML_TOPOLOGY_SYSTEM};
  return levels.at(static_cast<std::size_t>(ancestor));
}

PciFolder pci_folder_of(const Card& card) {
  return simulated(card) != nullptr ? PciFolder() : PciFolder(card.address);
}

nvmlPciInfo_t pci_info_of(const Card& card) {
  constexpr auto unknown = static_cast<unsigned>(NVML_VALUE_NOT_AVAILABLE);
  const auto [domain, bus, device, function] = card.address;
  const PciFolder folder = pci_folder_of(card);
  nvmlPciInfo_t info{
      {}, domain, bus, device, folder.product().value_or(unknown), folder.subsystem().value_or(unknown), {}};
  std::snprintf(info.busIdLegacy, sizeof info.busIdLegacy, "%04X:%02X:%02X.%X", domain, bus, device,
                function);
  std::snprintf(info.busId, sizeof info.busId, "%08X:%02X:%02X.%X", domain, bus, device, function);
  return info;
}

}  // namespace polygpu::port::nvml
