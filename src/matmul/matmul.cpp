// Checks a product over a group, deals its rows out, and finds a plan that fits the devices' memory.
#include <polygpu/matmul.hpp>
#include <polygpu/trace.hpp>
#include <polygpu/units.hpp>

#include <algorithm>

#include "matmul/executor.hpp"
#include "runtime/device/device_state.hpp"
#include "support/log.hpp"

namespace polygpu::detail {
namespace {

// An H100's speeds on PCIe 5, tuned together with the costs in tile_plan.cpp. They serve for every GPU:
// slower cards tend to sit on slower links, and a plan is not sensitive to them. ProductSpeed gives the
// units.
constexpr ProductSpeed plain_speed_on_h100{
    .operations_per_byte = 1125, .depth_overhead = 200, .side_overhead = 8};
constexpr ProductSpeed split_speed_on_h100{
    .operations_per_byte = 3600, .depth_overhead = 2500, .side_overhead = 300};
constexpr ProductSpeed speed_of_16_bits_on_h100{
    .operations_per_byte = 12000, .depth_overhead = 500, .side_overhead = 64};
/// Tiles from pageable memory are staged, and travel at about half the link's speed.
constexpr double pageable_link_slowdown = 2;

/// Of a device's free memory, how much a product takes at most.
constexpr std::size_t usable_tenths_of_memory = 9;

/// All that is left to do when A B is empty or does not count.
template <class Real>
void scale_on_host(const RawMatrix& matrix, double beta) {
  const auto c = Access::make<MatrixView<Real>>(matrix.is_row_major() ? matrix : matrix.transposed());
  for (std::size_t row = 0; row < c.rows() && c.columns() != 0; ++row) {
    for (std::size_t column = 0; column < c.columns(); ++column)
      c(row, column) = beta == 0 ? 0 : static_cast<Real>(beta) * c(row, column);
  }
}

std::size_t matmul_memory_bytes(const Assignment& assignment, std::size_t slot_bytes, const TileShape& tile) {
  const std::size_t slots = Pool::round_up(slot_bytes);
  if (!assignment.method.tries_split()) return slots;
  // Scratch for each of the two compute streams, and a counter.
  return slots +
         2 * Pool::round_up(
                 split_scratch_bytes(assignment.method.split, tile.rows, tile.columns, tile.depth)) +
         Pool::round_up(1);
}

ProductSpeed speed_from_pinned_memory(Scalar input, Method method) {
  if (method.tries_split()) return split_speed_on_h100;
  const bool is_16_bit = input == Scalar::float16 || input == Scalar::bfloat16;
  if (is_16_bit) return speed_of_16_bits_on_h100;
  return plain_speed_on_h100;
}

ProductSpeed product_speed(const Product& product, Method method) {
  ProductSpeed speed = speed_from_pinned_memory(product.input, method);
  const bool is_pageable = product.a.space == MemorySpace::host || product.b.space == MemorySpace::host;
  if (is_pageable) speed.operations_per_byte *= pageable_link_slowdown;
  return speed;
}

std::optional<Layout> layout_if_pinned(const RawMatrix& matrix) {
  return matrix.space == MemorySpace::pinned ? std::optional(matrix.layout) : std::nullopt;
}

bool are_on_one_gpu(const std::vector<Assignment>& assignments) {
  return std::ranges::all_of(assignments, [&](const Assignment& other) {
    return &state_of(other.device).gpu == &state_of(assignments[0].device).gpu;
  });
}

TilePlan make_tile_plan(const std::vector<Assignment>& assignments, const Product& product,
                        std::size_t limit) {
  const auto memory_for = [&](std::size_t worker, std::size_t slot_bytes, const TileShape& tile) {
    return matmul_memory_bytes(assignments[worker], slot_bytes, tile);
  };
  TilingProblem problem{.workers = {},
                        .columns = product.b.columns,
                        .depth = product.b.rows,
                        .input_bytes = product.a.element_bytes,
                        .output_bytes = product.c.element_bytes,
                        .speed = product_speed(product, assignments[0].method),
                        .memory_for = memory_for,
                        .pitched_a = layout_if_pinned(product.a),
                        .pitched_b = layout_if_pinned(product.b),
                        .pitched_c = layout_if_pinned(product.c),
                        .share_one_link = are_on_one_gpu(assignments)};
  for (const Assignment& assignment : assignments)
    problem.workers.push_back({.rows = assignment.rows.size(), .memory_bytes = limit});
  TilePlan plan(problem);

  // Asking a driver for its free memory takes longer than a small product, so the pool's cache is asked
  // first.
  bool is_short = false;
  for (std::size_t worker = 0; worker < assignments.size(); ++worker) {
    Pool& pool = state_of(assignments[worker].device).memory;
    const bool is_cached = plan.memory_bytes(worker) <= pool.cached_bytes();
    const std::size_t room =
        is_cached ? pool.cached_bytes() : usable_device_bytes(assignments[worker].device);
    problem.workers[worker].memory_bytes = std::min(limit, room);
    is_short = is_short || plan.memory_bytes(worker) > room;
  }
  if (is_short) plan = TilePlan(problem);
  if (const auto worker = plan.worker_over_budget()) {
    report_no_room_for_tiles(assignments[*worker].device, plan.memory_bytes(*worker), limit,
                             problem.workers[*worker].memory_bytes);
  }
  const TileShape tile = plan.tile(0);
  log(LogLevel::debug, "matmul in ", plan.steps(), " steps of ", tile.rows, " x ", tile.columns, " x ",
      tile.depth);
  return plan;
}

}  // namespace

void report_no_room_for_tiles(Device device, std::size_t needed, std::size_t limit, std::size_t budget) {
  const Operation operation("matmul", state_of(device));
  const std::string cause = "the smallest tiles need " + format_bytes(needed) + " of device memory, but ";
  if (needed > limit) operation.reject(cause, "the memory limit is ", format_bytes(limit));
  operation.fail(cause + "only " + format_bytes(budget) + " is free",
                 {needed, budget, operation.device().memory.statistics().held_bytes});
}

std::size_t usable_device_bytes(Device device) {
  return state_of(device).memory.available_bytes() / 10 * usable_tenths_of_memory;
}

MatmulReport matmul(const DeviceGroup& group, const Product& product, const MatmulOptions& options) {
  const TraceRange range("matmul");
  check_product("matmul", product, options.precision);
  const auto& [input, a, b, c] = product;
  if (a.space == MemorySpace::device || b.space == MemorySpace::device || c.space == MemorySpace::device) {
    reject("matmul: the matrices must be in host memory; use gemm() for those on a device");
  }
  const std::vector<Share> shares = options.distribution.split(c.rows, group);
  const bool needs_devices = c.columns != 0 && a.columns != 0 && options.alpha != 0;
  MatmulReport report{std::vector<MatmulReport::DeviceWork>(group.size())};
  std::vector<Assignment> assignments;
  for (std::size_t place = 0; place < group.size(); ++place) {
    report.devices[place].rows = shares[place].size();
    if (shares[place].empty() || !needs_devices) continue;
    const Method method = choose_method(group[place], product, options.kernel, options.precision);
    report.devices[place].kernel = method.kernel_name();
    assignments.push_back({group[place], shares[place], method, report.devices[place]});
  }

  if (assignments.empty() && input == Scalar::float64) {
    scale_on_host<double>(c, options.beta);
  } else if (assignments.empty()) {
    scale_on_host<float>(c, options.beta);
  } else {
    const TilePlan plan =
        make_tile_plan(assignments, product, options.memory_limit.value_or(Pool::unlimited));
    for (std::size_t worker = 0; worker < assignments.size(); ++worker)
      assignments[worker].report.memory_bytes = plan.memory_bytes(worker);
    execute(plan, assignments, product, options);
  }
  if (options.progress) options.progress(1);
  return report;
}

}  // namespace polygpu::detail
