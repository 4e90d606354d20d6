// The machine's cards, as NVML lists them: all of them, whatever the runtime hides.
#pragma once

#include "compat/nvml/calls.hpp"
#include "seam/monitor.hpp"
#include "support/pci.hpp"

/// What a handle points to: a card, or a MIG slice of one. It never changes, and lasts as long as the
/// process.
struct nvmlDevice_st {
  polygpu::detail::PciAddress address;
  /// Its entry in each monitoring library that knows it, the preferred one's first. There may be none.
  std::vector<polygpu::backend::MonitoredCard> monitors{};
  nvmlDevice_t whole = nullptr;  ///< For a slice, its card.
  std::vector<nvmlDevice_t> slices{};
};

namespace polygpu::port::nvml {

using Card = nvmlDevice_st;
using detail::parse_pci_address, detail::PciAddress, detail::PciFolder;

/// The whole cards, in the order of their PCI addresses. Throws a Failure if the machine has no driver.
const std::vector<nvmlDevice_t>& all_cards();
/// Fails unless the handle is one of ours.
const Card& card_of(nvmlDevice_t handle);

/// Null for a real card.
const backend::SimulatedCard* simulated(const Card& card);

/// A real card as the runtime knows it. Only this starts the runtime, which then reads the variables that
/// hide devices.
struct VisibleCard {
  backend::Ordinal ordinal;
  DeviceProperties properties;
};
/// Null if the runtime hides the card.
const VisibleCard* find_visible(const Card& card);
/// Refuses the call if the runtime hides the card.
const VisibleCard& visible(const Card& card);

/// The cards to which it has a direct link, by NVLink or xGMI. The first is at the end of link 0, and so on.
std::vector<nvmlDevice_t> linked_cards(const Card& card);
/// Empty for a simulated card, whose address may be that of some real device.
PciFolder pci_folder_of(const Card& card);
nvmlGpuTopologyLevel_t topology_level_of(detail::PciAncestor ancestor);
nvmlPciInfo_t pci_info_of(const Card& card);

/// Runs a call that has one output, for which `read` is given the card.
template <class Value, class Read>
nvmlReturn_t query(const char* function, nvmlDevice_t device, Value* output, Read read) noexcept {
  return run(function, [&] {
    require(output != nullptr);
    *output = read(card_of(device));
  });
}

}  // namespace polygpu::port::nvml
