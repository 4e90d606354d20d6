// What the simulator costs, on one core.
#include <polygpu/copy.hpp>
#include <polygpu/kernel.hpp>

#include <algorithm>
#include <cmath>

#include "random_data.hpp"
#include "row.hpp"

namespace bench {
namespace {

constexpr int block_threads = 256;
constexpr int rotations = 63;  // so that no value ends where it began
constexpr double barrier_budget_seconds = 15e-9;
constexpr double shuffle_budget_seconds = 20e-9;

__global__ void triad(float* a, const float* b, const float* c, int size) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < size) a[i] = b[i] + 3 * c[i];
}

[[gnu::noinline]] void triad_on_host(float* __restrict a, const float* b, const float* c, int size) {
  for (int i = 0; i < size; ++i) a[i] = b[i] + 3 * c[i];
}

/// Each thread passes its value to the one before it, again and again.
__global__ void rotate(const float* input, float* output) {
  __shared__ float passed[2][block_threads];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = input[i];
  for (int round = 0; round < rotations; ++round) {
    passed[round % 2][threadIdx.x] = value;
    __syncthreads();
    value = passed[round % 2][(threadIdx.x + 1) % block_threads];
  }
  output[i] = value;
}

/// The same within each warp.
__global__ void rotate_lanes(const float* input, float* output) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = input[i];
  for (int round = 0; round < rotations; ++round)
    value = pg::warp::shuffle(value, (pg::warp::lane() + 1) & (pg::warp::size() - 1));
  output[i] = value;
}

int blocks_for(const Setting& setting, std::size_t most) {
  return static_cast<int>(std::min(most, setting.amount(most << 12)));
}

Measurement loop(const Setting& setting) {
  const pg::Stream stream(setting.group.primary());
  const int blocks = blocks_for(setting, 1 << 14);
  const int size = blocks * block_threads;
  const auto b = random_floats(stream, static_cast<std::size_t>(size), 1);
  const auto c = random_floats(stream, b.size(), 2);
  pg::DeviceBuffer<float> a(stream, b.size());
  const std::vector<float> host_b = to_host(b), host_c = to_host(c);
  std::vector<float> host_a(a.size());
  const auto is_right = [&](const std::vector<float>& result) {
    for (std::size_t i = 0; i < result.size(); ++i) {
      if (!(std::abs(result[i] - host_b[i] - 3 * host_c[i]) < 1e-5F)) return false;
    }
    return true;
  };
  const auto ours = [&] {
    pg::launch(stream, {static_cast<unsigned>(blocks), block_threads}, triad, a.data(), b.data(), c.data(),
               size);
    stream.synchronize();
  };
  const auto baseline = [&] { triad_on_host(host_a.data(), host_b.data(), host_c.data(), size); };
  const Output on_device{[&] { spoil(a); }, [&] { return is_right(to_host(a)); }};
  const Output on_host{[&] { std::ranges::fill(host_a, NAN); }, [&] { return is_right(host_a); }};
  return measure({ours, on_device}, {baseline, on_host}, {.rounds = 31});
}

/// `span` is how many threads pass their values round.
Measurement rotation(const Setting& setting, void (*kernel)(const float*, float*), int span,
                     double budget_seconds) {
  const pg::Stream stream(setting.group.primary());
  const auto blocks = static_cast<unsigned>(blocks_for(setting, 128));
  const auto input = random_floats(stream, std::size_t{blocks} * block_threads, 1);
  pg::DeviceBuffer<float> output(stream, input.size());
  std::vector<float> expected = to_host(input);
  for (auto ring = expected.begin(); ring != expected.end(); ring += span)
    std::rotate(ring, ring + rotations % span, ring + span);
  const auto ours = [&] {
    pg::launch(stream, {blocks, block_threads}, kernel, input.data(), output.data());
    stream.synchronize();
  };
  const Output rotated{[&] { spoil(output); }, [&] { return to_host(output) == expected; }};
  return measure_against_budget({ours, rotated}, budget_seconds,
                                {.calls_per_run = static_cast<double>(input.size()) * rotations});
}

Measurement barrier(const Setting& setting) {
  return rotation(setting, rotate, block_threads, barrier_budget_seconds);
}

Measurement shuffle(const Setting& setting) {
  return rotation(setting, rotate_lanes, setting.group.primary().properties().warp_size,
                  shuffle_budget_seconds);
}

}  // namespace

std::vector<Row> simulator_rows() {
  return {{.name = "sim_loop", .target = 0.8, .run = loop, .simulated_machine = "cores=1"},
          {.name = "sim_barrier", .target = 1, .run = barrier, .simulated_machine = "cores=1"},
          {.name = "sim_shuffle", .target = 1, .run = shuffle, .simulated_machine = "cores=1"}};
}

}  // namespace bench
