// What the checker costs, and how that grows.
#include <sys/resource.h>

#include <polygpu/kernel.hpp>
#include <polygpu/polygpu.hpp>

#include <algorithm>

#include "random_data.hpp"
#include "raw_launch.hpp"
#include "row.hpp"

namespace bench {
namespace {

constexpr double access_budget_seconds = 50e-9;
constexpr double accesses_per_element = 3;

double peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

/// Adds one array to another, on two streams in turn.
class Sums {
 public:
  Sums(pg::Device device, std::size_t size)
      : streams_{pg::Stream(device), pg::Stream(device)},
        terms_(random_floats(streams_[0], size, 1)),
        sums_(streams_[0], size) {}

  void run(std::size_t launches) {
    pg::fill(streams_[0], sums_, 0);
    for (std::size_t launch = 0; launch < launches; ++launch) {
      const pg::Stream& stream = streams_.at(launch % 2);
      stream.wait(streams_.at(1 - launch % 2));
      pg::parallel_for(stream, sums_.size(),
                       [terms = terms_.used_on(stream), sums = sums_.used_on(stream)]
                       POLYGPU_DEVICE(std::size_t i) { sums[i] = (sums[i] + terms[i]) / 2; });
    }
    streams_[0].wait(streams_[1]);
    streams_[0].synchronize();
    launches_ = launches;
  }

  Output output() {
    return {[this] { spoil(sums_); }, [this] { return is_right(); }};
  }

 private:
  [[nodiscard]] bool is_right() const {
    std::vector<float> expected = to_host(terms_);
    for (float& value : expected) {
      const float term = std::exchange(value, 0);
      for (std::size_t launch = 0; launch < launches_; ++launch) value = (value + term) / 2;
    }
    return to_host(sums_) == expected && pg::checker::take_reports().empty();
  }

  std::array<pg::Stream, 2> streams_;
  pg::DeviceBuffer<float> terms_, sums_;
  std::size_t launches_ = 0;
};

std::size_t elements(const Setting& setting) {
  return std::min(std::size_t{1} << 18, setting.amount(std::size_t{1} << 30));
}

Measurement access(const Setting& setting) {
  constexpr std::size_t launches = 2;
  Sums sums(setting.group.primary(), elements(setting));
  return measure_against_budget(
      {[&] { sums.run(launches); }, sums.output()}, access_budget_seconds,
      {.calls_per_run = launches * accesses_per_element * static_cast<double>(elements(setting))});
}

/// One run that is ten times as large, against ten runs.
Measurement tenfold(pg::Device device, std::size_t size, std::size_t launches, std::size_t more_data) {
  const double before = peak_memory_bytes();
  Sums small(device, size);
  small.run(launches);
  const double after_small = peak_memory_bytes();
  Sums large(device, size * more_data);
  const auto run_large = [&] { large.run(launches * 10 / more_data); };
  run_large();
  const double after_large = peak_memory_bytes();

  const auto run_small_ten_times = [&] {
    for (int run = 0; run < 10; ++run) small.run(launches);
  };
  Measurement measured =
      measure({run_large, large.output()}, {run_small_ten_times, small.output()}, {.rounds = 3});
  const auto data_bytes = static_cast<double>(2 * size * sizeof(float));
  if (more_data > 1)
    measured.figures = {{"memory_over_data", (after_small - before) / data_bytes},
                        {"memory_over_data_10x", (after_large - after_small) / (10 * data_bytes)}};
  if (more_data == 1)
    measured.figures = {
        {"bytes_per_launch_10x", (after_large - after_small) / static_cast<double>(10 * launches)}};
  return measured;
}

__global__ void copy_table(const float* table, float* result) { result[threadIdx.x] = table[threadIdx.x]; }

/// Jobs that each read one table on a stream of their own. The host waits only at the end. The streams are
/// the runtime's, since polygpu would recycle its own from one run to the next.
class Jobs {
 public:
  Jobs(pg::Device device, std::size_t count)
      : stream_(device), table_(random_floats(stream_, width, 1)), results_(stream_, count * width) {}

  void run() {
    stream_.synchronize();
    for (std::size_t first = 0; first < results_.size(); first += width) {
      pg::NativeStream own = nullptr;
      polygpuSimStreamCreate(&own);
      raw::launch<copy_table>(1, width, own, table_.data(), results_.data() + first);
      polygpuSimStreamDestroy(own);
    }
    polygpuSimDeviceSynchronize();
  }

  Output output() {
    return {[this] { spoil(results_); }, [this] { return is_right(); }};
  }

 private:
  static constexpr unsigned width = 64;

  [[nodiscard]] bool is_right() const {
    const std::vector<float> table = to_host(table_), results = to_host(results_);
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (results[i] != table[i % width]) return false;
    }
    return pg::checker::take_reports().empty();
  }

  pg::Stream stream_;
  pg::DeviceBuffer<float> table_, results_;
};

/// In each round, every thread counts on from what its opposite stored in the last.
__global__ void count_with_barriers(unsigned* arrivals, pg::DeviceSpan<float> counts, unsigned rounds) {
  const unsigned threads = gridDim.x * blockDim.x;
  const unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned round = 0; round < rounds; ++round) {
    const float last = round == 0 ? 0 : counts[(round + 1) % 2 * threads + threads - 1 - own];
    counts[round % 2 * threads + own] = last + 1;
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(arrivals, 1U);
      while (atomicAdd(arrivals, 0U) < (round + 1) * gridDim.x) {
      }
    }
    __syncthreads();
  }
}

/// A kernel whose blocks wait for one another at a barrier of its own making.
class Rounds {
 public:
  /// `rounds` is even.
  Rounds(pg::Device device, unsigned rounds)
      : stream_(device), arrivals_(stream_, 1), counts_(stream_, 2 * blocks * threads), rounds_(rounds) {}

  void run() {
    pg::fill(stream_, arrivals_, 0);
    pg::launch(stream_, {blocks, threads}, count_with_barriers, arrivals_.data(), counts_, rounds_);
    stream_.synchronize();
  }

  Output output() {
    const auto is_right = [this] {
      return to_host(counts_).back() == static_cast<float>(rounds_) && pg::checker::take_reports().empty();
    };
    return {[this] { spoil(counts_); }, is_right};
  }

 private:
  static constexpr unsigned blocks = 4, threads = 64;

  pg::Stream stream_;
  pg::DeviceBuffer<unsigned> arrivals_;
  pg::DeviceBuffer<float> counts_;
  unsigned rounds_;
};

/// One run of a Load that is ten times as long, against ten runs.
template <class Load>
Measurement ten_times_as_long(const Setting& setting) {
  const auto length = 2 * static_cast<unsigned>(std::max<std::size_t>(1, elements(setting) >> 12));
  Load small(setting.group.primary(), length), large(setting.group.primary(), 10 * length);
  const auto run_small_ten_times = [&] {
    for (int run = 0; run < 10; ++run) small.run();
  };
  return measure({[&] { large.run(); }, large.output()}, {run_small_ten_times, small.output()},
                 {.rounds = 3});
}

}  // namespace

// Each in a process of its own, for the sake of its peak memory.
std::vector<Row> simulator_rows() {
  const auto data = [](const Setting& setting) {
    return tenfold(setting.group.primary(), elements(setting), 2, 10);
  };
  const auto operations = [](const Setting& setting) {
    return tenfold(setting.group.primary(), 64, std::max<std::size_t>(2, elements(setting) / 256), 1);
  };
  return {{.name = "check_access", .target = 1, .run = access, .simulated_machine = "cores=1"},
          {.name = "check_data_10x", .target = 0.8, .run = data, .simulated_machine = "cores=1"},
          {.name = "check_operations_10x", .target = 0.8, .run = operations, .simulated_machine = "cores=1"},
          {.name = "check_streams_10x",
           .target = 0.8,
           .run = ten_times_as_long<Jobs>,
           .simulated_machine = "cores=1"},
          {.name = "check_grid_barrier_10x",
           .target = 0.8,
           .run = ten_times_as_long<Rounds>,
           .simulated_machine = "cores=1"}};
}

}  // namespace bench
