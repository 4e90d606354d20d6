#include "gpu-info/check/speed_probe.hpp"

#include <polygpu/copy.hpp>
#include <polygpu/event.hpp>
#include <polygpu/memory_pool.hpp>
#include <polygpu/units.hpp>

#include <algorithm>
#include <bit>
#include <future>

#include "gpu-info/commands.hpp"

namespace {

using namespace std::chrono_literals;

struct ProbeSizes {
  std::size_t memory_bytes, least_memory_bytes, transfer_bytes;
  int steps;
  std::chrono::milliseconds warm_up;
};

// The memory's is larger than a GPU's caches. All take long enough that the latency hardly shows.
constexpr ProbeSizes sizes_on_gpu{.memory_bytes = 256 << 20,
                                  .least_memory_bytes = 64 << 20,
                                  .transfer_bytes = 32 << 20,
                                  .steps = 16384,
                                  .warm_up = 100ms};
// These are so short that a CPU with other work often gets through one undisturbed, but take much longer than
// waking a stream's thread, which may happen between any two.
constexpr ProbeSizes simulated_sizes{.memory_bytes = 2 << 20,
                                     .least_memory_bytes = 1 << 20,
                                     .transfer_bytes = 2 << 20,
                                     .steps = 512,
                                     .warm_up = 0ms};
constexpr std::size_t timed_runs = 5;
constexpr pg::detail::TestPattern probe_pattern{.seed = 1};

const ProbeSizes& probe_sizes() { return is_simulated() ? simulated_sizes : sizes_on_gpu; }

std::size_t words_for_probe(pg::Device device) {
  device.memory_pool().trim();
  const std::size_t free_bytes = device.free_memory();
  const std::size_t bytes = std::min(probe_sizes().memory_bytes, std::bit_floor(free_bytes / 4));
  if (bytes < probe_sizes().least_memory_bytes)
    throw TestFailure(Cause::not_tested, "only " + pg::format_bytes(free_bytes) +
                                             " of its memory is free, too little to measure its speeds");
  return bytes / sizeof(std::uint32_t);
}

/// A simulated device gets one block, so that it does not matter how many of the CPU's cores are free.
std::size_t threads_for_probe(pg::Device device) {
  constexpr std::size_t threads_of_a_block = 256;
  constexpr std::size_t blocks_of_a_unit = 8;
  return threads_of_a_block *
         (is_simulated() ? 1
                         : blocks_of_a_unit * static_cast<std::size_t>(device.properties().compute_units));
}

/// The runs are queued back to back, after one that is not timed, so that the device does not wait for the
/// host.
double best_seconds(const pg::Stream& stream, const std::function<void()>& work) {
  std::vector<pg::Event> ends;
  while (ends.size() <= timed_runs) ends.emplace_back(stream.device(), pg::Timing::on);
  for (pg::Event& end : ends) {
    work();
    end.record(stream);
  }
  stream.synchronize();
  std::vector<double> seconds;
  for (std::size_t run = 1; run < ends.size(); ++run)
    seconds.push_back(pg::elapsed(ends[run - 1], ends[run]).count());
  constexpr double finest_tick = 1e-7;
  return std::max(std::ranges::min(seconds), finest_tick);
}

}  // namespace

Tally::Tally(const pg::Stream& stream) : on_device_(stream, 1), on_host_(stream, 1) {
  pg::fill(stream, on_device_, {});
}

pg::detail::Mismatches Tally::take() {
  const pg::Stream& stream = on_device_.stream();
  pg::copy(stream, on_device_, on_host_);
  pg::fill(stream, on_device_, {});
  stream.synchronize();
  return on_host_[0];
}

CardSample sample_card(pg::Device device) { return {pg::read_status(device), pg::read_sensors(device)}; }

SpeedProbe::SpeedProbe(pg::Device device)
    : stream_(device),
      source_(stream_, words_for_probe(device)),
      target_(stream_, source_.size()),
      on_host_(stream_, std::min(source_.size(), probe_sizes().transfer_bytes / sizeof(std::uint32_t))),
      counts_(stream_, threads_for_probe(device)),
      counts_on_host_(stream_, counts_.size()),
      tally_(stream_) {
  pg::detail::write_pattern(stream_, source_.data(), source_.size(), probe_pattern);
  stream_.synchronize();
}

std::vector<CardSample> SpeedProbe::warm_up() {
  const auto compute = [&] {
    pg::detail::count_by_multiply_adds(stream_, counts_.data(), counts_.size(), probe_sizes().steps);
  };
  const auto download = [&] { pg::copy(stream_, source_.subspan(0, on_host_.size()), on_host_); };
  const auto sample_during = [&](const std::function<void()>& work) {
    // A simulated card needs no load to show its state.
    if (is_simulated()) return sample_card(stream_.device());
    auto sample = std::async(std::launch::async, [device = stream_.device()] {
      std::this_thread::sleep_for(probe_sizes().warm_up);
      return sample_card(device);
    });
    while (sample.wait_for(0s) != std::future_status::ready) best_seconds(stream_, work);
    return sample.get();
  };
  const auto compute_and_download = [&] {
    compute();
    download();
  };
  return {sample_during(compute), sample_during(compute_and_download)};
}

double SpeedProbe::measure_arithmetic() {
  using pg::detail::counting_chains;
  const int steps = probe_sizes().steps;
  pg::fill(stream_, counts_, 0);
  const double seconds = best_seconds(
      stream_, [&] { pg::detail::count_by_multiply_adds(stream_, counts_.data(), counts_.size(), steps); });
  pg::copy(stream_, counts_, counts_on_host_);
  stream_.synchronize();
  const int total = counting_chains * steps + counting_chains * (counting_chains - 1) / 2;
  const auto right = static_cast<std::size_t>(
      std::count(counts_on_host_.begin(), counts_on_host_.end(), static_cast<float>(total)));
  if (right != counts_.size())
    throw TestFailure(Cause::wrong_arithmetic, std::to_string(counts_.size() - right) + " of " +
                                                   std::to_string(counts_.size()) + " sums were wrong");
  constexpr double operations_per_step = 2.0 * counting_chains;
  return operations_per_step * steps * static_cast<double>(counts_.size()) / seconds;
}

double SpeedProbe::measure_copy(const pg::Stream& stream, std::size_t words,
                                const std::function<void()>& copy, Cause if_wrong) {
  pg::fill(stream_, target_.subspan(0, words), 0);
  stream_.synchronize();
  const double seconds = best_seconds(stream, copy);
  pg::detail::check_pattern(stream_, target_.data(), words, probe_pattern, tally_.on_device());
  if (const auto wrong = tally_.take().words; wrong != 0)
    throw TestFailure(if_wrong, "a copy delivered corrupt data, in " + std::to_string(wrong) + " of " +
                                    std::to_string(words) + " words");
  return static_cast<double>(words * sizeof(std::uint32_t)) / seconds;
}

Rates SpeedProbe::measure() {
  const std::size_t words = on_host_.size();
  Rates rates{{Rate::arithmetic, measure_arithmetic()}};
  const auto copy_within = [&] { pg::copy(stream_, source_, target_); };
  const auto download = [&] { pg::copy(stream_, source_.subspan(0, words), on_host_); };
  const auto upload = [&] { pg::copy(stream_, on_host_, target_.subspan(0, words)); };
  // Each byte is read and written, and both count.
  rates[Rate::memory] = 2 * measure_copy(stream_, source_.size(), copy_within, Cause::bad_memory);
  // The upload takes back what the download has brought, and so verifies that too.
  rates[Rate::download] = static_cast<double>(on_host_.size_bytes()) / best_seconds(stream_, download);
  rates[Rate::upload] = measure_copy(stream_, words, upload, Cause::pcie_errors);
  return rates;
}

double SpeedProbe::measure_link_to(SpeedProbe& other) {
  // NVLink needs longer copies than PCIe does to reach its speed.
  const std::size_t words = std::min({source_.size(), other.target_.size(), 2 * on_host_.size()});
  const auto copy = [&] { pg::copy(stream_, source_.subspan(0, words), other.target_.subspan(0, words)); };
  return other.measure_copy(stream_, words, copy, Cause::broken_link);
}
