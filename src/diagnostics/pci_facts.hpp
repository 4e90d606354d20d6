// What Linux's PCI tree says of GPUs. `sysfs` is where that is mounted.
#pragma once

#include <polygpu/card_status.hpp>
#include <polygpu/detail/inventory.hpp>

#include "seam/monitor.hpp"
#include "support/pci.hpp"

namespace polygpu::detail {

/// All but the replays.
CardStatus::Pcie read_pcie_link(const PciFolder& card);

Neighbours neighbours_of(const PciFolder& card, const std::string& sysfs = "/sys");

std::optional<std::vector<BusCard>> cards_on_bus(const backend::BusIdentity& vendor,
                                                 const std::string& sysfs = "/sys");

}  // namespace polygpu::detail
