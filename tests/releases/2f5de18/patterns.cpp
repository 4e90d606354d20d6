// Pipelines, the scheduler and replica exchange.
#include <algorithm>
#include <numeric>

#include "release.hpp"

namespace release {
namespace {

void use_pipelines(const pg::DeviceGroup& group) {
  const pg::PipelineOptions defaults;
  EXPECT(!defaults.chunk_size && defaults.granule == 1 && !defaults.slots);
  const auto pass_on = [](const pg::Stream& stream, pg::DeviceSpan<const int> input,
                          pg::DeviceSpan<int> output, const pg::Chunk&) { pg::copy(stream, input, output); };
  const Ints input{1, 2, 3, 4, 5};
  Ints output(5);
  const pg::PipelineReport report =
      pg::Pipeline<int>(pg::PipelineOptions{2, 1, 3}).then(group, pass_on).run(input, output);
  EXPECT(output == input && report.chunk_size == 2 && report.chunks == 3);
  const Sizes& chunks = report.chunks_per_device.at(0);
  EXPECT(chunks.size() == group.size() && std::accumulate(chunks.begin(), chunks.end(), std::size_t{0}) == 3);
  static_assert(std::is_same_v<decltype(pg::Pipeline<int>()), pg::Pipeline<int, int>>);

  // Each chunk of two ints becomes one double: its offset.
  const auto note_offset = [](const pg::Stream& stream, pg::DeviceSpan<const int>,
                              pg::DeviceSpan<double> offset, const pg::Chunk& chunk) {
    pg::fill(stream, offset, static_cast<double>(chunk.offset));
  };
  const pg::Pipeline<int, double> offsets =
      pg::Pipeline<int>({.chunk_size = 2}).then<double>(group, note_offset, [](std::size_t size) {
        return size / 2;
      });
  const auto began = std::chrono::steady_clock::now();
  int chunks_left = 3;
  std::vector<double> seen;
  offsets.run(
      [&](std::span<int> room) {
        std::ranges::fill(room, 1);
        return chunks_left-- > 0 ? room.size() : 0;
      },
      [&](std::span<const double> result, const pg::Chunk& chunk) {
        EXPECT(chunk.number == seen.size() && chunk.read_at >= began);
        seen.insert(seen.end(), result.begin(), result.end());
      });
  EXPECT(seen == std::vector<double>{0, 2, 4});
}

void use_schedulers(const pg::DeviceGroup& group) {
  using enum pg::SchedulingPolicy;
  EXPECT(pg::parse_scheduling_policy("round-robin") == round_robin);
  EXPECT(pg::parse_scheduling_policy("least-loaded") == least_loaded);
  EXPECT(pg::parse_scheduling_policy("memory") == free_memory);
  EXPECT(pg::parse_scheduling_policy("work-stealing") == work_stealing);
  const pg::SchedulerOptions defaults;
  EXPECT(defaults.policy == work_stealing && defaults.workers_per_device == 1 &&
         defaults.max_unfinished == 4096);
  const pg::TaskOptions anywhere;
  EXPECT(!anywhere.device && !anywhere.repeatable && anywhere.memory_bytes == 0);

  const auto device_of = [](const pg::Stream& stream) { return stream.device(); };
  EXPECT(pg::Scheduler(group).submit(device_of, {last_of(group), true, 100}).get() == last_of(group));

  pg::Scheduler scheduler(group, {round_robin, 2, 8});
  const auto square = [](const pg::Stream&, std::size_t index) { return index * index; };
  std::vector<std::future<std::size_t>> squares = scheduler.submit_batch(4, square);
  scheduler.wait_all();
  EXPECT(squares.size() == 4 && squares[3].get() == 9);
  const pg::DeviceActivity activity = scheduler.activity().at(0);
  EXPECT(activity.device == group[0] && activity.tasks == 4 / group.size());
  EXPECT(activity.busy >= 0s && !activity.is_lost);
  EXPECT(scheduler.submit_batch(2, square, anywhere)[1].get() == 1);
  std::future<void> failing =
      scheduler.submit([](const pg::Stream&) { throw pg::Error(pg::ErrorKind::io, "mine"); });
  EXPECT_ERROR(io, failing.get());
}

void use_replica_exchange(const pg::DeviceGroup& group) {
  const std::vector<double> temperatures{1, 2};
  EXPECT(pg::ReplicaOptions{}.swap == pg::Swap::temperatures && pg::ReplicaOptions{}.seed == 1);
  EXPECT(pg::ReplicaExchange<int>(group, 3, temperatures)[0].state.size() == 3);

  // A replica's state is its energy. The colder has by far the higher one, so that they are sure to swap
  // once.
  pg::ReplicaExchange<double> ladder(group, 1, temperatures, {pg::Swap::states, 5});
  pg::fill(ladder[0].stream, ladder[0].state, 2e6);
  pg::fill(ladder[1].stream, ladder[1].state, 1e6);
  const auto report_energy = [](const pg::Replica<double>& replica) {
    pg::copy(replica.stream, replica.state, replica.energy);
  };
  const std::size_t hot_id = ladder[1].id;
  EXPECT(ladder.step(report_energy) == std::vector{2e6, 1e6});
  ladder.step(report_energy);
  EXPECT(ladder[0].id == hot_id && ladder[0].temperature == 1);
  const pg::SwapCount swaps = ladder.swaps().at(0);
  EXPECT(swaps.attempted == 1 && swaps.accepted == 1 && swaps.rate() == 1 && pg::SwapCount{}.rate() == 0);
  EXPECT(ladder.insert(1.5) == 1 && ladder.size() == 3);
  ladder.erase(0);
  EXPECT(ladder.size() == 2 && ladder[0].temperature == 1.5);
}

}  // namespace

void use_patterns(const pg::DeviceGroup& group) {
  use_pipelines(group);
  use_schedulers(group);
  use_replica_exchange(group);
}

}  // namespace release
