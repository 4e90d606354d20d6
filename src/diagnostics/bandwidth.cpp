#include <polygpu/bandwidth.hpp>
#include <polygpu/event.hpp>
#include <polygpu/memory_pool.hpp>

#include <algorithm>
#include <bit>
#include <deque>

#include "diagnostics/trial.hpp"

namespace polygpu {
namespace {

using detail::Trial;
using Seconds = std::chrono::duration<double>;

/// A side without a device is pinned host memory.
struct TransferEnds {
  std::optional<Device> from, to;
};

// By default a transfer is so large that its latency does not show, but takes only a small part of the
// memory.
constexpr std::size_t default_transfer_bytes = std::size_t{1} << 30;
constexpr std::size_t free_memory_divisor = 16;
// Trials move whole 32-bit words. Latency is measured with one.
constexpr std::size_t trial_word_bytes = sizeof(std::uint32_t);
// Both are odd, so that the median is one of the runs. Latency scatters more, and is cheap to
// measure_transfers.
constexpr std::size_t bandwidth_runs = 5;
constexpr std::size_t latency_runs = 11;

/// Runs the trials' copies at the same time, and times them by the first device's clock.
Seconds time_transfers(const std::deque<Trial>& trials) {
  const Stream& lead = trials[0].stream();
  Event start(lead.device(), Timing::on);
  Event stop(lead.device(), Timing::on);
  start.record({lead, {}});
  for (const Trial& trial : trials) {
    if (trial.stream() != lead) trial.stream().wait(start, {});
    trial.start();
  }
  for (const Trial& trial : trials) lead.wait(trial.stream(), {});
  stop.record({lead, {}});
  for (auto trial = trials.rbegin(); trial != trials.rend(); ++trial) trial->finish();
  return elapsed(start, stop, {});
}

/// The same by the host's clock, from queueing the copies until it has seen them finish.
Seconds time_round_trip(const std::deque<Trial>& trials) {
  const auto start = std::chrono::steady_clock::now();
  for (const Trial& trial : trials) trial.start();
  for (const Trial& trial : trials) trial.finish();
  return std::chrono::steady_clock::now() - start;
}

/// The median of so many runs, after one more that warms up. Every run's data is verified.
Seconds median_transfer_time(std::initializer_list<TransferEnds> directions, std::size_t bytes,
                             std::chrono::nanoseconds timeout, std::size_t runs,
                             Seconds (*time)(const std::deque<Trial>&)) {
  std::deque<Trial> trials;
  for (const auto& [from, to] : directions) trials.emplace_back(from, to, bytes, timeout);
  std::vector<Seconds> times;
  while (times.size() <= runs) {
    for (Trial& trial : trials) trial.prepare();
    times.push_back(time(trials));
    for (Trial& trial : trials) trial.verify();
  }
  std::sort(times.begin() + 1, times.end());
  return times[1 + runs / 2];
}

TransferSpeed measure_transfers(std::initializer_list<TransferEnds> directions,
                                const BandwidthOptions& options) {
  const auto [from, to] = *directions.begin();
  std::size_t bytes = options.bytes != 0 ? options.bytes : default_transfer_bytes;
  for (const auto side : {from, to}) {
    if (!side || options.bytes != 0) continue;
    const PoolStatistics pool = side->memory_pool().statistics();
    const std::size_t available = side->free_memory() + pool.held_bytes - pool.used_bytes;
    bytes = std::min(bytes, std::bit_floor(available / free_memory_divisor));
  }
  bytes = std::max(bytes / trial_word_bytes * trial_word_bytes, trial_word_bytes);
  // Within one device, each byte is read and written, and both count.
  const std::size_t counts_per_byte = from == to ? 2 : 1;
  const double moved = static_cast<double>(bytes) * static_cast<double>(directions.size() * counts_per_byte);
  const Seconds time =
      median_transfer_time(directions, bytes, options.timeout, bandwidth_runs, time_transfers);
  const Seconds latency =
      median_transfer_time(directions, trial_word_bytes, options.timeout, latency_runs, time_round_trip);
  return {moved / time.count(), latency};
}

}  // namespace

TransferSpeed measure_upload(Device device, const BandwidthOptions& options) {
  return measure_transfers({{std::nullopt, device}}, options);
}

TransferSpeed measure_download(Device device, const BandwidthOptions& options) {
  return measure_transfers({{device, std::nullopt}}, options);
}

TransferSpeed measure_copy(Device from, Device to, const BandwidthOptions& options) {
  return measure_transfers({{from, to}}, options);
}

TransferSpeed measure_exchange(Device one, Device other, const BandwidthOptions& options) {
  return measure_transfers({{one, other}, {other, one}}, options);
}

}  // namespace polygpu
