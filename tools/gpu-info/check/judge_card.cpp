#include <algorithm>

#include "gpu-info/check/judge.hpp"
#include "gpu-info/status.hpp"
#include "gpu-info/terminal.hpp"

namespace {

using polygpu::CardStatus;
using polygpu::Throttle;

// Sound parts have an error that they correct now and then, but not so many during one check.
constexpr std::uint64_t too_many_new_errors = 100;
// Even a card with a tight power limit gets above this share of its highest clock rate for a moment.
constexpr double least_clock_share = 1.0 / 3;

template <class T>
void raise_to(std::optional<T>& most, std::optional<T> value) {
  most = std::max(most, value);
}

/// Writes down what is wrong with one card.
class CardJudge {
 public:
  CardJudge(const DeviceRecord& device, const CardHistory& history)
      : device_(device), history_(history), status_(history.last) {}

  void judge_memory() {
    if (status_.ecc.uncorrected > 0U)
      note(Severity::fault, Cause::ecc_uncorrected,
           "it has had " + format_count(status_.ecc.uncorrected) + " since the driver was loaded");
    const std::string so_far = status_.repairs.remapped_rows
                                   ? "; rows remapped: " + format_count(status_.repairs.remapped_rows)
                                   : "; pages retired: " + format_count(status_.repairs.retired_pages);
    if (status_.repairs.has_failed == true)
      note(Severity::fault, Cause::repair_failed, "bad memory could not be taken out of use" + so_far);
    if (status_.repairs.is_pending == true)
      note(Severity::fault, Cause::repair_pending,
           "bad memory was found, and waits to be taken out of use" + so_far);
  }

  void judge_new_errors(const CardStatus& first) {
    judge_count(Cause::ecc_corrected, first.ecc.corrected, status_.ecc.corrected);
    judge_count(Cause::pcie_errors, first.pcie.replays, status_.pcie.replays);
    if (first.fabric && status_.fabric)
      judge_count(Cause::link_errors, first.fabric->errors, status_.fabric->errors);
  }

  void judge_throttling() {
    const auto& reasons = history_.lasting_throttling;
    const auto [celsius, watts, lowest_hertz, highest_hertz] = history_.extremes;
    const auto most_hertz = status_.clocks.max_core_hertz;
    const bool is_protecting_itself = reasons.contains(Throttle::thermal) ||
                                      reasons.contains(Throttle::power_brake) ||
                                      reasons.contains(Throttle::hardware);
    const bool is_held_down =
        !reasons.empty() && highest_hertz && most_hertz && *highest_hertz < least_clock_share * *most_hertz;
    if (!is_protecting_itself && !is_held_down) return;
    std::string evidence = "the reason is " + format_throttling(std::vector(reasons.begin(), reasons.end()));
    if (lowest_hertz)
      evidence +=
          "; its clock fell to " + format_megahertz(lowest_hertz) + " of " + format_megahertz(most_hertz);
    if (celsius) evidence += "; it reached " + format_number(celsius, 0, " C");
    if (reasons.contains(Throttle::power_limit))
      evidence += "; its power limit is " + format_number(status_.power_limit_watts, 0, " W");
    note(Severity::fault, Cause::throttled, evidence);
  }

  void judge_pcie() {
    const CardStatus::Pcie& pcie = status_.pcie;
    const auto is_below = [](std::optional<int> value, std::optional<int> most) {
      return value && most && *value < *most;
    };
    const auto is_degraded = [&](std::optional<int> value, std::optional<int> card, std::optional<int> slot) {
      return is_below(value, card) && (!slot || is_below(value, slot));
    };
    if (!is_below(history_.best_width, pcie.max_width) &&
        !is_below(history_.best_generation, pcie.max_generation))
      return;
    // Some cards, as in a Grace Hopper, move their data by another way.
    const bool has_both = device_.measured.contains(Rate::upload) && device_.specified.contains(Rate::upload);
    if (has_both && device_.measured.at(Rate::upload) > device_.specified.at(Rate::upload)) return;
    const std::string evidence = "under load it runs at " +
                                 format_pcie_link(history_.best_generation, history_.best_width) +
                                 ", and could at " + format_pcie_link(pcie.max_generation, pcie.max_width);
    if (is_degraded(history_.best_width, pcie.max_width, pcie.slot_width) ||
        is_degraded(history_.best_generation, pcie.max_generation, pcie.slot_generation)) {
      note(Severity::fault, Cause::pcie_degraded, evidence);
    } else {
      note(Severity::warning, Cause::pcie_degraded, evidence + ", but its slot allows no more");
    }
  }

  /// Some machines leave links unconnected, and a card may lack the bridge that the others have. So a link
  /// that is down is a fault only where the card's like show that it should be up.
  void judge_links(const NodeRecord& node) {
    if (!status_.fabric || !device_.links_up) return;
    const int up = *device_.links_up;
    std::vector<std::string> down;
    for (const polygpu::FabricLink& link : status_.fabric->links) {
      if (link.is_up == false) down.push_back(std::to_string(link.number));
    }
    const auto better = std::ranges::count_if(node.devices, [&](const DeviceRecord& other) {
      return are_alike(device_, other) && other.links_up > up;
    });
    if (down.empty() || (up == 0 && better == 0)) return;
    constexpr int more_than_a_bridged_pair = 3;
    const bool is_certain = better >= (up > 0 ? 1 : more_than_a_bridged_pair);
    note(is_certain ? Severity::fault : Severity::warning, Cause::link_down,
         std::string(to_string(status_.fabric->interconnect)) + " has " + std::to_string(up) + " of " +
             std::to_string(status_.fabric->links.size()) + " links up; down: " + joined(down));
  }

  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  void note(Severity severity, Cause cause, const std::string& evidence) {
    findings_.push_back({severity, cause, {device_.index}, evidence});
  }

  void judge_count(Cause cause, std::optional<std::uint64_t> before, std::optional<std::uint64_t> after) {
    if (!before || !after || *after <= *before) return;
    note(*after - *before >= too_many_new_errors ? Severity::fault : Severity::warning, cause,
         "their count rose from " + format_count(before) + " to " + format_count(after) +
             " during this check");
  }

  const DeviceRecord& device_;
  const CardHistory& history_;
  const CardStatus& status_;
  Findings findings_;
};

}  // namespace

void CardHistory::add(const CardStatus& status, const polygpu::DeviceReading& reading, Load load) {
  if (!first) first = status;
  const std::vector<Throttle> earlier = last.throttling.value_or(std::vector<Throttle>());
  for (const Throttle reason : status.throttling.value_or(std::vector<Throttle>())) {
    if (std::ranges::count(earlier, reason) > 0) lasting_throttling.insert(reason);
  }
  last = status;
  raise_to(extremes.highest_celsius, reading.temperature_celsius);
  raise_to(extremes.highest_watts, reading.power_watts);
  if (load == Load::none) return;
  raise_to(best_generation, status.pcie.generation);
  raise_to(best_width, status.pcie.width);
  if (const auto hertz = status.clocks.core_hertz) {
    raise_to(extremes.highest_hertz, hertz);
    extremes.lowest_hertz = std::min(extremes.lowest_hertz.value_or(*hertz), *hertz);
  }
}

Findings judge_card(const DeviceRecord& device, const CardHistory& history, const NodeRecord& node) {
  if (!history.first) return {};
  CardJudge judge(device, history);
  judge.judge_memory();
  judge.judge_new_errors(*history.first);
  judge.judge_throttling();
  judge.judge_pcie();
  judge.judge_links(node);
  return judge.findings();
}
