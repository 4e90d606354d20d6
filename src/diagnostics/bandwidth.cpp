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

struct Direction {
  std::optional<Device> from, to;
};

constexpr std::size_t default_bytes = std::size_t{1} << 30;

/// By the device's clock.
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

Seconds time_round_trip(const std::deque<Trial>& trials) {
  const auto start = std::chrono::steady_clock::now();
  for (const Trial& trial : trials) trial.start();
  for (const Trial& trial : trials) trial.finish();
  return std::chrono::steady_clock::now() - start;
}

/// After a first run that is not counted.
Seconds median_time(std::initializer_list<Direction> directions, std::size_t bytes,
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

TransferSpeed measure(std::initializer_list<Direction> directions, const BandwidthOptions& options) {
  const auto [from, to] = *directions.begin();
  std::size_t bytes = options.bytes != 0 ? options.bytes : default_bytes;
  for (const auto side : {from, to}) {
    if (!side || options.bytes != 0) continue;
    const PoolStatistics pool = side->memory_pool().statistics();
    bytes = std::min(bytes, std::bit_floor((side->free_memory() + pool.held_bytes - pool.used_bytes) / 16));
  }
  bytes = std::max<std::size_t>(bytes / 4 * 4, 4);
  const double moved =
      static_cast<double>(bytes) * static_cast<double>(directions.size() * (from == to ? 2 : 1));
  return {moved / median_time(directions, bytes, options.timeout, 5, time_transfers).count(),
          median_time(directions, 4, options.timeout, 11, time_round_trip)};
}

}  // namespace

TransferSpeed measure_upload(Device device, const BandwidthOptions& options) {
  return measure({{std::nullopt, device}}, options);
}

TransferSpeed measure_download(Device device, const BandwidthOptions& options) {
  return measure({{device, std::nullopt}}, options);
}

TransferSpeed measure_copy(Device from, Device to, const BandwidthOptions& options) {
  return measure({{from, to}}, options);
}

TransferSpeed measure_exchange(Device one, Device other, const BandwidthOptions& options) {
  return measure({{one, other}, {other, one}}, options);
}

}  // namespace polygpu
