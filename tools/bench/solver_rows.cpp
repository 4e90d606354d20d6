// Conjugate gradients on several devices, as a Recording and as one graph by hand. Both have three kernels
// for an iteration. The one by hand adds up its dot products with atomics, and so needs no kernel to finish
// them.
#include <polygpu/kernel.hpp>
#include <polygpu/recording.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "random_data.hpp"
#include "raw_slabs.hpp"
#include "seven_point.hpp"

namespace bench {
namespace {

using raw::Four;
using Cube = pg::NdArray<float, 3>;

constexpr std::size_t solving_devices = 8;
constexpr int solver_depth = 4;
constexpr unsigned update_threads = 256;
/// Each thread of an update takes so many packs, so that there are fewer atomics.
constexpr unsigned packs_per_thread = 2;

struct Problem {
  std::size_t side;
  std::size_t iterations;
  std::vector<float> right_side;

  [[nodiscard]] float first_residual() const {
    return static_cast<float>(
        std::inner_product(right_side.begin(), right_side.end(), right_side.begin(), 0.0));
  }
};

std::vector<double> solve_on_host(const Problem& problem) {
  std::vector<double> r(problem.right_side.begin(), problem.right_side.end());
  std::vector<double> p = r;
  std::vector<double> q(r.size());
  std::vector<double> x(r.size());
  double residual = problem.first_residual();
  for (std::size_t iteration = 0; iteration < problem.iterations; ++iteration) {
    apply_laplacian(p, q, problem.side);
    const double alpha = residual / std::inner_product(p.begin(), p.end(), q.begin(), 0.0);
    double next_residual = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
      next_residual += r[i] * r[i];
    }
    const double beta = next_residual / std::exchange(residual, next_residual);
    for (std::size_t i = 0; i < x.size(); ++i) p[i] = r[i] + beta * p[i];
  }
  return x;
}

struct LibrarySolver {
  LibrarySolver(const pg::DeviceGroup& group, std::size_t side)
      : x(group, pg::NdShape(side, side, side).with_halo(1)) {}

  void iterate() {
    pg::for_each_point(pg::around(p), pg::writing(q), pg::sum_into(curvature),
                       [] POLYGPU_DEVICE(const pg::Around<float, 3>& at, float& product, float& sum) {
                         product = laplacian(at);
                         sum += at.centre() * product;
                       });
    pg::for_each_point(
        residual, curvature, p, q, pg::updating(x), pg::updating(r), pg::sum_into(next_residual),
        [] POLYGPU_DEVICE(float rr, float pq, float p_i, float q_i, float& x_i, float& r_i, float& sum) {
          x_i += rr / pq * p_i;
          r_i -= rr / pq * q_i;
          sum += r_i * r_i;
        });
    pg::for_each_point(residual, next_residual, r, pg::updating(p),
                       [] POLYGPU_DEVICE(float rr, float next_rr, float r_i, float& p_i) {
                         p_i = r_i + next_rr / rr * p_i;
                       });
  }

  Cube x;
  Cube r = Cube::like(x), p = Cube::like(x), q = Cube::like(x);
  pg::DeviceScalar<float> residual{x}, next_residual{x}, curvature{x};
};

POLYGPU_DEVICE void add_to_total(float own, float* total) {
  const float of_block = pg::block::sum(own);
  if (pg::block::thread() == 0) atomicAdd_system(total, of_block);
}

__global__ void multiply_direction(raw::Planes planes, const float* __restrict__ p, float* __restrict__ q,
                                   float* curvature) {
  add_to_total(raw::march<solver_depth>(planes, p, q), curvature);
}

/// `sums` has the residual, the curvature and the next residual.
__global__ void update_solution(const Four* __restrict__ p, const Four* __restrict__ q, Four* __restrict__ x,
                                Four* __restrict__ r, float* sums) {
  const float alpha = sums[0] / sums[1];
  float own = 0;
  POLYGPU_UNROLL
  for (unsigned turn = 0; turn < packs_per_thread; ++turn) {
    const unsigned i = (blockIdx.x * packs_per_thread + turn) * update_threads + threadIdx.x;
    const Four p_i = p[i], q_i = q[i], x_i = x[i], r_i = r[i];
    const Four next{r_i.x - alpha * q_i.x, r_i.y - alpha * q_i.y, r_i.z - alpha * q_i.z,
                    r_i.w - alpha * q_i.w};
    x[i] = {x_i.x + alpha * p_i.x, x_i.y + alpha * p_i.y, x_i.z + alpha * p_i.z, x_i.w + alpha * p_i.w};
    r[i] = next;
    own += next.x * next.x + next.y * next.y + next.z * next.z + next.w * next.w;
  }
  add_to_total(own, sums + 2);
}

__global__ void update_direction(const Four* __restrict__ r, Four* __restrict__ p, const float* sums) {
  const float beta = sums[2] / sums[0];
  const unsigned i = blockIdx.x * update_threads + threadIdx.x;
  const Four r_i = r[i], p_i = p[i];
  p[i] = {r_i.x + beta * p_i.x, r_i.y + beta * p_i.y, r_i.z + beta * p_i.z, r_i.w + beta * p_i.w};
}

struct SolverByHand {
  SolverByHand(const pg::DeviceGroup& group, const Problem& problem)
      : devices(group), side(problem.side), sums(devices.stream(0), 2 * problem.iterations + 1) {}

  void iterate(std::size_t iteration) {
    float* own_sums = sums.data() + 2 * iteration;
    const std::size_t count = side / devices.size();
    const std::size_t packs = count * side * side / 4;
    const auto fours = [](float* floats) { return reinterpret_cast<Four*>(floats); };
    const auto join_all = [&] {
      devices.join_at_first();
      devices.fork_from_first();
    };
    devices.join_neighbours();
    for (std::size_t place = 0; place < devices.size(); ++place) {
      const raw::Planes planes{place > 0 ? p[place - 1] + (count - 1) * side * side : nullptr,
                               place + 1 < devices.size() ? p[place + 1] : nullptr, static_cast<int>(count),
                               static_cast<int>(side)};
      raw::launch<multiply_direction>(raw::march_grid(planes, solver_depth),
                                      {raw::march_columns, raw::march_rows}, devices.enter(place), planes,
                                      p[place], q[place], own_sums + 1);
    }
    join_all();
    for (std::size_t place = 0; place < devices.size(); ++place) {
      raw::launch<update_solution>(packs / update_threads / packs_per_thread, update_threads,
                                   devices.enter(place), fours(p[place]), fours(q[place]), fours(x[place]),
                                   fours(r[place]), own_sums);
    }
    join_all();
    for (std::size_t place = 0; place < devices.size(); ++place)
      raw::launch<update_direction>(packs / update_threads, update_threads, devices.enter(place),
                                    fours(r[place]), fours(p[place]), own_sums);
  }

  raw::Devices devices;
  std::size_t side;
  pg::DeviceBuffer<float> sums;
  raw::Slabs x{devices, side* side* side}, r{devices, side* side* side}, p{devices, side* side* side},
      q{devices, side* side* side};
};

/// `reset_sums` must wait for the devices.
template <class Solver>
Side solving(const Work& run, Solver& solver, const Problem& problem, const std::vector<double>& expected,
             const Work& reset_sums) {
  const auto start_again = [&, reset_sums] {
    solver.x.scatter(std::vector<float>(expected.size()));
    solver.r.scatter(problem.right_side);
    solver.p.scatter(problem.right_side);
    reset_sums();
  };
  const auto is_right = [&] {
    std::vector<float> found(expected.size());
    solver.x.gather(found);
    const double tolerance = 1e-3 * std::ranges::max(expected);
    return std::ranges::equal(found, expected,
                              [&](double one, double other) { return std::abs(one - other) < tolerance; });
  };
  return {run, {start_again, is_right}, start_again};
}

Measurement conjugate_gradients(const Setting& setting) {
  constexpr std::size_t side_granule = solving_devices * solver_depth;
  const pg::DeviceGroup group = setting.first(solving_devices);
  const std::size_t side = pg::divide_up(setting.length(256), side_granule) * side_granule;
  const Problem problem{side, 2 * setting.length(20),
                        to_host(random_floats(pg::Stream(group.primary()), side * side * side, 1))};
  const float first_residual = problem.first_residual();

  LibrarySolver ours(group, side);
  pg::Recording recording(
      group, [&] { ours.iterate(); },
      {.swaps = {{ours.residual, ours.next_residual}}, .steps_per_graph = problem.iterations});
  if (!recording.is_graph()) throw Skipped(recording.reason());
  const auto replay = [&] {
    recording.replay(problem.iterations);
    ours.x.synchronize();
  };
  const auto reset_ours = [&] {
    ours.residual.set(first_residual);
    ours.x.synchronize();
  };

  SolverByHand theirs(group, problem);
  const Work graph = theirs.devices.as_graph([&] {
    for (std::size_t iteration = 0; iteration < problem.iterations; ++iteration) theirs.iterate(iteration);
  });
  const auto reset_theirs = [&] {
    pg::fill(theirs.sums.stream(), theirs.sums, 0);
    pg::fill(theirs.sums.stream(), theirs.sums.subspan(0, 1), first_residual);
    theirs.devices.synchronize_all();
  };
  const std::vector<double> expected = solve_on_host(problem);
  return measure(solving(replay, ours, problem, expected, reset_ours),
                 solving(graph, theirs, problem, expected, reset_theirs),
                 {.rounds = setting.rounds(15), .calls_per_run = static_cast<double>(problem.iterations)});
}

}  // namespace

std::vector<Row> solver_rows() { return {{"solver_8", 0.9, conjugate_gradients, solving_devices}}; }

}  // namespace bench
