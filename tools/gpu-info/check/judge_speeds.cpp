#include <algorithm>

#include "gpu-info/check/judge.hpp"
#include "gpu-info/terminal.hpp"

namespace {

/// The least share of something else's speed that a sound part reaches. 0 means that they are not compared.
struct Tolerance {
  double of_like;
  double of_specification;
  double of_simulated_like;  ///< A CPU that has other work is much less steady than a GPU.
};

struct SpeedRule {
  const char* what;
  Cause cause;
  const char* unit;
  Tolerance tolerance;
};

// A CPU's copies also depend on what its caches hold.
constexpr double simulated_share_for_copies = 0.15;
// Transfers with the host get much room, since they may share a switch or cross to another socket.
constexpr Tolerance for_host_transfers{
    .of_like = 0.4, .of_specification = 0.25, .of_simulated_like = simulated_share_for_copies};
/// In the order of Rate.
constexpr std::array<SpeedRule, all_rates.size()> device_speed_rules{{
    {"arithmetic",
     Cause::slow_arithmetic,
     " GFLOP/s",
     {.of_like = 0.75, .of_specification = 0.4, .of_simulated_like = 0.6}},
    {"copies in its memory",
     Cause::slow_memory,
     " GB/s",
     {.of_like = 0.75, .of_specification = 0.45, .of_simulated_like = simulated_share_for_copies}},
    {"uploads", Cause::slow_host_link, " GB/s", for_host_transfers},
    {"downloads", Cause::slow_host_link, " GB/s", for_host_transfers},
    {"matrix products",
     Cause::slow_under_load,
     " GFLOP/s",
     {.of_like = 0.75, .of_specification = 0, .of_simulated_like = 0}},
}};
constexpr SpeedRule link_speed_rule{
    "copies",
    Cause::slow_link,
    " GB/s",
    {.of_like = 0.5, .of_specification = 0.3, .of_simulated_like = simulated_share_for_copies}};
// Only a switch treats all pairs of GPUs alike. Otherwise one pair may have four times the links of another,
// or a path that crosses to another socket.
constexpr double of_like_without_switch = 0.2;
// A simulated figure from another run or process was measured beside other work.
constexpr double most_simulated_share_across_runs = 0.3;

const SpeedRule& rule_for(Rate rate) { return device_speed_rules.at(static_cast<std::size_t>(rate)); }

/// A speed to hold another to.
struct Yardstick {
  std::optional<double> speed;
  double least_share;
  std::string name;
};

std::optional<double> rate_in(const Rates& rates, Rate rate) {
  return rates.contains(rate) ? std::optional(rates.at(rate)) : std::nullopt;
}

bool is_simulated_node(const NodeRecord& node) { return node.backend == "sim"; }

double share_of_like(const NodeRecord& node, const SpeedRule& rule) {
  return is_simulated_node(node) ? rule.tolerance.of_simulated_like : rule.tolerance.of_like;
}

/// Adds a finding for the first yardstick that the speed falls short of. A busy device is never called slow.
void hold_to(const NodeRecord& node, const Subject& subject, const SpeedRule& rule,
             std::optional<double> speed, std::initializer_list<Yardstick> yardsticks, Findings& findings) {
  for (const std::optional<int> end : {subject.device, subject.to}) {
    if (end && node.device(*end)->is_busy) return;
  }
  for (const auto& [expected, least_share, name] : yardsticks) {
    if (!speed || !expected || *speed >= least_share * *expected) continue;
    std::string evidence = std::string("for ") + rule.what + " it reaches " +
                           format_number(100 * *speed / *expected, 0, "%") + " of the speed of " + name;
    if (!is_simulated_node(node))
      evidence +=
          ": " + format_number(*speed / 1e9, 1) + " against " + format_number(*expected / 1e9, 1, rule.unit);
    return add_findings(findings, {{Severity::fault, rule.cause, subject, evidence}});
  }
}

bool have_like_slots(const DeviceRecord& one, const DeviceRecord& other) {
  return one.pcie_generation == other.pcie_generation && one.pcie_width == other.pcie_width &&
         rate_in(one.specified, Rate::upload) == rate_in(other.specified, Rate::upload);
}

Yardstick fastest_like_device(const NodeRecord& node, const DeviceRecord& device, Rate rate) {
  Yardstick fastest{std::nullopt, share_of_like(node, rule_for(rate)), ""};
  const bool uses_slot = rule_for(rate).cause == Cause::slow_host_link;
  for (const DeviceRecord& other : node.devices) {
    if (!are_alike(device, other) || (uses_slot && !have_like_slots(device, other))) continue;
    if (rate_in(other.measured, rate) <= fastest.speed) continue;
    fastest.speed = rate_in(other.measured, rate);
    fastest.name = name_of(Subject{other.index});
  }
  return fastest;
}

/// Links are alike if they have the same wiring, and their ends are alike, in their slots too if they use
/// those.
std::string kind_of_link(const NodeRecord& node, const LinkRecord& link) {
  std::string kind = link.wiring;
  for (const int end : {link.from, link.to}) {
    const DeviceRecord& device = *node.device(end);
    const auto first_like = std::ranges::find_if(node.devices, [&](const DeviceRecord& other) {
      return are_alike(device, other) && (!link.wiring.starts_with("PCIe") || have_like_slots(device, other));
    });
    kind += ' ' + std::to_string(first_like->index);
  }
  return kind;
}

void judge_link_speeds(const NodeRecord& node, Findings& findings) {
  std::map<std::string, const LinkRecord*> fastest_of_kind;
  std::map<std::pair<int, int>, std::optional<double>> speeds;
  for (const LinkRecord& link : node.links) {
    const LinkRecord*& fastest = fastest_of_kind[kind_of_link(node, link)];
    if (fastest == nullptr || link.measured > fastest->measured) fastest = &link;
    speeds[{link.from, link.to}] = link.measured;
  }
  const double share = share_of_like(node, link_speed_rule);
  for (const LinkRecord& link : node.links) {
    const LinkRecord& fastest = *fastest_of_kind.at(kind_of_link(node, link));
    const bool has_one_switch = link.wiring == "NVLink2" || link.wiring == "PCIe2";
    const bool is_symmetric = are_alike(*node.device(link.from), *node.device(link.to));
    hold_to(node, {link.from, link.to}, link_speed_rule, link.measured,
            {{speeds[{link.to, link.from}], is_symmetric ? share : 0, "the other direction"},
             {fastest.measured, has_one_switch ? share : std::min(share, of_like_without_switch),
              name_of(Subject{fastest.from, fastest.to})},
             {link.specified, link_speed_rule.tolerance.of_specification, "its specification"}},
            findings);
  }
}

}  // namespace

Findings judge_speeds(const NodeRecord& node) {
  Findings findings;
  for (const DeviceRecord& device : node.devices) {
    for (const auto& [rate, speed] : device.measured) {
      hold_to(
          node, {device.index}, rule_for(rate), speed,
          {fastest_like_device(node, device, rate),
           {rate_in(device.specified, rate), rule_for(rate).tolerance.of_specification, "its specification"}},
          findings);
    }
  }
  judge_link_speeds(node, findings);
  return findings;
}

Findings judge_speeds_against(const NodeRecord& node, const NodeRecord& good, const std::string& name) {
  const double most_share = is_simulated_node(node) ? most_simulated_share_across_runs : 1;
  Findings findings;
  std::map<int, int> counterparts;
  for (std::size_t place = 0; place < node.devices.size(); ++place) {
    const DeviceRecord& device = node.devices[place];
    if (!are_alike(device, good.devices[place])) continue;
    counterparts[device.index] = good.devices[place].index;
    for (const auto& [rate, speed] : device.measured) {
      hold_to(node, {device.index}, rule_for(rate), speed,
              {{rate_in(good.devices[place].measured, rate),
                std::min(most_share, share_of_like(node, rule_for(rate))), name}},
              findings);
    }
  }
  for (const LinkRecord& link : node.links) {
    if (!counterparts.contains(link.from) || !counterparts.contains(link.to)) continue;
    const LinkRecord* good_link = good.link(counterparts[link.from], counterparts[link.to]);
    if (good_link == nullptr || good_link->wiring != link.wiring) continue;
    hold_to(node, {link.from, link.to}, link_speed_rule, link.measured,
            {{good_link->measured, std::min(most_share, share_of_like(node, link_speed_rule)), name}},
            findings);
  }
  return findings;
}

void drop_consequences(Findings& findings) {
  const Findings all = findings;
  const auto has = [&](std::optional<int> device, Cause cause) {
    return std::ranges::any_of(all, [&](const Finding& other) {
      return is_fault(other) && other.cause == cause && other.subject == Subject{device};
    });
  };
  std::erase_if(findings, [&](const Finding& finding) {
    const auto& [device, to, address] = finding.subject;
    switch (finding.cause) {
      case Cause::slow_arithmetic:
      case Cause::slow_memory: return has(device, Cause::throttled);
      case Cause::slow_under_load:
        return has(device, Cause::throttled) || has(device, Cause::slow_arithmetic);
      case Cause::slow_host_link: return has(device, Cause::pcie_degraded);
      case Cause::slow_link:
        return has(device, Cause::link_down) || has(to, Cause::link_down) ||
               has(device, Cause::pcie_degraded) || has(to, Cause::pcie_degraded);
      default: return false;
    }
  });
}
