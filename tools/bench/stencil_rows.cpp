// Stencils: large ones, where the kernel counts, and short steps on several devices, where the calls do.
#include <polygpu/kernel.hpp>
#include <polygpu/recording.hpp>

#include <algorithm>
#include <cmath>

#include "random_data.hpp"
#include "raw_slabs.hpp"
#include "seven_point.hpp"

namespace bench {
namespace {

using raw::Four;
using Plate = pg::NdArray<float, 2>;
using Floats = std::vector<float>;

constexpr unsigned row_threads = 128;
constexpr std::size_t stepping_devices = 8;
constexpr std::size_t large_calls = 10;

/// The kernels by hand need whole tiles on each device.
std::size_t side_of(const Setting& setting, std::size_t full, std::size_t granule) {
  return pg::divide_up(setting.length(full), granule) * granule;
}

Floats random_points(const Setting& setting, std::size_t count) {
  return to_host(random_floats(pg::Stream(setting.group.primary()), count, 1));
}

/// `field` is an NdArray or Slabs. It is right if it is within rounding of what is expected, and is spoiled
/// by becoming `start`.
template <class Field>
Output field_like(Field& field, const Floats& expected, const Floats& start) {
  const auto is_right = [&] {
    Floats found(expected.size());
    field.gather(found);
    return std::ranges::equal(found, expected,
                              [](float one, float other) { return std::abs(one - other) < 1e-5F; });
  };
  return {[&] { field.scatter(start); }, is_right};
}

// ---- Five points. The plate wraps round from top to bottom, and has zeros at its sides.

pg::NdShape<2> plate_shape(std::size_t side) {
  return pg::NdShape(side, side).with_halo(1).with_boundaries({pg::Boundary::periodic, pg::Boundary::fixed});
}

void relax(const Plate& now, Plate& next) {
  pg::for_each_point(pg::around(now), pg::writing(next),
                     [] POLYGPU_DEVICE(const pg::Around<float, 2>& at, float& out) {
                       out = (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)) / 4;
                     });
}

Floats relaxed_on_host(Floats now, std::size_t side, std::size_t steps) {
  Floats next(now.size());
  for (std::size_t step = 0; step < steps; ++step) {
    for (std::size_t row = 0; row < side; ++row) {
      const float* up = &now[(row + side - 1) % side * side];
      const float* here = &now[row * side];
      const float* down = &now[(row + 1) % side * side];
      for (std::size_t x = 0; x < side; ++x)
        next[row * side + x] =
            (up[x] + down[x] + (x > 0 ? here[x - 1] : 0) + (x + 1 < side ? here[x + 1] : 0)) / 4;
    }
    now.swap(next);
  }
  return now;
}

/// A thread takes four columns of `depth` rows, and keeps the rows above and below in registers. It reads the
/// neighbours' edge rows where they are.
template <int depth>
__global__ void five_point(const float* __restrict__ in, const float* above, const float* below,
                           float* __restrict__ out, int rows, int columns) {
  const auto column = static_cast<int>(blockIdx.x * row_threads + threadIdx.x) * 4;
  const auto first = static_cast<int>(blockIdx.y) * depth;
  if (column >= columns) return;
  const auto load = [](const float* from) { return *reinterpret_cast<const Four*>(from); };
  Four up = load(first == 0 ? above + column : in + ((first - 1) * columns + column));
  Four here = load(in + (first * columns + column));
  POLYGPU_UNROLL
  for (int step = 0; step < depth; ++step) {
    const int at = (first + step) * columns + column;
    const Four down = load(step + 1 == depth && first + depth == rows ? below + column : in + (at + columns));
    const float left = column > 0 ? in[at - 1] : 0;
    const float right = column + 4 < columns ? in[at + 4] : 0;
    const Four result{(up.x + down.x + left + here.y) / 4, (up.y + down.y + here.x + here.z) / 4,
                      (up.z + down.z + here.y + here.w) / 4, (up.w + down.w + here.z + right) / 4};
    *reinterpret_cast<Four*>(out + at) = result;
    up = here;
    here = down;
  }
}

template <int depth>
void relax_by_hand(const raw::Devices& devices, raw::Slabs& now, raw::Slabs& next, std::size_t side) {
  const std::size_t rows = side / devices.size();
  devices.join_neighbours();
  for (std::size_t place = 0; place < devices.size(); ++place) {
    raw::launch<five_point<depth>>({pg::divide_up(side / 4, row_threads), rows / depth}, row_threads,
                                   devices.enter(place), now[place],
                                   now[place + devices.size() - 1] + (rows - 1) * side, now[place + 1],
                                   next[place], static_cast<int>(rows), static_cast<int>(side));
  }
}

/// One variant for each depth. `make` takes it as a std::integral_constant.
template <int... depths, class Make>
std::vector<Variant> variants_of_depth(const Make& make) {
  return {Variant{"depth_" + std::to_string(depths), make(std::integral_constant<int, depths>())}...};
}

template <class Step>
Work several_times(std::size_t times, Step step, const Work& synchronize) {
  return [=] {
    for (std::size_t time = 0; time < times; ++time) step();
    synchronize();
  };
}

Measurement stencil_2d(const Setting& setting) {
  const std::size_t side = side_of(setting, 16384, 16);
  const std::size_t calls = setting.length(large_calls);
  const Floats start = random_points(setting, side * side);
  const Floats expected = relaxed_on_host(start, side, 1);
  Plate now(setting.first(1), plate_shape(side));
  Plate next = Plate::like(now);
  now.scatter(start);
  const raw::Devices devices(setting.first(1));
  raw::Slabs raw_now(devices, start.size());
  raw::Slabs raw_next(devices, start.size());
  raw_now.scatter(start);
  const auto by_hand = [&](auto depth) {
    return several_times(
        calls, [&] { relax_by_hand<decltype(depth)::value>(devices, raw_now, raw_next, side); },
        [&] { devices.synchronize_all(); });
  };
  const Work ours = several_times(calls, [&] { relax(now, next); }, [&] { next.synchronize(); });
  return measure_against_fastest({ours, field_like(next, expected, start)},
                                 variants_of_depth<2, 4, 8, 16>(by_hand),
                                 field_like(raw_next, expected, start),
                                 {.rounds = setting.rounds(15), .calls_per_run = static_cast<double>(calls)});
}

Measurement short_steps(const Setting& setting, bool is_recorded) {
  const pg::DeviceGroup group = setting.first(stepping_devices);
  const std::size_t side = side_of(setting, 1024, 8 * stepping_devices);
  const std::size_t steps = 2 * setting.length(50);
  const Floats start = random_points(setting, side * side);
  const Floats expected = relaxed_on_host(start, side, steps);
  Plate now(group, plate_shape(side));
  Plate next = Plate::like(now);
  pg::Recording recording(group, [&] { relax(now, next); },
                          {.swaps = {{now, next}}, .steps_per_graph = steps});
  if (is_recorded && !recording.is_graph()) throw Skipped(recording.reason());
  const auto step = [&] {
    relax(now, next);
    std::swap(now, next);
  };
  const Work wait = [&] { now.synchronize(); };
  const Work ours = is_recorded ? several_times(
                                      1, [&] { recording.replay(steps); }, wait)
                                : several_times(steps, step, wait);

  const raw::Devices devices(group);
  raw::Slabs raw_now(devices, start.size());
  raw::Slabs raw_next(devices, start.size());
  raw_now.scatter(start);
  const auto by_hand = [&](auto depth) {
    const auto two_steps = [&] {
      relax_by_hand<decltype(depth)::value>(devices, raw_now, raw_next, side);
      relax_by_hand<decltype(depth)::value>(devices, raw_next, raw_now, side);
    };
    if (is_recorded) return devices.as_graph(several_times(steps / 2, two_steps, [] {}));
    return several_times(steps / 2, two_steps, [&] { devices.synchronize_all(); });
  };
  return measure_against_fastest({ours, field_like(now, expected, start)},
                                 variants_of_depth<2, 4, 8>(by_hand), field_like(raw_now, expected, start),
                                 {.rounds = setting.rounds(41), .calls_per_run = static_cast<double>(steps)});
}

// ---- Seven points

template <int depth>
__global__ void seven_point(raw::Planes planes, const float* __restrict__ in, float* __restrict__ out) {
  raw::march<depth>(planes, in, out);
}

void apply_laplacian(const pg::NdArray<float, 3>& in, pg::NdArray<float, 3>& out) {
  pg::for_each_point(
      pg::around(in), pg::writing(out),
      [] POLYGPU_DEVICE(const pg::Around<float, 3>& at, float& result) { result = laplacian(at); });
}

Measurement stencil_3d(const Setting& setting) {
  const std::size_t side = side_of(setting, 512, 16);
  const std::size_t calls = setting.length(large_calls);
  const Floats start = random_points(setting, side * side * side);
  Floats expected(start.size());
  bench::apply_laplacian(start, expected, side);
  pg::NdArray<float, 3> in(setting.first(1), pg::NdShape(side, side, side).with_halo(1));
  auto out = pg::NdArray<float, 3>::like(in);
  in.scatter(start);
  const raw::Devices devices(setting.first(1));
  raw::Slabs raw_in(devices, start.size());
  raw::Slabs raw_out(devices, start.size());
  raw_in.scatter(start);
  const raw::Planes planes{nullptr, nullptr, static_cast<int>(side), static_cast<int>(side)};
  const auto by_hand = [&](auto depth) {
    const auto step = [&] {
      constexpr int planes_per_thread = decltype(depth)::value;
      raw::launch<seven_point<planes_per_thread>>(raw::march_grid(planes, planes_per_thread),
                                                  {raw::march_columns, raw::march_rows}, devices.enter(0),
                                                  planes, raw_in[0], raw_out[0]);
    };
    return several_times(calls, step, [&] { devices.synchronize_all(); });
  };
  const Work ours = several_times(calls, [&] { apply_laplacian(in, out); }, [&] { out.synchronize(); });
  return measure_against_fastest({ours, field_like(out, expected, start)},
                                 variants_of_depth<2, 4, 8, 16>(by_hand),
                                 field_like(raw_out, expected, start),
                                 {.rounds = setting.rounds(15), .calls_per_run = static_cast<double>(calls)});
}

}  // namespace

std::vector<Row> stencil_rows() {
  return {{"stencil_2d", 0.97, stencil_2d},
          {"stencil_3d", 0.95, stencil_3d},
          {"steps_queued_8", 0.9, [](const Setting& setting) { return short_steps(setting, false); },
           stepping_devices},
          {"steps_recorded_8", 0.9, [](const Setting& setting) { return short_steps(setting, true); },
           stepping_devices}};
}

}  // namespace bench
