// From what was seen to what is wrong. These functions touch no device.
#pragma once

#include <polygpu/card_status.hpp>
#include <polygpu/detail/inventory.hpp>
#include <polygpu/monitor.hpp>

#include <map>
#include <set>

#include "gpu-info/check/finding.hpp"
#include "gpu-info/check/node.hpp"

/// Holds the cards on the PCI bus against the addresses of those that the runtime shows. `named_cards` is how
/// many the visibility variables ask for, if any is set.
Findings judge_bus(const std::vector<polygpu::detail::BusCard>& cards, const std::set<std::string>& shown,
                   std::optional<std::size_t> named_cards);

/// What a card has reported in the course of a check.
struct CardHistory {
  enum class Load : std::uint8_t { none, ours };
  void add(const polygpu::CardStatus& status, const polygpu::DeviceReading& reading, Load load);

  std::optional<polygpu::CardStatus> first;
  polygpu::CardStatus last;
  std::optional<int> best_generation, best_width;  ///< Under our load, since an idle card lowers both.
  /// The reasons that two readings in a row have given. A card may give one briefly as it changes its clock.
  std::set<polygpu::Throttle> lasting_throttling;
  Extremes extremes;
};

/// ECC, repairs, throttling, PCIe, and the state and the errors of the links to other GPUs.
Findings judge_card(const DeviceRecord& device, const CardHistory& history, const NodeRecord& node);

/// Holds each speed against that of the like parts of the node, and against the specification.
Findings judge_speeds(const NodeRecord& node);

/// Holds a node to a good one, device by device in their order. `name` is what to call that one.
Findings judge_against(const NodeRecord& node, const NodeRecord& good, const std::string& name);
/// The part of that which is about speeds. The two have the same number of devices.
Findings judge_speeds_against(const NodeRecord& node, const NodeRecord& good, const std::string& name);

/// The most common set of devices among the nodes, with the median of each figure.
NodeRecord typical_node(const std::vector<NodeRecord>& nodes);
/// Holds each node to the typical one of those with its kinds of card. The result is in the nodes' order.
std::vector<Findings> judge_nodes(const std::vector<NodeRecord>& nodes);

/// Removes the findings of slowness that another explains, as throttling does slow arithmetic.
void drop_consequences(Findings& findings);
