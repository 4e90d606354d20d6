#include "gpu-info/check/report.hpp"

#include <algorithm>

#include "gpu-info/commands.hpp"
#include "gpu-info/terminal.hpp"

namespace {

constexpr const char* beneath_verdict = "      ";

std::string verdict_ok() { return coloured("ok    ", Colour::green); }

void print_finding(const Finding& finding) {
  const std::string verdict =
      is_fault(finding) ? coloured("FAILED", Colour::red)
                        : coloured(finding.cause == Cause::busy ? "busy  " : "note  ", Colour::yellow);
  std::printf("%s %s: %s\n", verdict.c_str(), name_of(finding.subject).c_str(), title_of(finding.cause));
  print_wrapped(beneath_verdict, finding.evidence);
  print_wrapped(std::string(beneath_verdict) + " remedy:", remedy_for(finding.cause));
}

/// A simulated device's speeds are left out, since they say nothing about a GPU.
void print_figures(const DeviceRecord& device) {
  std::vector<std::string> parts;
  const auto add_rate = [&](Rate rate, const char* label, double unit, int decimals, const char* unit_name) {
    if (!is_simulated() && device.measured.contains(rate))
      parts.push_back(label + format_number(device.measured.at(rate) / unit, decimals, unit_name));
  };
  add_rate(Rate::arithmetic, "float32 ", 1e12, 1, " TFLOP/s");
  add_rate(Rate::memory, "memory ", 1e9, 0, " GB/s");
  add_rate(Rate::upload, "up ", 1e9, 1, " GB/s");
  add_rate(Rate::download, "down ", 1e9, 1, " GB/s");
  if (!parts.empty()) print_wrapped(beneath_verdict, joined(parts));
  if (device.tested_memory_bytes)
    print_wrapped(beneath_verdict,
                  format_size(device.tested_memory_bytes) + " of its memory held every pattern");
  if (!device.verified_products) return;
  parts = {format_count(device.verified_products) + " products were right"};
  add_rate(Rate::products, "at ", 1e12, 1, " TFLOP/s");
  const auto [celsius, watts, lowest_hertz, highest_hertz] = device.extremes;
  if (celsius) parts.push_back("up to " + format_number(celsius, 0, " C"));
  if (watts) parts.push_back("up to " + format_number(watts, 0, " W"));
  if (lowest_hertz) parts.push_back("at least " + format_megahertz(lowest_hertz));
  print_wrapped(beneath_verdict, joined(parts));
}

void print_node(const NodeReport& report) {
  constexpr std::size_t name_columns = 60;  // what is left of the line
  for (const Finding& finding : report.findings) {
    if (!finding.subject.device) print_finding(finding);
  }
  for (const DeviceRecord& device : report.node.devices) {
    const Findings own = findings_about(report, {device.index});
    if (std::ranges::none_of(own, is_fault)) {
      std::printf("%s device %d: %s\n", verdict_ok().c_str(), device.index,
                  printable(device.name, name_columns).c_str());
      print_figures(device);
    }
    std::ranges::for_each(own, print_finding);
  }
  std::size_t sound_links = 0;
  for (const LinkRecord& link : report.node.links) {
    const Findings own = findings_about(report, {link.from, link.to});
    std::ranges::for_each(own, print_finding);
    if (std::ranges::none_of(own, is_fault)) ++sound_links;
  }
  if (sound_links != 0) std::printf("%s %zu link(s)\n", verdict_ok().c_str(), sound_links);
  if (report.is_interrupted) std::puts("The check was interrupted, so it has not passed.");
}

/// The released field: what is wrong in one text, or null.
Json problem_json(const NodeReport& report, const Subject& subject) {
  std::vector<std::string> problems;
  for (const Finding& finding : findings_about(report, subject)) {
    if (is_fault(finding)) problems.push_back(describe(finding));
  }
  return text_or_null(joined(problems, " "));
}

}  // namespace

bool has_passed(const NodeReport& report) {
  return !report.is_interrupted && std::ranges::none_of(report.findings, is_fault);
}

Findings findings_about(const NodeReport& report, const Subject& subject) {
  Findings own;
  std::ranges::copy_if(report.findings, std::back_inserter(own),
                       [&](const Finding& finding) { return finding.subject == subject; });
  return own;
}

std::string name_of_node(const NodeReport& report) {
  return report.node.host + " (rank " + std::to_string(report.rank) + ")";
}

Json to_json(const NodeReport& report) {
  Json json{{"healthy", has_passed(report)}, {"interrupted", report.is_interrupted}, {"rank", report.rank}};
  json.update(to_json(report.node));
  for (Json& device : json["devices"]) device["problem"] = problem_json(report, {device["index"].get<int>()});
  for (Json& link : json["links"])
    link["problem"] = problem_json(report, {link["from"].get<int>(), link["to"].get<int>()});
  json["findings"] = Json::array();
  for (const Finding& finding : report.findings) {
    json["findings"].push_back(to_json(finding));
    json["findings"].back().update({{"host", report.node.host}, {"rank", report.rank}});
    if (finding.cause == Cause::no_device) json["error"] = finding.evidence;
  }
  return json;
}

NodeReport node_report_from_json(const Json& json) {
  NodeReport report{json.at("rank"), node_from_json(json), {}, json.at("interrupted")};
  for (const Json& finding : json.at("findings")) report.findings.push_back(finding_from_json(finding));
  return report;
}

void print_reports(const std::vector<NodeReport>& reports) {
  if (reports.size() == 1) return print_node(reports.front());
  std::vector<std::string> failed;
  for (const NodeReport& report : reports) {
    constexpr std::size_t name_columns = 55;  // what is left of the line
    const std::string name = printable(name_of_node(report), name_columns);
    if (!has_passed(report)) failed.push_back(name);
    if (has_passed(report) && report.findings.empty()) {
      std::printf("%s %s: %zu device(s)\n", verdict_ok().c_str(), name.c_str(), report.node.devices.size());
      continue;
    }
    std::printf("\nOn %s:\n", name.c_str());
    print_node(report);
    std::printf("\n");
  }
  const std::string of_all = " of " + std::to_string(reports.size()) + " nodes";
  if (failed.empty()) {
    std::printf("All%s have passed.\n", of_all.c_str());
  } else {
    print_wrapped(failed.size() == 1 ? "The odd one out" + of_all + ":"
                                     : "Failed, " + std::to_string(failed.size()) + of_all + ":",
                  joined(failed));
  }
}

Json reports_json(const std::vector<NodeReport>& reports, Level level) {
  constexpr std::array level_names{"quick", "memory", "stress"};
  Json json = new_report();
  json["level"] = level_names.at(static_cast<std::size_t>(level));
  json.update(to_json(reports.front()));
  if (reports.size() == 1) return json;
  json["healthy"] = std::ranges::all_of(reports, has_passed);
  json["interrupted"] = std::ranges::any_of(reports, &NodeReport::is_interrupted);
  json["findings"] = Json::array();
  for (const NodeReport& report : reports) {
    const Json node = to_json(report);
    for (const Json& finding : node["findings"]) json["findings"].push_back(finding);
    json["nodes"].push_back(node);
  }
  return json;
}
