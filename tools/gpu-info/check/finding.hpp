// What `check` has to say of a machine.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/json.hpp"

enum class Cause : std::uint8_t {
  no_device,
  device_count,
  off_bus,
  no_driver,
  unseen,
  unusable,
  busy,
  not_tested,
  differs,
  throttled,
  slow_arithmetic,
  slow_under_load,
  wrong_arithmetic,
  slow_memory,
  bad_memory,
  ecc_uncorrected,
  ecc_corrected,
  repair_pending,
  repair_failed,
  pcie_degraded,
  pcie_errors,
  slow_host_link,
  broken_link,
  slow_link,
  link_down,
  link_errors,
};

/// Only a fault fails the check.
enum class Severity : std::uint8_t { fault, warning };

/// With no member set, it is the whole machine.
struct Subject {
  std::optional<int> device{};
  std::optional<int> to{};    ///< If set, it is the link from `device` to that one.
  std::string pci_address{};  ///< For a card that the runtime does not show.

  friend bool operator==(const Subject&, const Subject&) = default;
};

struct Finding {
  Severity severity;
  Cause cause;
  Subject subject;
  std::string evidence;
};

using Findings = std::vector<Finding>;

/// Thrown by a test that knows what has gone wrong. Its message is the evidence.
struct TestFailure : std::runtime_error {
  TestFailure(Cause its_cause, const std::string& evidence)
      : std::runtime_error(evidence), cause(its_cause) {}
  Cause cause;
};

/// For the exception that is being handled, which ended a test of `subject`.
Finding finding_for_exception(const Subject& subject);

bool is_fault(const Finding& finding);
bool is_about_speed(const Finding& finding);
/// Of those that have the same cause and subject, the first of the gravest is kept.
void add_findings(Findings& known, const Findings& further);

/// The name that scripts see.
const char* name_of(Cause cause);
const char* title_of(Cause cause);
const char* remedy_for(Cause cause);
/// "device 2", "link 0 -> 1"
std::string name_of(const Subject& subject);
/// The title, the evidence and the remedy in one paragraph.
std::string describe(const Finding& finding);

Json to_json(const Finding& finding);
Finding finding_from_json(const Json& json);
