// Finding a device's card: in the monitoring libraries, and in Linux's list.
#pragma once

#include <polygpu/device.hpp>

#include <vector>

#include "seam/monitor.hpp"
#include "support/pci.hpp"

namespace polygpu::detail {

/// The cards of all monitoring libraries, which are asked once.
const std::vector<backend::MonitoredCard>& all_monitored_cards();
/// The device's entry in each library that knows it, the preferred one's first.
std::vector<const backend::MonitoredCard*> monitored_cards_of(Device device);
/// Null for a real card.
const backend::SimulatedCard* simulated_card_of(Device device);

bool is_mig_slice(const backend::MonitoredCard& card);

/// For a simulated device, one that says nothing.
PciFolder pci_folder_of(Device device);

}  // namespace polygpu::detail
