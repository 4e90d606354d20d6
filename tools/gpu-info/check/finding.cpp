#include "gpu-info/check/finding.hpp"

#include <polygpu/error.hpp>

#include <algorithm>
#include <array>

namespace {

struct CauseText {
  Cause cause;
  const char* name;
  const char* title;
  const char* remedy;
};

constexpr auto cause_texts = std::to_array<CauseText>({
    {Cause::no_device, "no_device", "no GPU",
     "Load the driver, and see that no variable or container hides the cards."},
    {Cause::device_count, "device_count", "wrong number of devices",
     "Compare lspci with gpu-info, and read dmesg. A card that lspci lacks too needs a power cycle, or to be "
     "reseated."},
    {Cause::off_bus, "off_bus", "missing, it has fallen off the bus",
     "Read dmesg, and power the machine off and on. If it happens again, check the card's seat, power cables "
     "and cooling."},
    {Cause::no_driver, "no_driver", "missing, no driver has taken it",
     "Read in dmesg why the driver refused it, and see that this release of the driver supports the card."},
    {Cause::unseen, "unseen", "missing, the runtime does not show it",
     "Read in dmesg why the driver could not start it, and then reset the card or restart the machine."},
    {Cause::unusable, "unusable", "it does not work",
     "Unless the above says otherwise, read dmesg, and reset the card."},
    {Cause::busy, "busy", "busy with someone's job",
     "Wait for that job or end it, and check again. See gpu-info processes."},
    {Cause::not_tested, "not_tested", "not fully tested", "Free its memory, and check again."},
    {Cause::differs, "differs", "not like the others",
     "Make it the same. If the difference is intended, compare it with its own kind."},
    {Cause::throttled, "throttled", "throttled",
     "If it is hot, check its fans and airflow. For a power brake or a hardware slowdown, check the power "
     "supplies and cables. For a limit or a setting, reset that with nvidia-smi or amd-smi."},
    {Cause::slow_arithmetic, "slow_arithmetic", "slow arithmetic",
     "Look for a lowered clock or power limit, and for poor cooling. If there is none, reset the card, and "
     "then replace it."},
    {Cause::slow_under_load, "slow_under_load", "slow under lasting load",
     "Check its cooling and its power limit."},
    {Cause::wrong_arithmetic, "wrong_arithmetic", "wrong arithmetic",
     "Take it out of use, and distrust what it has computed. Undo any overclocking; if the errors stay, "
     "replace the card."},
    {Cause::slow_memory, "slow_memory", "slow memory",
     "Look for a lowered memory clock, and for ECC errors. If there is none, reset the card, and then "
     "replace it."},
    {Cause::bad_memory, "bad_memory", "bad memory",
     "Take it out of use. Turn ECC on if the card has it, and reset the card; if the errors stay, replace "
     "it."},
    {Cause::ecc_uncorrected, "ecc_uncorrected", "uncorrected ECC errors",
     "Distrust the jobs that ran on it, and reset the card, which takes the bad memory out of use. If it "
     "happens again, replace it."},
    {Cause::ecc_corrected, "ecc_corrected", "corrected ECC errors keep coming",
     "Reset the card, which takes the bad memory out of use. If they go on, replace it."},
    {Cause::repair_pending, "repair_pending", "a repair of its memory is pending",
     "Reset the card, or restart the machine."},
    {Cause::repair_failed, "repair_failed", "a repair of its memory has failed", "Replace the card."},
    {Cause::pcie_degraded, "pcie_degraded", "its PCIe link is narrow or slow",
     "Reseat the card and its riser, check the slot's settings in the firmware, or move the card to a better "
     "slot."},
    {Cause::pcie_errors, "pcie_errors", "errors on its PCIe link",
     "Reseat the card and its riser, or try another slot."},
    {Cause::slow_host_link, "slow_host_link", "slow PCIe transfers to or from the host",
     "Look with lspci -vv for a narrow link between the card and the CPU, and for other traffic on the same "
     "switch."},
    {Cause::broken_link, "broken_link", "it does not work",
     "If nothing above helps, read dmesg, and reseat both cards."},
    {Cause::slow_link, "slow_link", "slow link",
     "Look for NVLinks or xGMI links that are down or have errors. On PCIe, turn ACS off on the bridges."},
    {Cause::link_down, "link_down", "a link to other GPUs is down",
     "Reset the cards, and see that the fabric's manager runs, if there is one. Then reseat the bridge or "
     "the card."},
    {Cause::link_errors, "link_errors", "errors on its links to other GPUs",
     "Reset the cards. If the errors go on, reseat the bridge or the card."},
});

const CauseText& text_of(Cause cause) { return *std::ranges::find(cause_texts, cause, &CauseText::cause); }

}  // namespace

Finding finding_for_exception(const Subject& subject) {
  try {
    throw;
  } catch (const TestFailure& failure) {
    return {failure.cause == Cause::not_tested ? Severity::warning : Severity::fault, failure.cause, subject,
            failure.what()};
  } catch (const polygpu::OutOfMemory& error) {
    return {Severity::warning, Cause::not_tested, subject, error.what()};
  } catch (const std::exception& error) {
    return {Severity::fault, subject.to ? Cause::broken_link : Cause::unusable, subject, error.what()};
  }
}

bool is_fault(const Finding& finding) { return finding.severity == Severity::fault; }

bool is_about_speed(const Finding& finding) {
  return std::string_view(name_of(finding.cause)).starts_with("slow_");
}

void add_findings(Findings& known, const Findings& further) {
  for (const Finding& finding : further) {
    const auto says_the_same = [&](const Finding& earlier) {
      return earlier.cause == finding.cause && earlier.subject == finding.subject &&
             (is_fault(earlier) || !is_fault(finding));
    };
    if (std::ranges::any_of(known, says_the_same)) continue;
    // A fault takes the place of a warning.
    std::erase_if(known, [&](const Finding& earlier) {
      return earlier.cause == finding.cause && earlier.subject == finding.subject;
    });
    known.push_back(finding);
  }
}

const char* name_of(Cause cause) { return text_of(cause).name; }
const char* title_of(Cause cause) { return text_of(cause).title; }
const char* remedy_for(Cause cause) { return text_of(cause).remedy; }

std::string name_of(const Subject& subject) {
  if (!subject.device) return subject.pci_address.empty() ? "machine" : "device at " + subject.pci_address;
  const std::string from = std::to_string(*subject.device);
  return subject.to ? "link " + from + " -> " + std::to_string(*subject.to) : "device " + from;
}

std::string describe(const Finding& finding) {
  return std::string(title_of(finding.cause)) + ": " + finding.evidence + ". " + remedy_for(finding.cause);
}

Json to_json(const Finding& finding) {
  return {{"severity", is_fault(finding) ? "fault" : "warning"},
          {"cause", name_of(finding.cause)},
          {"device", or_null(finding.subject.device)},
          {"to", or_null(finding.subject.to)},
          {"pci_address", text_or_null(finding.subject.pci_address)},
          {"summary", title_of(finding.cause)},
          {"evidence", finding.evidence},
          {"remedy", remedy_for(finding.cause)}};
}

Finding finding_from_json(const Json& json) {
  const auto* text = std::ranges::find(cause_texts, json.at("cause").get<std::string>(), &CauseText::name);
  if (text == cause_texts.end()) throw std::runtime_error("the nodes have different releases of gpu-info");
  return {json.at("severity") == "fault" ? Severity::fault : Severity::warning,
          text->cause,
          {optional_field<int>(json, "device"), optional_field<int>(json, "to"),
           optional_field<std::string>(json, "pci_address").value_or("")},
          json.at("evidence")};
}
