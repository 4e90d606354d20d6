// Reports what in a CUDA or HIP code base will not carry over, and what will carry over wrongly.
#include <cstdio>

#include "checks.hpp"
#include "code_base.hpp"
#include "common/json.hpp"
#include "common/program.hpp"
#include "includes.hpp"
#include "names.hpp"

namespace port {
namespace {

Json report_on(const CodeBase& base) {
  const Project project(base);
  const std::vector<Branches> branches = branches_of_files(base, project);
  Json report{
      {"version", 1}, {"files", base.files.size()}, {"findings", Json::array()}, {"skipped", Json::array()}};
  for (const auto& [target, name] : target_names)
    report["summary"][std::string(name)] = {{"errors", 0}, {"warnings", 0}};
  for (std::size_t number = 0; number < base.files.size(); ++number) {
    const CodeBase::File& file = base.files[number];
    for (const Finding& finding : check(file, branches[number], project)) {
      const std::string severity = finding.effect == Effect::does_not_build ? "error" : "warning";
      Json targets = Json::array();
      for (const auto& [target, name] : target_names) {
        if ((finding.targets & target) == none) continue;
        targets.push_back(name);
        Json& count = report["summary"][std::string(name)][severity + 's'];
        count = count.get<std::size_t>() + 1;
      }
      report["findings"].push_back({{"file", file.path},
                                    {"line", finding.line},
                                    {"severity", severity},
                                    {"kind", finding.kind},
                                    {"targets", targets},
                                    {"message", finding.message}});
    }
  }
  for (const auto& [path, reason] : base.skipped)
    report["skipped"].push_back({{"file", path}, {"reason", reason}});
  return report;
}

void print_report(const Json& report) {
  const auto text = [](const Json& value) { return value.get_ref<const std::string&>().c_str(); };
  for (const Json& finding : report["findings"]) {
    std::string targets;
    for (const Json& target : finding["targets"])
      targets += (targets.empty() ? "" : ", ") + target.get<std::string>();
    std::printf("%s:%zu: %s: %s [%s; on %s]\n", text(finding["file"]), finding["line"].get<std::size_t>(),
                text(finding["severity"]), text(finding["message"]), text(finding["kind"]), targets.c_str());
  }
  for (const Json& skipped : report["skipped"])
    std::printf("%s: note: skipped, since %s\n", text(skipped["file"]), text(skipped["reason"]));
  std::printf("\nFiles read: %zu\n%-7s %15s %13s\n", report["files"].get<std::size_t>(), "target",
              "will not build", "may go wrong");
  for (const auto& [name, counts] : report["summary"].items())
    std::printf("%-7s %15zu %13zu\n", name.c_str(), counts["errors"].get<std::size_t>(),
                counts["warnings"].get<std::size_t>());
}

}  // namespace
}  // namespace port

int main(int argc, char** argv) {
  std::string root;
  bool lists_names = false;
  Program program(
      "polygpu-port",
      "Reports what in a CUDA or HIP code base will not carry over, and what will carry over wrongly.");
  program.operand("DIR", root, "The code base: a folder, or one file");
  program.flag("--names", lists_names, "Print the names that carry over, as Markdown");
  return program.run(argc, argv, [&] {
    if (lists_names) {
      const bool has_failed = std::fputs(port::table_of_names().c_str(), stdout) < 0;
      return has_failed ? 1 : 0;
    }
    if (root.empty()) throw UsageError("name a folder with CUDA or HIP source");
    const port::CodeBase base = port::read_code_base(root);
    if (base.files.empty() && base.skipped.empty())
      throw std::runtime_error("there is no C++, CUDA or HIP source in " + root);
    const Json report = port::report_on(base);
    if (program.wants_json()) {
      print_json(report);
    } else {
      port::print_report(report);
    }
    return 0;
  });
}
