#include <polygpu/detail/whole_file.hpp>

#include <unistd.h>

#include <algorithm>
#include <memory>

#include "common/memory_limits.hpp"
#include "common/output_file.hpp"
#include "gpu-info/check/judge.hpp"
#include "gpu-info/check/long_test.hpp"
#include "gpu-info/check/report.hpp"
#include "gpu-info/commands.hpp"
#include "gpu-info/job.hpp"

namespace {

struct CheckArguments {
  CheckOptions options;
  std::size_t expected_devices = 0;
  std::string save_path, junit_path;
};

/// Refuses what it can before the check begins, since that may take hours.
CheckOptions options_from(const Program& program, const CheckArguments& arguments) {
  CheckOptions options = arguments.options;
  if (program.was_given("--seconds") && options.level != Level::stress)
    throw UsageError("--seconds goes with --level stress");
  if (program.was_given("--expect-devices")) {
    if (arguments.expected_devices == 0) throw UsageError("--expect-devices must be at least 1");
    options.expected_devices = arguments.expected_devices;
  }
  if (program.was_given("--against")) {
    options.good_node = load_node(options.good_node_path);
    if ((options.good_node->backend == "sim") != is_simulated())
      throw std::runtime_error(options.good_node_path + " is from the " + options.good_node->backend +
                               " backend, and a GPU cannot be compared with the simulator");
  }
  if (job::rank() != 0) return options;
  if (program.was_given("--save")) pg::detail::require_writable_file(arguments.save_path);
  if (program.was_given("--junit")) pg::detail::require_writable_file(arguments.junit_path);
  return options;
}

/// Of the ranks that see the same GPUs, only the first checks them. Each has a simulated machine to itself.
bool is_first_on_its_devices(const std::vector<pg::Device>& devices) {
  if (is_simulated()) return true;
  std::string own = job::host_name();
  for (const pg::Device device : devices)
    own += ' ' + device.properties().uuid + device.properties().pci_address;
  const std::vector<std::string> all = job::all_gather(own);
  return std::ranges::find(all, own) == all.begin() + static_cast<std::ptrdiff_t>(job::rank());
}

std::vector<NodeRecord> nodes_of(const std::vector<NodeReport>& reports) {
  std::vector<NodeRecord> nodes;
  for (const NodeReport& report : reports) nodes.push_back(report.node);
  return nodes;
}

std::vector<NodeReport> check_all_nodes(const std::vector<pg::Device>& devices, const CheckOptions& options) {
  if (job::size() == 1) return {check_node(devices, options)};
  const std::string own =
      is_first_on_its_devices(devices) ? json_line(to_json(check_node(devices, options))) : "";
  std::vector<NodeReport> reports;
  for (const std::string& text : job::all_gather(own)) {
    if (!text.empty()) reports.push_back(node_report_from_json(Json::parse(text)));
  }
  const std::vector<Findings> differences = judge_nodes(nodes_of(reports));
  for (std::size_t place = 0; place < reports.size(); ++place) {
    add_findings(reports[place].findings, differences[place]);
    drop_consequences(reports[place].findings);
  }
  return reports;
}

/// Returns false if the node is not fit to be a standard.
bool save_if_good(const std::string& path, const std::vector<NodeReport>& reports) {
  const auto is_measured = [](const DeviceRecord& device) {
    return !device.is_busy && !device.measured.empty();
  };
  const auto is_good = [&](const NodeReport& report) {
    return has_passed(report) && std::ranges::all_of(report.node.devices, is_measured);
  };
  if (!std::ranges::all_of(reports, is_good)) {
    if (job::rank() == 0)
      std::fprintf(stderr, "gpu-info: %s was not written: only a node that is idle and passes is saved\n",
                   path.c_str());
    return false;
  }
  if (job::rank() == 0) save_node(path, typical_node(nodes_of(reports)));
  return true;
}

int check(const Program& program, const CheckArguments& arguments) {
  const CheckOptions options = options_from(program, arguments);
  const std::vector<pg::Device> devices = program.chosen_devices();
  if (options.level != Level::quick) stop_cleanly_on_signals();
  const std::vector<NodeReport> reports = check_all_nodes(devices, options);
  bool has_succeeded = std::ranges::all_of(reports, has_passed);
  if (job::rank() == 0) {
    if (program.wants_json()) {
      print_json(reports_json(reports, options.level));
    } else {
      print_reports(reports);
    }
    std::fflush(stdout);
    if (devices.empty()) std::fprintf(stderr, "gpu-info: no GPU: %s\n", pg::discover().problem.c_str());
    if (program.was_given("--junit")) write_output_file(arguments.junit_path, reports_as_junit(reports));
  }
  if (program.was_given("--save") && !save_if_good(arguments.save_path, reports)) has_succeeded = false;
  job::finish();
  if (has_succeeded) return 0;
  mention_memory_limits("gpu-info");
  // The driver's own exit handlers would wait for work that has hung.
  _exit(1);
}

}  // namespace

Action check_command(Program& program) {
  const auto arguments = std::make_shared<CheckArguments>();
  CheckOptions& options = arguments->options;
  program.choice("--level", options.level,
                 {{"quick", Level::quick}, {"memory", Level::memory}, {"stress", Level::stress}},
                 "memory and stress each add a long test to quick (the default)");
  seconds_option(program, "--seconds", options.stress_duration,
                 "How long the stress test runs (default: 60)");
  program.option("--expect-devices", arguments->expected_devices,
                 "Fail unless the runtime shows so many devices");
  program.option("--save", arguments->save_path, "Record this node in that file, if it is idle and passes");
  program.option("--against", options.good_node_path, "Hold this node to one that --save has recorded");
  program.option("--junit", arguments->junit_path, "Also write the result to that file, as JUnit's XML");
  seconds_option(program, "--timeout", options.timeout, "For each step on a device or a link (default: 30)");
  return [&program, arguments] { return check(program, *arguments); };
}
