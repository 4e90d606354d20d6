// The pipeline, the scheduler and the stencil.
#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include "measure.hpp"
#include "random_data.hpp"

namespace bench {
namespace {

/// Arithmetic that cannot be skipped, and that still depends on its input after any number of rounds.
POLYGPU_HOST_DEVICE float churn(float value, int rounds) {
  float sum = 0;
  for (int round = 0; round < rounds; ++round) sum = fmaf(sum, 0.5F, value);
  return sum;
}

void enqueue_churn(const pg::Stream& stream, pg::DeviceSpan<const float> input, pg::DeviceSpan<float> output,
                   int rounds) {
  pg::transform(stream, [rounds] POLYGPU_DEVICE(float value) { return churn(value, rounds); }, output, input);
}

template <class Results>
bool is_churned(const std::vector<float>& input, const Results& results, int rounds) {
  for (std::size_t i = 0; i < input.size(); i += input.size() / 1000 + 1) {
    if (results[i] != churn(input[i], rounds)) return false;
  }
  return true;
}

double seconds_on(const pg::Stream& stream, const std::function<void()>& enqueue) {
  pg::Event start(stream.device(), pg::Timing::on), stop(stream.device(), pg::Timing::on);
  enqueue();
  start.record(stream);
  enqueue();
  stop.record(stream);
  return pg::elapsed(start, stop).count();
}

Measurement pipeline(const Setting& setting) {
  const pg::Stream stream(setting.group.primary());
  auto on_device = random_floats(stream, setting.amount(std::size_t{1} << 28), 1);
  const std::vector<float> values = to_host(on_device);
  pg::DeviceBuffer<float> result(stream, values.size());
  pg::PinnedBuffer<float> input(stream, values.size()), output(stream, values.size());
  std::ranges::copy(values, input.begin());

  // The kernel is made to take as long as the upload.
  const double upload_seconds = seconds_on(stream, [&] { pg::copy(stream, input, on_device); });
  int rounds = 64;
  for (int trial = 0; trial < 3; ++trial)
    rounds = static_cast<int>(
        std::clamp(rounds * upload_seconds /
                       seconds_on(stream, [&] { enqueue_churn(stream, on_device, result, rounds); }),
                   1.0, 1e5));

  const auto stages = pg::Pipeline<float>().then(
      {stream.device()}, [&](const pg::Stream& own, auto from, auto to, const pg::Chunk&) {
        enqueue_churn(own, from, to, rounds);
      });
  return measure({.ours = [&] { stages.run(input, output); },
                  .baseline =
                      [&] {
                        pg::copy(stream, input, on_device);
                        enqueue_churn(stream, on_device, result, rounds);
                        pg::copy(stream, result, output);
                        stream.synchronize();
                      },
                  .spoil = [&] { std::ranges::fill(output, NAN); },
                  .ours_is_right = [&] { return is_churned(values, output, rounds); },
                  .rounds = 7});
}

/// Not a copy: partitions share the copy engines, where one that waits for its kernel holds up the others.
void enqueue_store(const pg::Stream& stream, const float* from, float* to) {
  pg::parallel_for(stream, 1, [from, to] POLYGPU_DEVICE(std::size_t) { *to = *from; });
}

Measurement stealing(const Setting& setting) {
  constexpr std::size_t tasks = 800;
  const pg::DeviceGroup group = setting.first(8);
  const pg::Stream first(group.primary());
  const std::vector<float> values = to_host(random_floats(first, setting.amount(std::size_t{1} << 18), 1));
  std::vector<pg::DeviceBuffer<float>> inputs;
  for (const pg::Device device : group) {
    const pg::Stream stream(device);
    pg::copy(stream, values, inputs.emplace_back(stream, values.size()));
  }
  group.synchronize();
  std::minstd_rand random(1);
  std::vector<int> rounds;
  for (std::size_t task = 0; task < tasks; ++task)
    rounds.push_back(static_cast<int>(setting.length(4000) << random() % 5));

  pg::PinnedBuffer<float> results(first, tasks);
  const auto run_task = [&](const pg::Stream& stream, std::size_t task) {
    pg::DeviceBuffer<float> output(stream, values.size());
    enqueue_churn(stream,
                  inputs[static_cast<std::size_t>(std::ranges::find(group, stream.device()) - group.begin())],
                  output, rounds[task]);
    enqueue_store(stream, output.data() + task % values.size(), results.data() + task);
  };
  const auto is_right = [&] {
    for (std::size_t task = 0; task < tasks; ++task) {
      if (results[task] != churn(values[task % values.size()], rounds[task])) return false;
    }
    return true;
  };
  pg::Scheduler scheduler(group);
  Measurement measured = measure({.ours =
                                      [&] {
                                        for (auto& done : scheduler.submit_batch(tasks, run_task)) done.get();
                                      },
                                  .baseline =
                                      [&] {
                                        for (std::size_t task = 0; task < tasks; ++task)
                                          run_task(first, task);
                                        first.synchronize();
                                      },
                                  .spoil = [&] { std::ranges::fill(results, NAN); },
                                  .ours_is_right = is_right,
                                  .rounds = 3});
  measured.baseline.median_seconds /= static_cast<double>(group.size());
  return measured;
}

void relax(pg::DistributedArray<float>& now, pg::DistributedArray<float>& next, int rounds) {
  constexpr int steps = 10;
  for (int step = 0; step < steps; ++step) {
    pg::stencil(now, next, pg::Boundary::periodic,
                [rounds] POLYGPU_DEVICE(const pg::Neighbourhood<float>& at) {
                  return churn((at(-1) + at(1)) / 4, rounds);
                });
    std::swap(now, next);
  }
  now.synchronize();
}

Measurement stencil(const Setting& setting) {
  const pg::ArrayShape shape{setting.length(4096), setting.length(4096), 1};
  const auto rounds = static_cast<int>(setting.length(1000));
  const pg::DeviceGroup one{setting.group.primary()};
  const std::vector<float> start =
      to_host(random_floats(pg::Stream(one.primary()), shape.rows * shape.columns, 1));
  pg::DistributedArray<float> ours(setting.first(8), shape), ours_next(ours.group(), shape),
      alone(one, shape), alone_next(one, shape);
  ours.scatter(start);
  alone.scatter(start);
  // Both take the same number of steps, and so must stay the same.
  return measure({.ours = [&] { relax(ours, ours_next, rounds); },
                  .baseline = [&] { relax(alone, alone_next, rounds); },
                  .spoil = [] {},
                  .ours_is_right =
                      [&] {
                        std::vector<float> several(start.size()), single(start.size());
                        ours.gather(several);
                        alone.gather(single);
                        return several == single && several != start;
                      },
                  .baseline_is_right = [] { return true; },
                  .rounds = 5});
}

}  // namespace

std::vector<Row> pattern_rows() {
  return {{"pipeline", 2.1, pipeline}, {"stealing", 0.93, stealing, 8}, {"stencil_8", 7, stencil, 8}};
}

}  // namespace bench
