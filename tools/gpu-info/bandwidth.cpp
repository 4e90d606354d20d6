#include <polygpu/bandwidth.hpp>
#include <polygpu/error.hpp>
#include <polygpu/memory_pool.hpp>

#include <algorithm>
#include <map>
#include <memory>

#include "commands.hpp"
#include "common/progress.hpp"
#include "terminal.hpp"

namespace {

using Speed = std::optional<pg::TransferSpeed>;
using SpeedMatrix = std::map<std::pair<std::size_t, std::size_t>, Speed>;

// The simulator's "GPU" is a CPU, which needs a while to verify a gigabyte.
constexpr std::size_t simulated_bytes = std::size_t{1} << 20;

/// By the devices' places. A transfer that failed is absent, with its reason among the errors.
struct BandwidthResults {
  std::vector<Speed> upload, download;
  SpeedMatrix one_way, both_ways;
  std::vector<std::string> errors;
};

BandwidthResults measure_all_transfers(const std::vector<pg::Device>& devices,
                                       const pg::BandwidthOptions& options) {
  const std::size_t count = devices.size();
  // An upload and a download for each device, a copy for each ordered pair, and an exchange for each pair.
  const std::size_t transfers = 2 * count + count * count + count * (count - 1) / 2;
  BandwidthResults results;
  Progress progress("measuring");
  std::size_t done = 0;
  const auto attempt = [&](auto measurement, auto... sides) -> Speed {
    progress.show(static_cast<double>(done) / static_cast<double>(transfers));
    ++done;
    try {
      return measurement(devices[sides]..., options);
    } catch (const pg::Error& error) {
      if (std::ranges::count(results.errors, error.what()) == 0) results.errors.emplace_back(error.what());
      return std::nullopt;
    }
  };
  for (std::size_t from = 0; from < count; ++from) {
    results.upload.push_back(attempt(pg::measure_upload, from));
    results.download.push_back(attempt(pg::measure_download, from));
    for (std::size_t to = 0; to < count; ++to) {
      results.one_way[{from, to}] = attempt(pg::measure_copy, from, to);
      if (to >= from) continue;
      const bool are_sound = results.one_way[{from, to}] && results.one_way[{to, from}];
      Speed exchange;
      if (are_sound) exchange = attempt(pg::measure_exchange, from, to);
      results.both_ways[{from, to}] = exchange;
      results.both_ways[{to, from}] = exchange;
    }
    // Each device would otherwise keep its own gigabyte of the host's.
    if (results.download.back()) devices[from].pinned_pool().trim();
  }
  return results;
}

std::optional<double> gigabytes_per_second(const Speed& speed) {
  return speed ? std::optional(speed->bytes_per_second / 1e9) : std::nullopt;
}

std::optional<double> latency_microseconds(const Speed& speed) {
  return speed ? std::optional(speed->latency.count() * 1e6) : std::nullopt;
}

void print_shaded(const char* title, const std::vector<pg::Device>& devices, const SpeedMatrix& matrix,
                  std::optional<double> (*figure)(const Speed&)) {
  double largest = 0;
  for (const auto& [places, speed] : matrix) {
    if (places.first != places.second) largest = std::max(largest, figure(speed).value_or(0));
  }
  std::printf("\n%s\n", title);
  print_matrix(devices, [&](std::size_t from, std::size_t to) {
    if (from == to) return right_aligned("-", cell_width);
    const auto value = figure(matrix.at({from, to}));
    const std::string cell = right_aligned(format_number(value, 1), cell_width);
    return value ? shaded(cell, *value / largest) : coloured(cell, Colour::red);
  });
}

void print_bandwidth_tables(const std::vector<pg::Device>& devices, const BandwidthResults& results) {
  std::printf("%6s %22s %22s %22s\n", "device", "from pinned memory", "to pinned memory",
              "within (read+write)");
  for (std::size_t place = 0; place < devices.size(); ++place) {
    std::printf("%6d", devices[place].index());
    for (const Speed& speed :
         {results.upload[place], results.download[place], results.one_way.at({place, place})})
      std::printf(" %12s %9s", format_number(gigabytes_per_second(speed), 1, " GB/s").c_str(),
                  format_number(latency_microseconds(speed), 1, " us").c_str());
    std::printf("\n");
  }
  if (devices.size() == 1) return;
  print_shaded("One way, GB/s", devices, results.one_way, gigabytes_per_second);
  print_shaded("Both ways at once, GB/s", devices, results.both_ways, gigabytes_per_second);
  print_shaded("Latency, us", devices, results.one_way, latency_microseconds);
}

Json speed_json(const Speed& speed) {
  if (!speed) return {};
  return {{"bytes_per_second", speed->bytes_per_second}, {"latency_seconds", speed->latency.count()}};
}

Json bandwidth_json(const std::vector<pg::Device>& devices, const BandwidthResults& results) {
  Json report = new_report();
  report["links"] = Json::array();
  report["devices"] = Json::array();
  for (const auto& [places, speed] : results.one_way) {
    const auto [from, to] = places;
    if (from == to) {
      report["devices"].push_back({{"index", devices[from].index()},
                                   {"host_to_device", speed_json(results.upload[from])},
                                   {"device_to_host", speed_json(results.download[from])},
                                   {"on_device", speed_json(speed)}});
    } else {
      Json link = to_json(pg::describe_link(devices[from], devices[to]));
      link["one_way"] = speed_json(speed);
      link["both_ways"] = speed_json(results.both_ways.at(places));
      report["links"].push_back(link);
    }
  }
  report["errors"] = results.errors;
  return report;
}

}  // namespace

Action bandwidth_command(Program& program) {
  const auto options =
      std::make_shared<pg::BandwidthOptions>(pg::BandwidthOptions{is_simulated() ? simulated_bytes : 0});
  size_option(program, "--size", options->bytes,
              "Of one transfer (default: 1GiB, or a sixteenth of the free memory)");
  seconds_option(program, "--timeout", options->timeout, "For one transfer (default: 10)");
  return [&program, options] {
    const std::vector<pg::Device> devices = require_devices(program, new_report());
    mention_simulated_speeds();
    const BandwidthResults results = measure_all_transfers(devices, *options);
    if (program.wants_json()) {
      print_json(bandwidth_json(devices, results));
    } else {
      print_bandwidth_tables(devices, results);
    }
    for (const std::string& error : results.errors) std::fprintf(stderr, "gpu-info: %s\n", error.c_str());
    return results.errors.empty() ? 0 : 1;
  };
}
