#include "diagnostics/pci_facts.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>

namespace polygpu::detail {
namespace {

// PCI's classes and subclasses.
constexpr unsigned display_class = 0x03;
constexpr unsigned accelerator_class = 0x12;
// AMD's GPUs have this vendor number. Its CPUs have another.
constexpr unsigned amd_graphics_vendor = 0x1002;

unsigned pci_vendor_of(const PciFolder& device) { return device.product().value_or(0) & 0xffff; }

std::optional<int> as_int(std::optional<unsigned> value) {
  return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

void lower_to(std::optional<int>& least, std::optional<unsigned> value) {
  if (value && (!least || as_int(value) < least)) least = as_int(value);
}

/// An AMD card has a switch inside, behind which the GPU's own link always looks perfect. The link to the
/// slot is that of the switch's upper port.
PciFolder port_at_slot(PciFolder card) {
  while (pci_vendor_of(card.parent()) == amd_graphics_vendor) card = card.parent();
  return card;
}

BusCard::State bus_state_of(const PciFolder& card, const std::string& address,
                            const backend::BusIdentity& vendor) {
  if (card.is_silent()) return BusCard::State::silent;
  if (card.driver().empty()) return BusCard::State::no_driver;
  if (card.driver() != vendor.driver) return BusCard::State::withheld;
  const auto file = vendor.device_file(address);
  const bool may_open = file && access(file->c_str(), R_OK | W_OK) == 0;
  return may_open ? BusCard::State::usable : BusCard::State::withheld;
}

}  // namespace

CardStatus::Pcie read_pcie_link(const PciFolder& card) {
  using enum PciFolder::Link;
  const PciFolder port = port_at_slot(card);
  CardStatus::Pcie link{.generation = as_int(port.generation(current)),
                        .max_generation = as_int(port.generation(fastest)),
                        .width = as_int(port.lanes(current)),
                        .max_width = as_int(port.lanes(fastest))};
  for (PciFolder above = port.parent(); above.address(); above = above.parent()) {
    lower_to(link.slot_generation, above.generation(fastest));
    lower_to(link.slot_width, above.lanes(fastest));
  }
  return link;
}

Neighbours neighbours_of(const PciFolder& card, const std::string& sysfs) {
  Neighbours neighbours;
  if (!card.address()) return neighbours;
  if (const auto is_local = card.local_processors()) {
    auto& cpus = neighbours.cpus.emplace();
    for (std::size_t cpu = 0; cpu < is_local->size(); ++cpu) {
      if ((*is_local)[cpu]) cpus.push_back(static_cast<int>(cpu));
    }
  }
  std::map<PciAncestor, std::vector<std::string>> by_distance;
  for (const PciFolder& other : PciFolder::all(sysfs).value_or(std::vector<PciFolder>())) {
    // The switch inside an AMD card does not make a neighbour any farther.
    const auto distance = port_at_slot(card).common_ancestor(other);
    if (!distance) continue;
    for (const std::string& name : other.network_names()) by_distance[*distance].push_back(name);
  }
  // A container hides the names of the host's cards, so finding none does not mean that there is none.
  if (!by_distance.empty()) neighbours.network_cards = by_distance.begin()->second;
  return neighbours;
}

std::optional<std::vector<BusCard>> cards_on_bus(const backend::BusIdentity& vendor,
                                                 const std::string& sysfs) {
  const auto devices = PciFolder::all(sysfs);
  if (!devices) return std::nullopt;
  std::vector<BusCard> cards;
  for (const PciFolder& device : *devices) {
    const unsigned its_class = device.kind().value_or(0) >> 8;
    const auto place = device.address();
    if (!place || pci_vendor_of(device) != vendor.pci_vendor) continue;
    if (its_class != display_class && its_class != accelerator_class) continue;
    const std::string address = format_pci_address(*place);
    cards.push_back({address, device.product().value_or(0) >> 16, bus_state_of(device, address, vendor)});
  }
  return cards;
}

}  // namespace polygpu::detail
