#include <polygpu/monitor.hpp>

#include <atomic>
#include <csignal>
#include <memory>
#include <thread>

#include "common/output_file.hpp"
#include "gpu-info/commands.hpp"
#include "gpu-info/status.hpp"
#include "gpu-info/terminal.hpp"
#include "gpu-info/watch/views.hpp"

namespace {

using namespace std::chrono_literals;

struct WatchOptions {
  std::chrono::nanoseconds interval = 1s;
  std::size_t count = 0;
  bool as_csv = false;
  bool for_prometheus = false;
  std::string output;
};

/// Set by the handler of SIGINT and SIGTERM.
std::atomic<bool> is_interrupted = false;

Json read_device(pg::Device device) {
  const pg::DeviceReading reading = pg::read_sensors(device);
  return {{"index", device.index()},
          {"name", device.properties().name},
          {"utilization_percent", or_null(reading.utilization_percent)},
          {"memory_used_bytes", or_null(reading.memory_used_bytes)},
          {"memory_total_bytes", or_null(reading.memory_total_bytes)},
          {"temperature_celsius", or_null(reading.temperature_celsius)},
          {"power_watts", or_null(reading.power_watts)}};
}

std::string csv_field(const Json& value) {
  if (value.is_null()) return "n/a";
  if (!value.is_string()) return value.dump();
  const std::string text = printable(value);
  // A spreadsheet would take these for the start of a formula.
  std::string field = text.find_first_of("=+-@") == 0 ? "\"'" : "\"";
  for (const char letter : text) {
    if (letter == '"') field += '"';  // CSV doubles a quote
    field += letter;
  }
  return field + '"';
}

void print_readings_csv(const Json& round, bool is_first) {
  if (is_first) {
    std::printf("time");
    for (const auto& field : round["devices"][0].items()) std::printf(",%s", field.key().c_str());
    std::printf("\n");
  }
  for (const Json& device : round["devices"]) {
    std::printf("%.3f", round["time"].get<double>());
    for (const Json& value : device) std::printf(",%s", csv_field(value).c_str());
    std::printf("\n");
  }
}

Json read_round(const std::vector<pg::Device>& devices, bool with_status) {
  Json round = new_report();
  round["time"] = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  for (const pg::Device device : devices) {
    Json fields = read_device(device);
    if (with_status) fields.update(to_json(pg::read_status(device)));
    round["devices"].push_back(fields);
  }
  return round;
}

/// How many rounds there are to be, or 0 for no end.
std::size_t count_rounds(const Program& program, const WatchOptions& options) {
  if (int{options.as_csv} + int{options.for_prometheus} + int{program.wants_json()} > 1)
    throw UsageError("give either --csv or --json or --prometheus");
  if (program.was_given("--count") && options.count == 0) throw UsageError("--count must be at least 1");
  const bool has_file = program.was_given("--output");
  if (has_file && !options.for_prometheus) throw UsageError("--output goes with --prometheus");
  if (has_file || !options.for_prometheus) return options.count;
  if (options.count > 1)
    throw UsageError("Prometheus's format holds one reading; with --output FILE, each replaces the last");
  return 1;
}

void sleep_unless_interrupted(std::chrono::steady_clock::time_point until) {
  constexpr auto time_between_looks = 50ms;
  while (!is_interrupted) {
    const auto now = std::chrono::steady_clock::now();
    if (now >= until) return;
    std::this_thread::sleep_until(std::min(until, now + time_between_looks));
  }
}

int watch(const Program& program, const WatchOptions& options) {
  const std::size_t rounds = count_rounds(program, options);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { is_interrupted = true; });
  const std::vector<pg::Device> devices = require_devices(program, new_report());
  Screen screen(devices);
  auto next = std::chrono::steady_clock::now();
  for (std::size_t done = 0; !is_interrupted;) {
    if (program.was_given("--output")) {
      write_output_file(options.output, read_prometheus_page(devices));
    } else if (options.for_prometheus) {
      std::fputs(read_prometheus_page(devices).c_str(), stdout);
    } else if (program.wants_json()) {
      std::puts(json_line(read_round(devices, /*with_status=*/true)).c_str());
    } else if (options.as_csv) {
      print_readings_csv(read_round(devices, /*with_status=*/false), done == 0);
    } else {
      screen.show_round();
    }
    ++done;
    if (std::fflush(stdout) != 0 || done == rounds) break;
    next = std::max(next + options.interval, std::chrono::steady_clock::now());
    sleep_unless_interrupted(next);
  }
  return 0;
}

}  // namespace

Action watch_command(Program& program) {
  const auto options = std::make_shared<WatchOptions>();
  seconds_option(program, "--interval", options->interval, "Between readings (default: 1)");
  program.option("--count", options->count, "Stop after N readings (default: at Ctrl-C)");
  program.flag("--csv", options->as_csv, "Print a line of CSV for each device and reading");
  program.flag("--prometheus", options->for_prometheus, "Print one reading in Prometheus's text format");
  program.option("--output", options->output, "With --prometheus, keep replacing this file instead");
  return [&program, options] { return watch(program, *options); };
}
