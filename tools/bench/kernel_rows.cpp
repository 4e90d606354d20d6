// Launches, graphs and element-wise kernels.
#include <polygpu/copy.hpp>
#include <polygpu/graph.hpp>
#include <polygpu/kernel.hpp>

#include <array>
#include <cmath>

#include "random_data.hpp"
#include "raw_graph.hpp"
#include "raw_launch.hpp"
#include "row.hpp"

namespace bench {
namespace {

constexpr unsigned block_threads = 256;

using raw::Four;

__global__ void count(unsigned* counter) { atomicAdd(counter, 1U); }

__global__ void triad_by_fours(Four* a, const Four* b, const Four* c, std::size_t size) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= size) return;
  const Four x = b[i];
  const Four y = c[i];
  a[i] = {x.x + 3 * y.x, x.y + 3 * y.y, x.z + 3 * y.z, x.w + 3 * y.w};
}

__global__ void triad_by_ones(float* a, const float* b, const float* c, std::size_t size) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) a[i] = b[i] + 3 * c[i];
}

template <class Work>
auto repeated(std::size_t times, const pg::Stream& stream, Work work) {
  return [=] {
    for (std::size_t time = 0; time < times; ++time) work();
    stream.synchronize();
  };
}

/// The output of a run that launches the kernel `count` so many times.
Output counted_to(std::size_t launches, pg::DeviceBuffer<unsigned>& counter) {
  return {.spoil = [&counter] { pg::fill(counter.stream(), counter, 0); },
          .is_right =
              [&counter, launches] {
                std::array<unsigned, 1> total{};
                pg::copy(counter.stream(), counter, total);
                return total[0] == launches;
              }};
}

Measurement launch(const Setting& setting) {
  const pg::Stream stream(setting.group.primary());
  const pg::NativeStream native = pg::native_handle(stream);
  const std::size_t calls = setting.length(2000);
  pg::DeviceBuffer<unsigned> counter(stream, 1);
  const Output output = counted_to(calls, counter);
  return measure(
      {repeated(calls, stream, [&] { pg::launch(stream, {1, 1}, count, counter.data()); }), output},
      {repeated(calls, stream, [&] { raw::launch<count>(1, 1, native, counter.data()); }), output},
      {.rounds = 61, .calls_per_run = static_cast<double>(calls)});
}

Measurement graph(const Setting& setting) {
  constexpr std::size_t kernels = 100;
  const pg::Stream stream(setting.group.primary());
  const pg::NativeStream native = pg::native_handle(stream);
  const std::size_t replays = setting.length(50);
  pg::DeviceBuffer<unsigned> counter(stream, 1);
  const pg::Graph ours = pg::Graph::capture(stream, [&] {
    for (std::size_t kernel = 0; kernel < kernels; ++kernel)
      pg::launch(stream, {1, 1}, count, counter.data());
  });
  const raw::Graph baseline = raw::capture(native, [&] {
    for (std::size_t kernel = 0; kernel < kernels; ++kernel) raw::launch<count>(1, 1, native, counter.data());
  });
  const auto replay_raw = [&] { raw::launch(baseline, native); };
  const Output output = counted_to(replays * kernels, counter);
  return measure({repeated(replays, stream, [&] { ours.launch(stream); }), output},
                 {repeated(replays, stream, replay_raw), output},
                 {.calls_per_run = static_cast<double>(replays)});
}

/// The arrays of a = b + 3 c.
struct Triad {
  explicit Triad(const Setting& setting)
      : stream(setting.group.primary()),
        size(setting.amount(gibibyte_of_floats / 4) * 4),
        a(stream, size),
        b(random_floats(stream, size, 1)),
        c(random_floats(stream, size, 2)) {}

  template <class Ours, class Baseline>
  Measurement compare(Ours ours, Baseline baseline) {
    constexpr std::size_t calls = 10;
    const std::vector<float> x = to_host(b);
    const std::vector<float> y = to_host(c);
    const auto is_right = [&] {
      const std::vector<float> sums = to_host(a);
      for (std::size_t i = 0; i < size; ++i) {
        if (!(std::abs(sums[i] - (x[i] + 3 * y[i])) < 1e-6F)) return false;
      }
      return true;
    };
    const Output output{[&] { spoil(a); }, is_right};
    return measure({repeated(calls, stream, ours), output}, {repeated(calls, stream, baseline), output},
                   {.calls_per_run = calls});
  }

  pg::Stream stream;
  std::size_t size;
  pg::DeviceBuffer<float> a, b, c;
};

Measurement triad(const Setting& setting) {
  Triad arrays(setting);
  const auto function = [] POLYGPU_DEVICE(float x, float y) { return x + 3 * y; };
  const auto fours = [](pg::DeviceBuffer<float>& buffer) { return reinterpret_cast<Four*>(buffer.data()); };
  return arrays.compare([&] { pg::transform(arrays.stream, function, arrays.a, arrays.b, arrays.c); },
                        [&] {
                          raw::launch<triad_by_fours>(pg::divide_up(arrays.size / 4, block_threads),
                                                      block_threads, pg::native_handle(arrays.stream),
                                                      fours(arrays.a), fours(arrays.b), fours(arrays.c),
                                                      arrays.size / 4);
                        });
}

Measurement triad_lambda(const Setting& setting) {
  Triad arrays(setting);
  const auto function = [a = arrays.a.span(), b = arrays.b.span(), c = arrays.c.span()]
      POLYGPU_DEVICE(std::size_t i) { a[i] = b[i] + 3 * c[i]; };
  return arrays.compare([&] { pg::parallel_for(arrays.stream, arrays.size, function); },
                        [&] {
                          raw::launch<triad_by_ones>(pg::divide_up(arrays.size, block_threads), block_threads,
                                                     pg::native_handle(arrays.stream), arrays.a.data(),
                                                     arrays.b.data(), arrays.c.data(), arrays.size);
                        });
}

}  // namespace

std::vector<Row> kernel_rows() {
  return {{"launch", 0.97, launch},
          {"graph", 0.97, graph},
          {"triad", 0.97, triad},
          {"triad_lambda", 0.97, triad_lambda}};
}

}  // namespace bench
