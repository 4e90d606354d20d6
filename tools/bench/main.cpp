// Measures polygpu against hand-written vendor code.
#include <polygpu/native.hpp>
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "chart.hpp"
#include "common/program.hpp"
#include "other_process.hpp"
#include "row.hpp"

namespace bench {
namespace {

constexpr std::size_t partitions = 8;

std::vector<Row> all_rows() {
  std::vector<Row> rows;
  for (const auto& family :
       {kernel_rows(), allocation_rows(), copy_rows(), gemm_rows(), matmul_rows(), pattern_rows(),
        collective_rows(), algorithm_rows(), stencil_rows(), solver_rows(), simulator_rows()})
    rows.insert(rows.end(), family.begin(), family.end());
  return rows;
}

std::vector<Row> rows_named(const std::string& list) {
  const std::vector<Row> all = all_rows();
  std::vector<Row> chosen;
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ',');) {
    const auto row = std::ranges::find(all, name, &Row::name);
    if (row == all.end()) throw UsageError("there is no row '" + name + "'; --list names them");
    chosen.push_back(*row);
  }
  if (chosen.empty()) throw UsageError("the list is empty");
  return chosen;
}

bool is_set(const char* variable, std::string_view value) {
  const char* actual = std::getenv(variable);
  return actual != nullptr && actual == value;
}

Json run_on_partitions(const Row& row, const Setting& setting) {
  if (is_set("POLYGPU_PARTITIONS", std::to_string(partitions)) && setting.group.size() < row.devices) {
    throw Skipped("it needs " + std::to_string(row.devices) + " devices");
  }
  std::vector<std::string> variables{"POLYGPU_PARTITIONS=" + std::to_string(partitions)};
  if (row.needs_peer_access_off) variables.emplace_back("POLYGPU_PEER=off");
  const std::size_t first = static_cast<std::size_t>(native_ordinal(setting.group.primary())) * partitions;
  const std::string devices = std::to_string(first) + "-" + std::to_string(first + partitions - 1);
  const Json run = run_in_other_process(
      variables, {"--rows", row.name, "--shrink", std::to_string(setting.shrink), "--gpu-devices", devices});
  if (run.at("results").empty()) throw Skipped(run.at("skipped").at(0).at("reason").get<std::string>());
  return run.at("results").at(0);
}

Json run_row(const Row& row, const Setting& setting) {
  if (!row.simulated_machine.empty() && !is_set("POLYGPU_SIM", row.simulated_machine)) {
    return run_in_other_process({"POLYGPU_SIM=" + row.simulated_machine},
                                {"--rows", row.name, "--shrink", std::to_string(setting.shrink)})
        .at("results")
        .at(0);
  }
  if (setting.group.size() < row.devices || (row.needs_peer_access_off && !is_set("POLYGPU_PEER", "off")))
    return run_on_partitions(row, setting);
  const pg::DeviceGuard guard(setting.group.primary());
  const Measurement measured = row.run(setting);
  return {{"name", row.name},
          {"ours_seconds", measured.ours.median_seconds},
          {"baseline_seconds", measured.baseline.median_seconds},
          {"speedup", measured.speedup()},
          {"target", row.target},
          {"ours_spread", measured.ours.spread},
          {"baseline_spread", measured.baseline.spread},
          {"figures", std::map(measured.figures.begin(), measured.figures.end())}};
}

void print_result(const Json& result) {
  std::printf("%-20s", result.at("name").get<std::string>().c_str());
  for (const std::string side : {"ours", "baseline"}) {
    const double seconds = result.at(side + "_seconds");
    std::printf(" %9.4g %s %5.1f%%", seconds * (seconds < 1e-3 ? 1e6 : 1e3), seconds < 1e-3 ? "us" : "ms",
                100 * result.at(side + "_spread").get<double>());
  }
  const double speedup = result.at("speedup");
  const double target = result.at("target");
  std::printf(" %8.3f %6g%s\n", speedup, target, speedup < target ? " short" : "");
  for (const auto& [name, figure] : result.at("figures").items())
    std::printf("  %s: %.4g\n", name.c_str(), figure.get<double>());
  std::fflush(stdout);
}

int run_rows(const std::vector<Row>& rows, const Setting& setting, bool as_json) {
  const std::string& device = setting.group.primary().properties().name;
  Json run{{"version", 1},
           {"device", device},
           {"backend", pg::backend_name()},
           {"shrink", setting.shrink},
           {"results", Json::array()},
           {"skipped", Json::array()}};
  if (pg::backend_name() == "sim")
    std::fputs("The devices are simulated: these are a CPU's times, and say nothing about a GPU.\n", stderr);
  if (!as_json)
    std::printf("%s\n\n%-20s %12s %6s %12s %6s %8s %6s\n", device.c_str(), "row", "ours", "spread",
                "baseline", "spread", "speedup", "target");
  int status = 0;
  for (const Row& row : rows) {
    try {
      run["results"].push_back(run_row(row, setting));
      if (!as_json) print_result(run["results"].back());
    } catch (const Skipped& skipped) {
      run["skipped"].push_back({{"name", row.name}, {"reason", skipped.what()}});
      if (!as_json) std::printf("%-20s skipped: %s\n", row.name.c_str(), skipped.what());
    } catch (const std::runtime_error& error) {
      std::fprintf(stderr, "polygpu-bench: %s: %s\n", row.name.c_str(), error.what());
      status = 1;
    }
  }
  if (as_json) print_json(run);
  return status;
}

void chart_file(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  try {
    print_chart(Json::parse(file));
  } catch (const Json::exception& error) {
    throw std::runtime_error(path + " is not the output of polygpu-bench --json: " + error.what());
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  std::vector<bench::Row> rows = bench::all_rows();
  std::size_t shrink = polygpu::backend_name() == "sim" ? 64 : 1;
  std::string chart;
  bool list = false;
  Program program(
      "polygpu-bench",
      "Measures polygpu against hand-written vendor code. A speedup is the baseline's time over ours.");
  program.option(
      "--rows", "LIST", [&](const std::string& names) { rows = bench::rows_named(names); },
      "Run these rows alone, such as launch,triad");
  program.flag("--list", list, "Name the rows");
  program.option("--shrink", shrink,
                 "Divide lengths by N, for a quick trial or a small GPU (default: 1; on the simulator, 64)");
  program.option("--chart", chart, "Print an SVG chart of a file that --json wrote");
  return program.run(argc, argv, [&] {
    if (shrink < 1 || shrink > 1024) throw UsageError("--shrink must be from 1 to 1024");
    if (list) {
      for (const bench::Row& row : rows) std::puts(row.name.c_str());
    } else if (program.was_given("--chart")) {
      bench::chart_file(chart);
    } else {
      return bench::run_rows(rows, {program.group(), shrink}, program.wants_json());
    }
    return 0;
  });
}
