// Holding a node to a saved one, or to the other nodes of a job.
#include <polygpu/units.hpp>

#include <algorithm>

#include "gpu-info/check/judge.hpp"
#include "gpu-info/status.hpp"
#include "gpu-info/terminal.hpp"

namespace {

std::string kind_of_device(const DeviceRecord& device) {
  return device.model + " (" + device.architecture + ", " + std::to_string(device.compute_units) +
         " units, warps of " + std::to_string(device.warp_size) + ", " +
         polygpu::format_bytes(device.memory_bytes) + ")";
}

/// What is not known on both sides is not compared.
template <class T>
bool falls_short(std::optional<T> value, std::optional<T> good) {
  return value && good && *value < *good;
}

void compare_devices(const DeviceRecord& device, const DeviceRecord& good, const std::string& name,
                     Findings& findings) {
  const auto note = [&](Cause cause, const std::string& own, const std::string& others) {
    findings.push_back({Severity::fault,
                        cause,
                        {device.index},
                        "it has " + own + ", and its counterpart in " + name + " has " + others});
  };
  if (!are_alike(device, good))
    return note(Cause::differs, "the model " + kind_of_device(device), kind_of_device(good));
  if (falls_short(device.pcie_generation, good.pcie_generation) ||
      falls_short(device.pcie_width, good.pcie_width)) {
    note(Cause::pcie_degraded, format_pcie_link(device.pcie_generation, device.pcie_width),
         format_pcie_link(good.pcie_generation, good.pcie_width));
  }
  if (falls_short(device.links_up, good.links_up))
    note(Cause::link_down, format_count(device.links_up) + " links up", format_count(good.links_up));
  if (falls_short(device.has_ecc_on, good.has_ecc_on)) note(Cause::differs, "ECC off", "it on");
  if (falls_short(device.power_limit_watts, good.power_limit_watts))
    note(Cause::differs, "a power limit of " + format_number(device.power_limit_watts, 0, " W"),
         format_number(good.power_limit_watts, 0, " W"));
}

/// A job that has only some of a node's GPUs may get any of them, with any wiring.
void compare_routes(const NodeRecord& node, const NodeRecord& good, const std::string& name,
                    Findings& findings) {
  if (node.hides_devices) return;
  for (const LinkRecord& link : node.links) {
    const LinkRecord* good_link = good.link(link.from, link.to);
    if (good_link == nullptr || !good_link->is_direct || (link.is_direct && link.wiring == good_link->wiring))
      continue;
    findings.push_back({Severity::fault,
                        Cause::differs,
                        {link.from, link.to},
                        "it is " + (link.is_direct ? link.wiring : "staged through the host") + ", and in " +
                            name + " it is direct, by " + good_link->wiring});
  }
}

bool have_like_devices(const NodeRecord& one, const NodeRecord& other) {
  return std::ranges::equal(one.devices, other.devices, are_alike);
}

std::set<std::string> models_in(const NodeRecord& node) {
  std::set<std::string> models;
  for (const DeviceRecord& device : node.devices) models.insert(device.model);
  return models;
}

/// Of what `read` finds in the nodes. Of two in the middle it takes the greater, so that of two nodes the
/// better is the standard.
template <class Read>
auto median_among(const std::vector<const NodeRecord*>& nodes, Read read) {
  std::vector<decltype(read(*nodes.front()))> values;
  for (const NodeRecord* node : nodes) {
    if (const auto value = read(*node)) values.push_back(value);
  }
  std::ranges::sort(values);
  return values.empty() ? std::nullopt : values[values.size() / 2];
}

DeviceRecord typical_device(const std::vector<const NodeRecord*>& nodes, std::size_t place) {
  DeviceRecord typical = nodes.front()->devices[place];
  const auto take_median = [&](auto member) {
    typical.*member =
        median_among(nodes, [&](const NodeRecord& node) { return node.devices[place].*member; });
  };
  take_median(&DeviceRecord::pcie_generation);
  take_median(&DeviceRecord::pcie_width);
  take_median(&DeviceRecord::links_up);
  take_median(&DeviceRecord::has_ecc_on);
  take_median(&DeviceRecord::power_limit_watts);
  for (const Rate rate : all_rates) {
    const auto speed = median_among(nodes, [&](const NodeRecord& node) {
      const Rates& rates = node.devices[place].measured;
      return rates.contains(rate) ? std::optional(rates.at(rate)) : std::nullopt;
    });
    if (speed) typical.measured[rate] = *speed;
  }
  return typical;
}

LinkRecord typical_link(const std::vector<const NodeRecord*>& nodes, LinkRecord link) {
  const auto median_of = [&](auto member) {
    return median_among(nodes, [&](const NodeRecord& node) {
      const LinkRecord* own = node.link(link.from, link.to);
      return own != nullptr ? std::optional(own->*member) : std::nullopt;
    });
  };
  link.is_direct = median_of(&LinkRecord::is_direct).value_or(false);
  link.wiring = median_of(&LinkRecord::wiring).value_or("");
  link.measured = median_among(nodes, [&](const NodeRecord& node) {
    const LinkRecord* own = node.link(link.from, link.to);
    return own != nullptr ? own->measured : std::nullopt;
  });
  return link;
}

}  // namespace

Findings judge_against(const NodeRecord& node, const NodeRecord& good, const std::string& name) {
  Findings findings;
  if (node.driver_version != good.driver_version) {
    findings.push_back({Severity::warning,
                        Cause::differs,
                        {},
                        "its driver is '" + node.driver_version + "', and that of " + name + " is '" +
                            good.driver_version + "'"});
  }
  if (node.devices.size() != good.devices.size()) {
    findings.push_back({Severity::fault,
                        Cause::device_count,
                        {},
                        "it has " + std::to_string(node.devices.size()) + ", and " + name + " has " +
                            std::to_string(good.devices.size())});
    return findings;
  }
  for (std::size_t place = 0; place < node.devices.size(); ++place)
    compare_devices(node.devices[place], good.devices[place], name, findings);
  compare_routes(node, good, name, findings);
  add_findings(findings, judge_speeds_against(node, good, name));
  return findings;
}

NodeRecord typical_node(const std::vector<NodeRecord>& nodes) {
  // Sorted into kinds, since a job may have thousands of nodes, but has few of those.
  std::vector<std::vector<const NodeRecord*>> kinds;
  for (const NodeRecord& node : nodes) {
    auto kind = std::ranges::find_if(
        kinds, [&](const auto& members) { return have_like_devices(*members.front(), node); });
    if (kind == kinds.end()) kind = kinds.emplace(kind);
    kind->push_back(&node);
  }
  const auto weight = [](const auto& members) {
    return std::pair(members.size(), members.front()->devices.size());
  };
  const std::vector<const NodeRecord*> usual = std::ranges::max(kinds, {}, weight);

  NodeRecord typical =
      *std::ranges::max(usual, {}, [](const NodeRecord* node) { return node->links.size(); });
  typical.driver_version = median_among(usual, [](const NodeRecord& node) {
                             return std::optional(node.driver_version);
                           }).value_or("");
  for (std::size_t place = 0; place < typical.devices.size(); ++place) {
    const int index = typical.devices[place].index;
    typical.devices[place] = typical_device(usual, place);
    typical.devices[place].index = index;
  }
  for (LinkRecord& link : typical.links) link = typical_link(usual, link);
  return typical;
}

std::vector<Findings> judge_nodes(const std::vector<NodeRecord>& nodes) {
  std::map<std::set<std::string>, std::vector<NodeRecord>> by_models;
  for (const NodeRecord& node : nodes) {
    if (!node.devices.empty()) by_models[models_in(node)].push_back(node);
  }
  std::map<std::set<std::string>, NodeRecord> typical;
  for (const auto& [models, members] : by_models) typical[models] = typical_node(members);
  const auto most_common =
      std::ranges::max_element(by_models, {}, [](const auto& group) { return group.second.size(); });

  std::vector<Findings> findings(nodes.size());
  for (std::size_t place = 0; place < nodes.size(); ++place) {
    const NodeRecord& node = nodes[place];
    if (node.devices.empty()) continue;
    const std::set<std::string> models = models_in(node);
    findings[place] = judge_against(node, typical.at(models), "the typical node");
    for (Finding& finding : findings[place]) {
      // A job may have been given fewer GPUs on one node than on another.
      if (finding.cause == Cause::device_count && (node.hides_devices || typical.at(models).hides_devices))
        finding.severity = Severity::warning;
    }
    if (by_models.at(models).size() < most_common->second.size()) {
      findings[place].push_back({Severity::warning,
                                 Cause::differs,
                                 {},
                                 "it has " + joined({models.begin(), models.end()}) +
                                     ", and most nodes have " +
                                     joined({most_common->first.begin(), most_common->first.end()})});
    }
  }
  return findings;
}
