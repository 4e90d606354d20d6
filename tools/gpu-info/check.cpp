#include <polygpu/health.hpp>

#include <unistd.h>

#include <algorithm>
#include <memory>

#include "commands.hpp"
#include "common/memory_limits.hpp"
#include "terminal.hpp"

namespace {

std::string subject_of(const pg::HealthCheck& check) {
  const std::string from = std::to_string(check.device.index());
  return check.to ? "link " + from + " -> " + std::to_string(check.to->index()) : "device " + from;
}

void print_checks(const std::vector<pg::HealthCheck>& checks) {
  constexpr std::size_t name_columns = 60;  // what is left of the line
  std::size_t sound_links = 0;
  for (const pg::HealthCheck& check : checks) {
    if (!check.problem.empty()) {
      std::printf("%s %s\n", coloured("FAILED", Colour::red).c_str(), subject_of(check).c_str());
      print_wrapped("      ", check.problem);
    } else if (check.to) {
      ++sound_links;
    } else {
      std::printf("%s %s: %s\n", coloured("ok    ", Colour::green).c_str(), subject_of(check).c_str(),
                  printable(check.device.properties().name, name_columns).c_str());
    }
  }
  if (sound_links != 0)
    std::printf("%s %zu link(s)\n", coloured("ok    ", Colour::green).c_str(), sound_links);
}

}  // namespace

Action check_command(Program& program) {
  const auto timeout = std::make_shared<std::chrono::nanoseconds>(std::chrono::seconds(30));
  seconds_option(program, "--timeout", *timeout, "For each device and each link (default: 30)");
  return [&program, timeout] {
    Json report = new_report();
    report.update({{"healthy", false}, {"devices", Json::array()}, {"links", Json::array()}});
    const auto checks = pg::check_health(require_devices(program, report), *timeout);
    const bool is_healthy =
        std::ranges::all_of(checks, [](const auto& check) { return check.problem.empty(); });
    report["healthy"] = is_healthy;
    for (const auto& [device, to, problem] : checks) {
      Json entry = to ? Json{{"from", device.index()}, {"to", to->index()}} : Json{{"index", device.index()}};
      entry["problem"] = problem.empty() ? Json() : Json(problem);
      report[to ? "links" : "devices"].push_back(entry);
    }
    if (program.wants_json()) {
      print_json(report);
    } else {
      print_checks(checks);
    }
    if (is_healthy) return 0;
    mention_memory_limits("gpu-info");
    // The driver's own exit handlers would wait for work that has hung.
    std::fflush(stdout);
    _exit(1);
  };
}
