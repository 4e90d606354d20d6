// The pipeline, the scheduler and the stencil.
#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <random>

#include "random_data.hpp"
#include "raw.hpp"
#include "row.hpp"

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

/// Every result must have been written, and a sample must be exact.
bool is_churned(std::span<const float> input, std::span<const float> results, int rounds) {
  constexpr std::size_t samples = 1000;
  for (std::size_t i = 0; i < input.size(); i += input.size() / samples + 1) {
    if (results[i] != churn(input[i], rounds)) return false;
  }
  return !has_nan(results);
}

double seconds_on(const pg::Stream& stream, const std::function<void()>& enqueue) {
  pg::Event start(stream.device(), pg::Timing::on), stop(stream.device(), pg::Timing::on);
  enqueue();
  start.record(stream);
  enqueue();
  stop.record(stream);
  return pg::elapsed(start, stop).count();
}

/// Upload, churn and download on three streams by hand. The device has room for all the data, so that no
/// chunk waits for a buffer, and everything is made beforehand.
class PipelineByHand {
 public:
  PipelineByHand(pg::Device device, std::size_t size)
      : streams_{pg::Stream(device), pg::Stream(device), pg::Stream(device)},
        handed_over_(device),
        uploaded_(streams_[0], size),
        churned_(streams_[0], size) {}

  /// So many that the kernel takes as long as the upload.
  int balanced_rounds(pg::PinnedSpan<const float> input) {
    constexpr double most_rounds = 1e5;
    const pg::Stream& stream = streams_[0];
    const double upload_seconds = seconds_on(stream, [&] { pg::copy(stream, input, uploaded_); });
    int rounds = 64;
    for (int trial = 0; trial < 3; ++trial) {
      const double kernel_seconds =
          seconds_on(stream, [&] { enqueue_churn(stream, uploaded_, churned_, rounds); });
      rounds = static_cast<int>(std::clamp(rounds * upload_seconds / kernel_seconds, 1.0, most_rounds));
    }
    return rounds;
  }

  /// Otherwise a run that left out a stage would find what the run before had left.
  void spoil_buffers() {
    spoil(uploaded_);
    spoil(churned_);
  }

  enum class StreamPer : std::uint8_t { stage, chunk };

  void run(const float* input, float* output, int rounds, std::size_t chunk_size, StreamPer layout) {
    for (std::size_t chunk = 0, first = 0; first < uploaded_.size(); ++chunk, first += chunk_size) {
      const std::size_t count = std::min(chunk_size, uploaded_.size() - first);
      const auto stream_of = [&](std::size_t stage) -> const pg::Stream& {
        return streams_[layout == StreamPer::stage ? stage : chunk % streams_.size()];
      };
      const pg::NativeStream up = pg::native_handle(stream_of(0));
      const pg::NativeStream compute = pg::native_handle(stream_of(1));
      const pg::NativeStream down = pg::native_handle(stream_of(2));
      raw::copy(uploaded_.data() + first, input + first, count, raw::upload, up);
      if (compute != up) raw::wait(compute, up, pg::native_handle(handed_over_));
      enqueue_churn(stream_of(1), uploaded_.subspan(first, count), churned_.subspan(first, count), rounds);
      if (down != compute) raw::wait(down, compute, pg::native_handle(handed_over_));
      raw::copy(output + first, churned_.data() + first, count, raw::download, down);
    }
    for (const pg::Stream& stream : streams_) raw::synchronize(pg::native_handle(stream));
  }

 private:
  std::array<pg::Stream, 3> streams_;
  pg::Event handed_over_;
  pg::DeviceBuffer<float> uploaded_, churned_;
};

Measurement pipeline(const Setting& setting) {
  const pg::Stream stream(setting.group.primary());
  const std::size_t size = setting.amount(gibibyte_of_floats);
  pg::PinnedBuffer<float> input(stream, size), output(stream, size);
  pg::copy(stream, random_floats(stream, size, 1), input);
  stream.synchronize();
  PipelineByHand by_hand(stream.device(), size);
  const int rounds = by_hand.balanced_rounds(input);

  const auto stages = pg::Pipeline<float>().then(
      {stream.device()}, [&](const pg::Stream& own, auto from, auto to, const pg::Chunk&) {
        enqueue_churn(own, from, to, rounds);
      });
  std::vector<Variant> variants;
  for (const std::size_t chunk_mebibytes : {2, 4, 8, 16, 32}) {
    const std::size_t chunk_size = chunk_mebibytes * mebibyte / sizeof(float);
    const auto run_with = [&, chunk_size](PipelineByHand::StreamPer layout) {
      return
          [&, chunk_size, layout] { by_hand.run(input.data(), output.data(), rounds, chunk_size, layout); };
    };
    const std::string chunks = "_of_" + std::to_string(chunk_mebibytes) + "_MiB";
    variants.push_back({"stream_per_stage" + chunks, run_with(PipelineByHand::StreamPer::stage)});
    variants.push_back({"stream_per_chunk" + chunks, run_with(PipelineByHand::StreamPer::chunk)});
  }
  const Output churned{
      .spoil =
          [&] {
            std::ranges::fill(output, NAN);
            by_hand.spoil_buffers();
          },
      .is_right = [&] { return is_churned({input.data(), size}, {output.data(), size}, rounds); }};
  return measure_against_fastest({[&] { stages.run(input, output); }, churned}, variants, churned,
                                 {.rounds = 101});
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
  const auto ours = [&] {
    for (auto& done : scheduler.submit_batch(tasks, run_task)) done.get();
  };
  const auto on_one_device = [&] {
    for (std::size_t task = 0; task < tasks; ++task) run_task(first, task);
    first.synchronize();
  };
  const Output output{[&] { std::ranges::fill(results, NAN); }, is_right};
  Measurement measured = measure({ours, output}, {on_one_device, output}, {.rounds = 3});
  measured.baseline.median_seconds /= static_cast<double>(group.size());
  return measured;
}

constexpr int stencil_steps = 10;

/// Steps of a stencil on a group. Every run begins from the same array, so that every run has one result.
class Relaxation {
 public:
  Relaxation(const pg::DeviceGroup& group, pg::ArrayShape shape, const std::vector<float>& start, int rounds)
      : start_(group, shape), now_(group, shape), next_(group, shape), rounds_(rounds) {
    start_.scatter(start);
  }

  void run() {
    for (int step = 0; step < stencil_steps; ++step) {
      pg::stencil(step == 0 ? start_ : now_, next_, pg::Boundary::periodic,
                  [rounds = rounds_] POLYGPU_DEVICE(const pg::Neighbourhood<float>& at) {
                    return churn((at(-1) + at(1)) / 4, rounds);
                  });
      std::swap(now_, next_);
    }
    now_.synchronize();
  }

  void spoil() {
    const std::vector<float> spoiled(size(), NAN);
    for (auto* array : {&now_, &next_}) array->scatter(spoiled);
  }

  [[nodiscard]] std::vector<float> result() const {
    std::vector<float> values(size());
    now_.gather(values);
    return values;
  }

 private:
  [[nodiscard]] std::size_t size() const { return now_.shape().rows * now_.shape().columns; }

  pg::DistributedArray<float> start_, now_, next_;
  int rounds_;
};

/// One column of a Relaxation's result, computed on the host. Columns do not affect each other.
std::vector<float> relaxed_column(std::vector<float> now, int rounds) {
  std::vector<float> next(now.size());
  for (int step = 0; step < stencil_steps; ++step) {
    for (std::size_t row = 0; row < now.size(); ++row)
      next[row] = churn((now[(row + now.size() - 1) % now.size()] + now[(row + 1) % now.size()]) / 4, rounds);
    std::swap(now, next);
  }
  return now;
}

Measurement stencil(const Setting& setting) {
  const std::size_t side = setting.length(4096);
  const pg::ArrayShape shape{.rows = side, .columns = side, .halo = 1};
  const auto rounds = static_cast<int>(setting.length(1000));
  const pg::DeviceGroup one{setting.group.primary()};
  const std::vector<float> start = to_host(random_floats(pg::Stream(one.primary()), side * side, 1));
  Relaxation several(setting.first(8), shape, start, rounds), alone(one, shape, start, rounds);

  // The host checks a column of what one device gives, and every later result must equal that throughout.
  const auto last_column = [&](const std::vector<float>& values) {
    std::vector<float> column(side);
    for (std::size_t row = 0; row < side; ++row) column[row] = values[row * side + side - 1];
    return column;
  };
  alone.spoil();
  alone.run();
  const std::vector<float> expected = alone.result();
  if (last_column(expected) != relaxed_column(last_column(start), rounds))
    throw std::runtime_error("the stencil's result on one device is not the host's");
  const auto side_of = [&](Relaxation& relaxation) {
    return Side{[&] { relaxation.run(); },
                {[&] { relaxation.spoil(); }, [&] { return relaxation.result() == expected; }}};
  };
  return measure(side_of(several), side_of(alone), {.rounds = 5});
}

}  // namespace

std::vector<Row> pattern_rows() {
  return {{"pipeline", 0.97, pipeline}, {"stealing", 0.93, stealing, 8}, {"stencil_8", 7, stencil, 8}};
}

}  // namespace bench
