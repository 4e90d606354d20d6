#include "matmul/tile_plan.hpp"

#include <polygpu/launch_shape.hpp>

#include <algorithm>
#include <limits>

#include "matmul/ranges.hpp"

namespace polygpu::detail {
namespace {

constexpr std::size_t min_tile_side = 16;    // elements
constexpr std::size_t slot_alignment = 256;  // bytes
// One slot is being multiplied, one filled, and one takes up the slack.
constexpr std::size_t ring_slots = 3;
constexpr std::size_t widest_panel = 4;  // columns of tiles
// A lead-in takes an eighth of the depth.
constexpr std::size_t lead_in_fraction = 8;
constexpr std::size_t least_depth_for_lead_in = 8192;

// Costs are counted in the bytes that a device's link would move in that time. These were fitted on an H100.
constexpr double step_cost = 3e6;     // the calls and events of a step
constexpr double line_cost = 4096;    // each line of a pitched copy
constexpr double threads_cost = 8e6;  // starting the threads, which a product of one step does without
// What nothing overlaps counts for more, so that a plan still holds on a link that is slow or shared.
constexpr double exposed_weight = 1.5;
// A copy that is hidden still slows the products beside it, by this much of its own time.
constexpr double hidden_copy_weight = 0.1;
// Partitions share the copy engines, where a copy that waits for a product holds up the others' copies. That
// costs about so many products.
constexpr double held_up_products = 1;
// Where C has too few elements to fill a large GPU, BLAS turns to kernels that do less for each load.
constexpr double elements_of_full_speed_tile = 4e6;
constexpr double small_tile_penalty = 1.15;

double as_double(std::size_t count) { return static_cast<double>(count); }

/// A side that cuts `whole` into so many tiles, rounded up to what BLAS kernels work in.
std::size_t tile_side(std::size_t whole, std::size_t tiles) {
  const std::size_t side = divide_up(whole, tiles);
  if (side <= min_tile_side) return side;
  constexpr std::size_t large_side = 1024;
  constexpr std::size_t multiple_when_large = 128;
  constexpr std::size_t multiple_when_small = 4;
  const std::size_t multiple = side > large_side ? multiple_when_large : multiple_when_small;
  return std::min(whole, round_up_to_multiple(side, multiple));
}

/// `whole`, about half of it, and so on down to the smallest side.
std::vector<std::size_t> halved_sides(std::size_t whole) {
  std::vector<std::size_t> sides{whole};
  while (sides.back() > min_tile_side) sides.push_back(tile_side(sides.back(), 2));
  return sides;
}

/// Of a tile of a matrix with so many rows and columns. Whole lines make one long run.
double copy_cost(std::size_t rows, std::size_t columns, std::size_t all_rows, std::size_t all_columns,
                 std::size_t element_bytes, std::optional<Layout> pitched) {
  std::size_t lines = 0;
  if (pitched == Layout::row_major && columns < all_columns) lines = rows;
  if (pitched == Layout::column_major && rows < all_rows) lines = columns;
  return as_double(rows * columns * element_bytes) + as_double(lines) * line_cost;
}

Range tile_range(std::size_t whole, std::size_t side, std::size_t index) {
  return {std::min(whole, index * side), std::min(whole, (index + 1) * side)};
}

}  // namespace

// Starts from a single tile, and tries every halving of each of its three sides. The worker with the most
// rows takes the longest, so its cost is the plan's.
TilePlan::TilePlan(TilingProblem problem)
    : problem_(std::move(problem)),
      tiling_{.row_tiles = 1, .columns = problem_.columns, .depth = problem_.depth} {
  const auto& workers = problem_.workers;
  const auto busiest = static_cast<std::size_t>(
      std::ranges::max_element(workers, {}, &TilingProblem::Worker::rows) - workers.begin());
  const bool one_tile_fits = !worker_over_budget();
  Candidate best{.tiling = tiling_, .cost = std::numeric_limits<double>::infinity()};
  if (one_tile_fits) best.cost = estimated_cost(busiest);
  constexpr double least_cost_of_two_steps = threads_cost + 2 * step_cost;
  if (best.cost < least_cost_of_two_steps) return;

  // If nothing fits, the smallest tiles are what is left.
  if (!one_tile_fits) {
    best.tiling = {.row_tiles = std::size_t{1} << (halved_sides(workers[busiest].rows).size() - 1),
                   .columns = halved_sides(problem_.columns).back(),
                   .depth = halved_sides(problem_.depth).back()};
  }
  try_tiles(0, busiest, best);
  if (problem_.depth >= least_depth_for_lead_in)
    try_tiles(tile_side(problem_.depth, lead_in_fraction), busiest, best);
  tiling_ = best.tiling;
}

void TilePlan::try_tiles(std::size_t lead_in_depth, std::size_t busiest, Candidate& best) {
  const std::size_t row_halvings = halved_sides(problem_.workers[busiest].rows).size() - 1;
  const std::vector<std::size_t> widths = halved_sides(problem_.columns);
  const std::vector<std::size_t> depths = halved_sides(problem_.depth - lead_in_depth);
  for (std::size_t halved = 0; halved <= row_halvings; ++halved) {
    for (const std::size_t width : widths) {
      for (const std::size_t depth : depths) {
        tiling_ = {.row_tiles = std::size_t{1} << halved,
                   .columns = width,
                   .depth = depth,
                   .lead_in_depth = lead_in_depth};
        // Shallower tiles only add steps.
        if (depth < lead_in_depth || as_double(steps()) * step_cost >= best.cost) break;
        if (as_double(c_tiles() * depth_tiles()) * product_cost(tile(busiest)) < best.cost)
          try_ways_to_keep_tiles(busiest, best);
      }
    }
  }
}

void TilePlan::try_ways_to_keep_tiles(std::size_t busiest, Candidate& best) {
  for (const auto& [keeps_a, keeps_b] :
       {std::pair{true, true}, {false, true}, {true, false}, {false, false}}) {
    if (tiling_.lead_in_depth != 0 && !(keeps_a && keeps_b)) break;
    tiling_.keeps_a = keeps_a;
    tiling_.keeps_b = keeps_b;
    const bool has_panels = keeps_b && tiling_.row_tiles > 1;
    const std::size_t widest = has_panels ? std::min(widest_panel, column_tiles()) : 1;
    for (std::size_t panel = 1; panel <= widest; ++panel) {
      tiling_.panel_columns = panel;
      // One slot fewer costs the same by the estimate, and may fit where the full ring does not.
      for (const std::size_t c_slots : {ring_slots, ring_slots - 1}) {
        tiling_.c_slots = c_slots;
        const double cost = estimated_cost(busiest);
        if (cost >= best.cost) break;
        if (!worker_over_budget()) best = {.tiling = tiling_, .cost = cost};
      }
    }
  }
}

// A multiplication and an addition for each term.
double TilePlan::product_cost(TileShape shape) const noexcept {
  const auto [operations_per_byte, depth_overhead, side_overhead] = problem_.speed;
  const bool is_small = as_double(shape.rows) * as_double(shape.columns) < elements_of_full_speed_tile;
  const double area = (as_double(shape.rows) + side_overhead) * (as_double(shape.columns) + side_overhead) *
                      (is_small ? small_tile_penalty : 1);
  return 2 * area * (as_double(shape.depth) + depth_overhead) / operations_per_byte;
}

// Each tile of C takes as long as the slowest of its uploads, its products and a download. Nothing overlaps
// the first step's uploads.
TilePlan::PassCost TilePlan::pass_cost(std::size_t worker, std::size_t depth, std::size_t layers,
                                       double download) const noexcept {
  const TileShape shape{tile(worker).rows, tiling_.columns, depth};
  const double a = copy_cost(shape.rows, depth, problem_.workers[worker].rows, problem_.depth,
                             problem_.input_bytes, problem_.pitched_a);
  // The workers take turns at uploading B, but all wait for the whole of its first tile. That has a shared
  // link to itself.
  const double whole_b = copy_cost(depth, shape.columns, problem_.depth, problem_.columns,
                                   problem_.input_bytes, problem_.pitched_b);
  const double b = whole_b / as_double(problem_.workers.size());
  const double first_b = problem_.share_one_link ? b : whole_b;
  const double product = product_cost(shape);
  const double steps_in_tile = as_double(layers);
  const double panel = as_double(tiling_.panel_columns);

  // A panel's tiles in one row share their upload of A.
  const auto later_tile = [&](bool loads_a, bool loads_b) {
    const double uploads = (loads_a ? a / panel : 0) + (loads_b ? b : 0) + step_cost;
    return std::max({steps_in_tile * uploads, steps_in_tile * product, download});
  };
  const double other_rows = as_double(tiling_.row_tiles - 1);
  const double other_columns = as_double(column_tiles()) - panel;
  const bool reloads_a = !tiling_.keeps_a;
  const bool reloads_b = !tiling_.keeps_b;

  double cost = exposed_weight * (a + b + step_cost);
  // The first tile of C.
  cost += first_b - b;
  cost += (steps_in_tile - 1) * std::max(a + b + step_cost, product);
  cost += product;
  // The rest of the first panel: its first row of tiles, and its other rows.
  cost += (panel - 1) * later_tile(/*loads_a=*/false, /*loads_b=*/true);
  cost += other_rows * panel * later_tile(/*loads_a=*/true, reloads_b);
  // The other panels: their first row of tiles, and their other rows.
  cost += other_columns * later_tile(reloads_a, /*loads_b=*/true);
  cost += other_rows * other_columns * later_tile(reloads_a, reloads_b);
  return {.all = cost,
          .steady = as_double(c_tiles()) * later_tile(/*loads_a=*/false, /*loads_b=*/false),
          .uploads = steps_in_tile * (as_double(tiling_.row_tiles) * a + as_double(column_tiles()) * b)};
}

double TilePlan::estimated_cost(std::size_t worker) const noexcept {
  const double download = copy_cost(tile(worker).rows, tiling_.columns, problem_.workers[worker].rows,
                                    problem_.columns, problem_.output_bytes, problem_.pitched_c);
  const PassCost main = pass_cost(worker, tiling_.depth, depth_tiles(), download);
  double cost = (steps() > 1 ? threads_cost : 0) + exposed_weight * download;
  cost += hidden_copy_weight * (main.uploads + as_double(c_tiles()) * download);
  if (problem_.share_one_link && workers() > 1) cost += held_up_products * product_cost(tile(worker));
  if (tiling_.lead_in_depth == 0) return cost + main.all;
  // The link's spare time during the lead-in goes to the main pass.
  const PassCost lead_in = pass_cost(worker, tiling_.lead_in_depth, 1, 0);
  cost += lead_in.all + hidden_copy_weight * lead_in.uploads;
  return cost + std::max(main.steady, main.all - (lead_in.all - lead_in.uploads));
}

std::optional<std::size_t> TilePlan::worker_over_budget() const {
  for (std::size_t worker = 0; worker < problem_.workers.size(); ++worker) {
    if (memory_bytes(worker) > problem_.workers[worker].memory_bytes) return worker;
  }
  return std::nullopt;
}

std::size_t TilePlan::column_tiles() const noexcept { return divide_up(problem_.columns, tiling_.columns); }

std::size_t TilePlan::depth_tiles() const noexcept {
  return divide_up(problem_.depth - tiling_.lead_in_depth, tiling_.depth);
}

Step TilePlan::step_of_pass(std::size_t index, Range depth, std::size_t side) const noexcept {
  const std::size_t layers = divide_up(depth.size(), side);
  const std::size_t layer = index % layers;
  const std::size_t c_tile = index / layers;
  const std::size_t panel = c_tile / (tiling_.row_tiles * tiling_.panel_columns);
  const std::size_t first_column = panel * tiling_.panel_columns;
  const std::size_t width = std::min(tiling_.panel_columns, column_tiles() - first_column);
  const std::size_t in_panel = c_tile - first_column * tiling_.row_tiles;
  const std::size_t row = in_panel / width;
  const std::size_t column = first_column + in_panel % width;
  const std::size_t row_load = tiling_.keeps_a ? row : panel * tiling_.row_tiles + row;
  const std::size_t column_that_loads_a = tiling_.keeps_a ? 0 : first_column;
  Step::Tile b{.number = index, .is_new = true};
  if (tiling_.keeps_b) b = {.number = column * layers + layer, .is_new = row == 0};
  const Range in_pass = tile_range(depth.size(), side, layer);
  const Range in_depth{depth.begin + in_pass.begin, depth.begin + in_pass.end};
  return {
      .row_tile = row,
      .columns = tile_range(problem_.columns, tiling_.columns, column),
      .depth = in_depth,
      .a = {.number = row_load * layers + layer, .is_new = column == column_that_loads_a},
      .b = b,
      .c = {.number = c_tile, .is_new = in_depth.begin == 0},
      .completes_c = in_depth.end == problem_.depth,
  };
}

Step TilePlan::step(std::size_t index) const noexcept {
  const std::size_t lead_in = tiling_.lead_in_depth;
  if (index < lead_in_steps()) return step_of_pass(index, {0, lead_in}, lead_in);
  Step later = step_of_pass(index - lead_in_steps(), {lead_in, problem_.depth}, tiling_.depth);
  if (lead_in == 0) return later;
  later.a.number += tiling_.row_tiles;
  later.b.number += column_tiles();
  return later;
}

Step TilePlan::last_step_of(std::size_t c_tile) const noexcept {
  return step(lead_in_steps() + (c_tile + 1) * depth_tiles() - 1);
}

Range TilePlan::rows(std::size_t worker, std::size_t row_tile) const noexcept {
  return tile_range(problem_.workers[worker].rows, tile(worker).rows, row_tile);
}

TileShape TilePlan::tile(std::size_t worker) const noexcept {
  return {tile_side(problem_.workers[worker].rows, tiling_.row_tiles), tiling_.columns, tiling_.depth};
}

TilePlan::Ring TilePlan::a_ring(std::size_t worker) const noexcept {
  const std::size_t kept = tiling_.panel_columns > 1 ? depth_tiles() : 1;
  const bool keeps_all = tiling_.keeps_a && column_tiles() > 1;
  const std::size_t all_tiles = tiling_.row_tiles * (depth_tiles() + (tiling_.lead_in_depth != 0 ? 1 : 0));
  return {.slots = keeps_all ? all_tiles : std::min(kept + ring_slots - 1, steps()),
          .slot_bytes =
              round_up_to_multiple(tile(worker).rows * tiling_.depth * problem_.input_bytes, slot_alignment)};
}

TilePlan::Ring TilePlan::b_ring() const noexcept {
  const bool is_reused = tiling_.keeps_b && tiling_.row_tiles > 1;
  const std::size_t kept = is_reused ? tiling_.panel_columns * depth_tiles() : 1;
  const std::size_t loads = is_reused ? steps() / tiling_.row_tiles : steps();
  // The first deep tile takes long to come, so it should not have to wait for a late tile of the lead-in to
  // leave.
  const std::size_t spare = tiling_.lead_in_depth != 0 ? ring_slots : ring_slots - 1;
  return {.slots = std::min(kept + spare, loads),
          .slot_bytes =
              round_up_to_multiple(tiling_.depth * tiling_.columns * problem_.input_bytes, slot_alignment)};
}

TilePlan::Ring TilePlan::c_ring(std::size_t worker) const noexcept {
  return {.slots = tiling_.lead_in_depth != 0 ? c_tiles() : std::min(tiling_.c_slots, c_tiles()),
          .slot_bytes = round_up_to_multiple(tile(worker).rows * tiling_.columns * problem_.output_bytes,
                                             slot_alignment)};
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
    if (home != islands.end()) {
      home->push_back(worker);
    } else {
      islands.push_back({worker});
    }
  }
  return islands;
}

}  // namespace polygpu::detail
