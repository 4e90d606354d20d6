#include "matmul/tile_plan.hpp"

#include <polygpu/launch_shape.hpp>

#include <algorithm>
#include <limits>

namespace polygpu::detail {
namespace {

constexpr std::size_t min_side = 16;
// One slot is being multiplied, one filled, and one takes up the slack.
constexpr std::size_t ring_slots = 3;
constexpr std::size_t widest_panel = 4;

// Costs are counted in the bytes that a device's link would move in that time. These were fitted on an H100.
constexpr double step_cost = 3e6;     // its calls and events
constexpr double threads_cost = 8e6;  // which a product of one step does without
// What nothing overlaps counts for more, so that a plan still holds on a link that is slow or shared.
constexpr double exposed_weight = 1.5;
// Where C has too few elements to fill a large GPU, BLAS turns to kernels that do less for each load.
constexpr double elements_to_fill = 4e6;
constexpr double small_tile_penalty = 1.15;

double real(std::size_t count) { return static_cast<double>(count); }

std::size_t round_up(std::size_t size, std::size_t multiple) { return divide_up(size, multiple) * multiple; }

/// A side that cuts `whole` into so many tiles, rounded up to what BLAS kernels work in.
std::size_t side_for(std::size_t whole, std::size_t tiles) {
  const std::size_t side = divide_up(whole, tiles);
  return std::min(whole, side > 1024 ? round_up(side, 128) : side > min_side ? round_up(side, 4) : side);
}

/// `whole`, about half of it, and so on down to the smallest side.
std::vector<std::size_t> halvings(std::size_t whole) {
  std::vector<std::size_t> sides{whole};
  while (sides.back() > min_side) sides.push_back(side_for(sides.back(), 2));
  return sides;
}

Range part_of(std::size_t whole, std::size_t side, std::size_t index) {
  return {std::min(whole, index * side), std::min(whole, (index + 1) * side)};
}

}  // namespace

TilePlan::TilePlan(TilingProblem problem)
    : problem_(std::move(problem)), tiling_{1, problem_.columns, problem_.depth} {
  const auto& workers = problem_.workers;
  const auto busiest = static_cast<std::size_t>(
      std::ranges::max_element(workers, {}, &TilingProblem::Worker::rows) - workers.begin());
  double least_cost =
      worker_over_budget() ? std::numeric_limits<double>::infinity() : estimated_cost(busiest);
  if (least_cost < threads_cost + 2 * step_cost) return;

  const std::size_t row_halvings = halvings(workers[busiest].rows).size() - 1;
  const std::vector<std::size_t> widths = halvings(problem_.columns);
  const std::vector<std::size_t> depths = halvings(problem_.depth);
  Tiling best =
      worker_over_budget() ? Tiling{std::size_t{1} << row_halvings, widths.back(), depths.back()} : tiling_;
  const auto consider_keeping = [&] {
    for (const auto& [keeps_a, keeps_b] :
         {std::pair{true, true}, {false, true}, {true, false}, {false, false}}) {
      const std::size_t widest =
          keeps_b && tiling_.row_tiles > 1 ? std::min(widest_panel, column_tiles()) : 1;
      for (std::size_t panel = 1; panel <= widest; ++panel) {
        for (const std::size_t c_slots : {ring_slots, ring_slots - 1}) {
          tiling_ = {tiling_.row_tiles, tiling_.columns, tiling_.depth, keeps_a, keeps_b, c_slots, panel};
          const double cost = estimated_cost(busiest);
          if (cost >= least_cost) break;
          if (worker_over_budget()) continue;
          least_cost = cost;
          best = tiling_;
        }
      }
    }
  };
  for (std::size_t halved = 0; halved <= row_halvings; ++halved) {
    for (const std::size_t width : widths) {
      for (const std::size_t depth : depths) {
        tiling_ = {std::size_t{1} << halved, width, depth};
        if (real(steps()) * step_cost >= least_cost) break;
        if (real(steps()) * product_cost(busiest) < least_cost) consider_keeping();
      }
    }
  }
  tiling_ = best;
}

double TilePlan::product_cost(std::size_t worker) const noexcept {
  const TileShape shape = tile(worker);
  const auto [operations_per_byte, depth_overhead, side_overhead] = problem_.speed;
  const double area = (real(shape.rows) + side_overhead) * (real(shape.columns) + side_overhead) *
                      (real(shape.rows) * real(shape.columns) < elements_to_fill ? small_tile_penalty : 1);
  return 2 * area * (real(shape.depth) + depth_overhead) / operations_per_byte;
}

// Each tile of C takes as long as the slowest of its uploads, its products and a download. Nothing overlaps
// the first step's uploads or the last download.
double TilePlan::estimated_cost(std::size_t worker) const noexcept {
  const double a = real(a_ring(worker).slot_bytes);
  // The workers take turns at uploading B, but all wait for the whole of its first tile.
  const double first_b = real(b_ring().slot_bytes);
  const double b = first_b / real(problem_.workers.size());
  const double download = real(c_ring(worker).slot_bytes);
  const double product = product_cost(worker);
  const double depth = real(depth_tiles());
  const double panel = real(tiling_.panel_columns);

  // A panel's tiles in one row share their upload of A.
  const auto later_tile = [&](bool loads_a, bool loads_b) {
    const double uploads = (loads_a ? a / panel : 0) + (loads_b ? b : 0) + step_cost;
    return std::max({depth * uploads, depth * product, download});
  };
  const double other_rows = real(tiling_.row_tiles - 1);
  const double other_columns = real(column_tiles()) - panel;
  return (steps() > 1 ? threads_cost : 0) + exposed_weight * (a + b + step_cost + download) + (first_b - b) +
         (depth - 1) * std::max(a + b + step_cost, product) + product +
         (panel - 1) * later_tile(false, true) + other_rows * panel * later_tile(true, !tiling_.keeps_b) +
         other_columns * later_tile(!tiling_.keeps_a, true) +
         other_rows * other_columns * later_tile(!tiling_.keeps_a, !tiling_.keeps_b);
}

std::optional<std::size_t> TilePlan::worker_over_budget() const {
  for (std::size_t worker = 0; worker < problem_.workers.size(); ++worker) {
    if (memory_bytes(worker) > problem_.workers[worker].memory_bytes) return worker;
  }
  return std::nullopt;
}

std::size_t TilePlan::column_tiles() const noexcept { return divide_up(problem_.columns, tiling_.columns); }

std::size_t TilePlan::depth_tiles() const noexcept { return divide_up(problem_.depth, tiling_.depth); }

Step TilePlan::step(std::size_t index) const noexcept {
  const std::size_t depth = index % depth_tiles();
  const std::size_t c_tile = index / depth_tiles();
  const std::size_t panel = c_tile / (tiling_.row_tiles * tiling_.panel_columns);
  const std::size_t first_column = panel * tiling_.panel_columns;
  const std::size_t width = std::min(tiling_.panel_columns, column_tiles() - first_column);
  const std::size_t in_panel = c_tile - first_column * tiling_.row_tiles;
  const std::size_t row = in_panel / width;
  const std::size_t column = first_column + in_panel % width;
  const std::size_t row_load = tiling_.keeps_a ? row : panel * tiling_.row_tiles + row;
  return {
      .row_tile = row,
      .columns = part_of(problem_.columns, tiling_.columns, column),
      .depth = part_of(problem_.depth, tiling_.depth, depth),
      .a = {row_load * depth_tiles() + depth, column == (tiling_.keeps_a ? 0 : first_column)},
      .b = tiling_.keeps_b ? Step::Tile{column * depth_tiles() + depth, row == 0} : Step::Tile{index, true},
      .c = {c_tile, depth == 0},
      .completes_c = depth + 1 == depth_tiles(),
  };
}

Range TilePlan::rows(std::size_t worker, std::size_t row_tile) const noexcept {
  return part_of(problem_.workers[worker].rows, tile(worker).rows, row_tile);
}

TileShape TilePlan::tile(std::size_t worker) const noexcept {
  return {side_for(problem_.workers[worker].rows, tiling_.row_tiles), tiling_.columns, tiling_.depth};
}

TilePlan::Ring TilePlan::a_ring(std::size_t worker) const noexcept {
  const std::size_t kept = tiling_.panel_columns > 1 ? depth_tiles() : 1;
  const bool keeps_all = tiling_.keeps_a && column_tiles() > 1;
  return {keeps_all ? tiling_.row_tiles * depth_tiles() : std::min(kept + ring_slots - 1, steps()),
          round_up(tile(worker).rows * tiling_.depth * problem_.input_bytes, 256)};
}

TilePlan::Ring TilePlan::b_ring() const noexcept {
  const bool is_reused = tiling_.keeps_b && tiling_.row_tiles > 1;
  return {is_reused ? std::min(tiling_.panel_columns * depth_tiles() + ring_slots - 1,
                               depth_tiles() * column_tiles())
                    : std::min(ring_slots, steps()),
          round_up(tiling_.depth * tiling_.columns * problem_.input_bytes, 256)};
}

TilePlan::Ring TilePlan::c_ring(std::size_t worker) const noexcept {
  return {std::min(tiling_.c_slots, c_tiles()),
          round_up(tile(worker).rows * tiling_.columns * problem_.output_bytes, 256)};
}

std::size_t TilePlan::slot_bytes(std::size_t worker) const noexcept {
  std::size_t bytes = 0;
  for (const Ring& ring : {a_ring(worker), b_ring(), c_ring(worker)}) bytes += ring.slots * ring.slot_bytes;
  return bytes;
}

std::size_t TilePlan::memory_bytes(std::size_t worker) const {
  return problem_.memory_for(worker, slot_bytes(worker), tile(worker));
}

std::vector<std::vector<std::size_t>> find_islands(
    std::size_t workers, const std::function<bool(std::size_t, std::size_t)>& is_direct) {
  std::vector<std::vector<std::size_t>> islands;
  for (std::size_t worker = 0; worker < workers; ++worker) {
    const auto home = std::ranges::find_if(islands, [&](const auto& island) {
      return std::ranges::all_of(
          island, [&](std::size_t member) { return is_direct(member, worker) && is_direct(worker, member); });
    });
    (home != islands.end() ? *home : islands.emplace_back()).push_back(worker);
  }
  return islands;
}

}  // namespace polygpu::detail
