#include <polygpu/units.hpp>

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "common/progress.hpp"
#include "gpu-info/collectives/timing.hpp"
#include "gpu-info/commands.hpp"
#include "gpu-info/job.hpp"
#include "gpu-info/terminal.hpp"

namespace {

const std::vector<std::pair<std::string, Collective>>& collective_names() {
  static const std::vector<std::pair<std::string, Collective>> names{
      {"all-reduce", Collective::all_reduce},         {"all-gather", Collective::all_gather},
      {"reduce-scatter", Collective::reduce_scatter}, {"all-to-all", Collective::all_to_all},
      {"broadcast", Collective::broadcast},           {"reduce", Collective::reduce}};
  return names;
}

struct CollectivesOptions {
  Collective collective = Collective::all_reduce;
  std::size_t least_bytes = 8;
  std::size_t most_bytes = 0;  ///< 0 for the default.
  std::size_t iterations = 20;
  pg::CommunicatorOptions communicator{.timeout = std::chrono::minutes(1)};
};

struct CollectivesReport {
  Collective collective;
  std::size_t ranks;
  std::string transport, transport_reason;
  std::vector<CollectiveTime> times{};
  std::vector<RankSpeed> rank_speeds{};  ///< Only under a launcher.
  std::vector<std::string> errors{};

  [[nodiscard]] const std::string& name() const {
    return collective_names().at(static_cast<std::size_t>(collective)).first;
  }
  [[nodiscard]] static double algorithm_speed(const CollectiveTime& time) {
    return static_cast<double>(time.bytes) / time.seconds;
  }
  [[nodiscard]] double bus_speed(const CollectiveTime& time) const {
    return algorithm_speed(time) * bus_factor(collective, ranks);
  }
};

/// The same on all ranks.
std::size_t default_most_bytes(const pg::DeviceGroup& group) {
  constexpr std::size_t free_memory_divisor = 16;
  std::size_t bytes = std::size_t{1} << (is_simulated() ? 20 : 28);
  for (const pg::Device device : group)
    bytes = std::min(bytes, std::bit_floor(device.free_memory() / free_memory_divisor));
  for (const std::string& others : job::all_gather(std::to_string(bytes)))
    bytes = std::min<std::size_t>(bytes, std::stoull(others));
  return bytes;
}

/// Each is four times the last, and the greatest is always among them.
std::vector<std::size_t> message_sizes(std::size_t least, std::size_t most) {
  constexpr std::size_t growth = 4;
  std::vector<std::size_t> sizes;
  for (std::size_t bytes = least; bytes < most && bytes < SIZE_MAX / growth; bytes *= growth)
    sizes.push_back(bytes);
  sizes.push_back(most);
  return sizes;
}

void measure_collectives(pg::Communicator& communicator, const CollectivesOptions& options,
                         CollectivesReport& report) {
  const std::size_t smallest = least_bytes_of(options.collective, communicator.size());
  if (options.most_bytes != 0 && options.most_bytes < smallest)
    throw UsageError("--max-size must be at least " + std::to_string(smallest) +
                     " bytes, for a float to each rank");
  const std::size_t most =
      options.most_bytes != 0
          ? options.most_bytes
          : std::max({default_most_bytes(communicator.group()), options.least_bytes, smallest});
  for (const pg::Device device : communicator.group()) {
    if (most > device.properties().memory_bytes / 2)
      throw UsageError("two buffers of " + pg::format_bytes(most) + " do not fit in the memory of device " +
                       std::to_string(device.index()));
  }
  const std::vector<std::size_t> sizes =
      message_sizes(std::max(options.least_bytes, smallest), most - most % smallest);
  Progress progress("measuring");
  try {
    for (const std::size_t bytes : sizes) {
      if (job::rank() == 0)
        progress.show(static_cast<double>(report.times.size()) / static_cast<double>(sizes.size()));
      report.times.push_back(time_collective(communicator, options.collective, bytes, options.iterations));
    }
    constexpr std::size_t most_bytes_of_an_exchange = std::size_t{64} << 20;
    if (job::size() > 1)
      report.rank_speeds = compare_ranks(communicator, std::min(most, most_bytes_of_an_exchange));
  } catch (const std::runtime_error& error) {
    report.errors.emplace_back(error.what());
  }
}

Json collectives_json(const CollectivesReport& report) {
  Json json = new_report();
  json.update({{"collective", report.name()},
               {"transport", report.transport},
               {"transport_reason", report.transport_reason},
               {"ranks", report.ranks},
               {"sizes", Json::array()},
               {"rank_speeds", Json::array()},
               {"errors", report.errors}});
  for (const CollectiveTime& time : report.times) {
    json["sizes"].push_back({{"bytes", time.bytes},
                             {"latency_seconds", time.seconds},
                             {"algorithm_bytes_per_second", CollectivesReport::algorithm_speed(time)},
                             {"bus_bytes_per_second", report.bus_speed(time)}});
  }
  for (const auto& [host, device, speed, share, is_odd] : report.rank_speeds) {
    json["rank_speeds"].push_back({{"rank", json["rank_speeds"].size()},
                                   {"host", host},
                                   {"device", device},
                                   {"bytes_per_second", speed > 0 ? Json(speed) : Json()},
                                   {"odd", is_odd}});
  }
  return json;
}

void print_collectives(const CollectivesReport& report) {
  std::printf("%s of float32 among %zu rank(s)\n", report.name().c_str(), report.ranks);
  print_wrapped("transport:", report.transport + " (" + report.transport_reason + ")");
  std::printf("\n%10s %14s %20s %16s\n", "size", "latency", "algorithm bandwidth", "bus bandwidth");
  for (const CollectiveTime& time : report.times) {
    std::printf("%10s %14s %20s %16s\n", pg::format_bytes(time.bytes).c_str(),
                format_number(time.seconds * 1e6, 1, " us").c_str(),
                format_number(CollectivesReport::algorithm_speed(time) / 1e9, 2, " GB/s").c_str(),
                format_number(report.bus_speed(time) / 1e9, 2, " GB/s").c_str());
  }
  if (report.rank_speeds.empty()) return;
  std::printf("\n");
  for (std::size_t rank = 0; rank < report.rank_speeds.size(); ++rank) {
    const auto& [host, device, speed, share, is_odd] = report.rank_speeds[rank];
    if (!is_odd) continue;
    print_wrapped(
        "The odd one out:",
        "rank " + std::to_string(rank) + ", device " + std::to_string(device) + " of " + host +
            ". With its best partner it reaches " + format_number(100 * share, 0, "%") +
            " of the median rank's speed. Run gpu-info check there, and look at its network card and cable.");
  }
  if (std::ranges::any_of(report.rank_speeds, &RankSpeed::is_odd)) return;
  std::puts(report.ranks > 2 ? "In exchanges between pairs, no rank is much slower than the others."
                             : "It takes three ranks to tell which one is slow.");
}

int run_collectives(const Program& program, const CollectivesOptions& options) {
  if (options.iterations == 0) throw UsageError("--iterations must be at least 1");
  if (program.was_given("--min-size") && options.most_bytes != 0 && options.least_bytes > options.most_bytes)
    throw UsageError("--min-size is greater than --max-size");
  // The ranks of a node share out the devices that POLYGPU_DEVICES leaves them.
  if (job::size() > 1 && program.was_given("--gpu-devices"))
    setenv("POLYGPU_DEVICES", program.device_list().c_str(), 1);
  std::optional<pg::Communicator> communicator = job::connect(options.communicator);
  if (!communicator) {
    require_devices(program, new_report());
    communicator.emplace(program.group(), options.communicator);
  }
  if (job::rank() == 0) mention_simulated_speeds();
  CollectivesReport report{options.collective, communicator->size(),
                           std::string(communicator->transport_name()), communicator->transport_reason()};
  measure_collectives(*communicator, options, report);

  if (job::rank() == 0 && program.wants_json()) print_json(collectives_json(report));
  if (job::rank() == 0 && !program.wants_json()) print_collectives(report);
  if (!report.errors.empty()) {
    std::fflush(stdout);
    const std::string where =
        job::size() > 1 ? "on " + job::host_name() + " (rank " + std::to_string(job::rank()) + "): " : "";
    std::fprintf(stderr, "gpu-info: %s%s\n", where.c_str(), report.errors.front().c_str());
    // Neither the other ranks nor the devices may be in a state to be waited for.
    _exit(1);
  }
  communicator.reset();
  job::finish();
  return std::ranges::any_of(report.rank_speeds, &RankSpeed::is_odd) ? 1 : 0;
}

}  // namespace

Action collectives_command(Program& program) {
  const auto options = std::make_shared<CollectivesOptions>();
  program.choice("--collective", options->collective, collective_names(), "The default is all-reduce");
  size_option(program, "--min-size", options->least_bytes, "Of the first message (default: 8)");
  size_option(program, "--max-size", options->most_bytes,
              "Of the last (default: 256MiB, or a sixteenth of the free memory)");
  program.option("--iterations", options->iterations, "How many calls are timed for each size (default: 20)");
  program.choice("--transport", options->communicator.transport,
                 {{"automatic", pg::Transport::automatic},
                  {"vendor", pg::Transport::vendor},
                  {"portable", pg::Transport::portable}},
                 "vendor is NCCL or RCCL");
  seconds_option(program, "--timeout", options->communicator.timeout, "For each size (default: 60)");
  return [&program, options] { return run_collectives(program, *options); };
}
