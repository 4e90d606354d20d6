#include <polygpu/monitor.hpp>
#include <polygpu/units.hpp>

#include <atomic>
#include <csignal>
#include <memory>
#include <thread>

#include "commands.hpp"
#include "terminal.hpp"

namespace {

using namespace std::chrono_literals;

struct WatchOptions {
  std::chrono::nanoseconds interval = 1s;
  std::size_t count = 0;
  bool as_csv = false;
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

/// In a terminal, each round takes the last one's place.
void print_readings_table(const Json& round, bool is_first) {
  if (is_first) std::printf("device %5s %21s %6s %8s  %s\n", "use", "memory", "temp", "power", "name");
  constexpr std::size_t name_columns = 27;  // what is left of the line
  // Moves the cursor up a line for each device, and erases from there on.
  if (!is_first && is_terminal()) std::printf("\033[%zuF\033[J", round["devices"].size());
  for (const Json& device : round["devices"]) {
    const auto figure = [&](const char* name, const char* unit) {
      return device[name].is_null() ? "n/a" : format_number(device[name].get<double>(), 0, unit);
    };
    const auto size = [&](const char* name) {
      return device[name].is_null() ? "n/a" : pg::format_bytes(device[name]);
    };
    std::printf("%6d %5s %9s / %9s %6s %8s  %s\n", device["index"].get<int>(),
                figure("utilization_percent", "%").c_str(), size("memory_used_bytes").c_str(),
                size("memory_total_bytes").c_str(), figure("temperature_celsius", " C").c_str(),
                figure("power_watts", " W").c_str(), printable(device["name"], name_columns).c_str());
  }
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
  if (options.as_csv && program.wants_json()) throw UsageError("give either --csv or --json");
  if (program.was_given("--count") && options.count == 0) throw UsageError("--count must be at least 1");
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { is_interrupted = true; });
  const std::vector<pg::Device> devices = require_devices(program, new_report());
  auto next = std::chrono::steady_clock::now();
  for (std::size_t done = 0; !is_interrupted;) {
    Json round = new_report();
    round["time"] =
        std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
    for (const pg::Device device : devices) round["devices"].push_back(read_device(device));
    if (program.wants_json()) {
      std::puts(json_line(round).c_str());
    } else if (options.as_csv) {
      print_readings_csv(round, done == 0);
    } else {
      print_readings_table(round, done == 0);
    }
    ++done;
    if (std::fflush(stdout) != 0 || done == options.count) break;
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
  return [&program, options] { return watch(program, *options); };
}
