// Launches, graphs and element-wise kernels.
#include <polygpu/copy.hpp>
#include <polygpu/graph.hpp>
#include <polygpu/kernel.hpp>

#include <array>
#include <cmath>

#include "measure.hpp"
#include "random_data.hpp"
#include "raw.hpp"

namespace bench {
namespace {

constexpr unsigned block_threads = 256;

template <auto kernel, class... Arguments>
void launch_raw(std::size_t blocks, unsigned threads, pg::NativeStream stream, Arguments... arguments) {
#ifdef POLYGPU_BACKEND_SIM
  const auto body = [=] { kernel(arguments...); };
  raw::check(pg::sim::launch({static_cast<unsigned>(blocks), threads, 0, stream}, nullptr,
                             std::make_unique<pg::sim::KernelOf<decltype(body)>>(body)));
#else
  kernel<<<static_cast<unsigned>(blocks), threads, 0, stream>>>(arguments...);
#endif
}

struct alignas(16) Four {
  float x, y, z, w;
};

__global__ void nothing() {}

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

Measurement launch(const Setting& setting) {
  const pg::Stream stream(setting.group.primary());
  const pg::NativeStream native = pg::native_handle(stream);
  const std::size_t calls = setting.length(2000);
  return measure({.ours = repeated(calls, stream, [&] { pg::launch(stream, {1, 1}, nothing); }),
                  .baseline = repeated(calls, stream, [&] { launch_raw<nothing>(1, 1, native); }),
                  .spoil = [] {},
                  .ours_is_right = [] { return POLYGPU_VENDOR(GetLastError)() == POLYGPU_VENDOR(Success); },
                  .rounds = 61,
                  .calls_per_run = static_cast<double>(calls)});
}

Measurement graph(const Setting& setting) {
  constexpr std::size_t kernels = 100;
  const pg::Stream stream(setting.group.primary());
  const pg::NativeStream native = pg::native_handle(stream);
  const std::size_t replays = setting.length(50);
  pg::DeviceBuffer<unsigned> counter(stream, 1);
  const pg::Graph captured = pg::Graph::capture(stream, [&] {
    for (std::size_t kernel = 0; kernel < kernels; ++kernel)
      pg::launch(stream, {1, 1}, count, counter.data());
  });
  const auto from_zero = [&](const auto& run) {
    return [&, run] {
      pg::fill(stream, counter, 0);
      run();
    };
  };
  const auto all_have_counted = [&] {
    std::array<unsigned, 1> total{};
    pg::copy(stream, counter, total);
    return total[0] == replays * kernels;
  };
  return measure({.ours = from_zero(repeated(replays, stream, [&] { captured.launch(stream); })),
                  .baseline = from_zero(repeated(replays * kernels, stream,
                                                 [&] { launch_raw<count>(1, 1, native, counter.data()); })),
                  .spoil = [&] { pg::fill(stream, counter, 1); },
                  .ours_is_right = all_have_counted,
                  .calls_per_run = static_cast<double>(replays)});
}

struct Triad {
  explicit Triad(const Setting& setting)
      : stream(setting.group.primary()),
        size(setting.amount(std::size_t{1} << 26) * 4),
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
    return measure({.ours = repeated(calls, stream, ours),
                    .baseline = repeated(calls, stream, baseline),
                    .spoil = [&] { pg::fill(stream, a, NAN); },
                    .ours_is_right = is_right,
                    .calls_per_run = calls});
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
                          launch_raw<triad_by_fours>(pg::divide_up(arrays.size / 4, block_threads),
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
                          launch_raw<triad_by_ones>(pg::divide_up(arrays.size, block_threads), block_threads,
                                                    pg::native_handle(arrays.stream), arrays.a.data(),
                                                    arrays.b.data(), arrays.c.data(), arrays.size);
                        });
}

}  // namespace

std::vector<Row> kernel_rows() {
  return {{"launch", 0.97, launch},
          {"graph", 4, graph},
          {"triad", 0.97, triad},
          {"triad_lambda", 0.97, triad_lambda}};
}

}  // namespace bench
