#include "matmul/tile_plan.hpp"

#include <polygpu/launch_shape.hpp>

#include <algorithm>
#include <cstdlib>

namespace polygpu::detail {
namespace {

inline std::size_t knob(const char* name, std::size_t fallback) {
  const char* v = std::getenv(name);
  return v ? std::strtoull(v, nullptr, 10) : fallback;
}  // KNOB

// Nothing overlaps the first upload and the last download, so a step should be a small part of the whole; but
// it must be large enough to fill a GPU and to be worth its calls.
#define parts_of_whole knob("K_PARTS", 16)
#define min_step_bytes (knob("K_MINSTEP", 12) << 20)
#define max_step_bytes (knob("K_MAXSTEP", 192) << 20)
constexpr std::size_t min_side = 16;
// One slot is being multiplied, one filled, and one takes up the slack.
constexpr std::size_t ring_slots = 3;

std::size_t round_up(std::size_t size, std::size_t multiple) { return divide_up(size, multiple) * multiple; }

/// A side that cuts `whole` into so many tiles, rounded up to what BLAS kernels work in.
std::size_t side_for(std::size_t whole, std::size_t tiles) {
  const std::size_t side = divide_up(whole, tiles);
  return std::min(whole, side > 1024 ? round_up(side, 128) : side > min_side ? round_up(side, 4) : side);
}

Range part_of(std::size_t whole, std::size_t side, std::size_t index) {
  return {std::min(whole, index * side), std::min(whole, (index + 1) * side)};
}

}  // namespace

TilePlan::TilePlan(TilingProblem problem)
    : problem_(std::move(problem)), tile_columns_(problem_.columns), tile_depth_(problem_.depth) {
  const auto& workers = problem_.workers;
  const auto busiest = static_cast<std::size_t>(
      std::ranges::max_element(workers, {}, &TilingProblem::Worker::rows) - workers.begin());
  const std::size_t wanted = std::clamp(step_bytes(busiest) / parts_of_whole, min_step_bytes, max_step_bytes);
  while (step_bytes(busiest) > wanted) halve_longest_side(busiest);
  while (!fits_keeping_most() && halve_longest_side(worker_over_budget().value_or(0))) {
  }
}

bool TilePlan::halve_longest_side(std::size_t worker) {
  const TileShape shape = tile(worker);
  const std::size_t longest = std::max({shape.rows, shape.columns, shape.depth});
  if (longest <= min_side) return false;
  if (shape.columns == longest) {
    tile_columns_ = side_for(shape.columns, 2);
  } else if (shape.rows == longest) {
    row_tiles_ *= 2;
  } else {
    tile_depth_ = side_for(shape.depth, 2);
  }
  return true;
}

// A is given up first: sending it again loads one device's link, and sending B again loads them all.
bool TilePlan::fits_keeping_most() {
  for (const int kept : {2, 1, 0}) {
    keeps_a_ = kept >= 2;
    keeps_b_ = kept >= 1;
    if (!worker_over_budget()) return true;
  }
  return false;
}

std::optional<std::size_t> TilePlan::worker_over_budget() const {
  for (std::size_t worker = 0; worker < problem_.workers.size(); ++worker) {
    if (memory_bytes(worker) > problem_.workers[worker].memory_bytes) return worker;
  }
  return std::nullopt;
}

std::size_t TilePlan::column_tiles() const noexcept { return divide_up(problem_.columns, tile_columns_); }

std::size_t TilePlan::depth_tiles() const noexcept { return divide_up(problem_.depth, tile_depth_); }

Step TilePlan::step(std::size_t index) const noexcept {
  const std::size_t depth = index % depth_tiles();
  const std::size_t c_tile = index / depth_tiles();
  const std::size_t row = c_tile % row_tiles_;
  const std::size_t column = c_tile / row_tiles_;
  return {
      .row_tile = row,
      .columns = part_of(problem_.columns, tile_columns_, column),
      .depth = part_of(problem_.depth, tile_depth_, depth),
      .a = keeps_a_ ? Step::Tile{row * depth_tiles() + depth, column == 0} : Step::Tile{index, true},
      .b = keeps_b_ ? Step::Tile{column * depth_tiles() + depth, row == 0} : Step::Tile{index, true},
      .c = {c_tile, depth == 0},
      .completes_c = depth + 1 == depth_tiles(),
  };
}

Range TilePlan::rows(std::size_t worker, std::size_t row_tile) const noexcept {
  return part_of(problem_.workers[worker].rows, tile(worker).rows, row_tile);
}

TileShape TilePlan::tile(std::size_t worker) const noexcept {
  return {side_for(problem_.workers[worker].rows, row_tiles_), tile_columns_, tile_depth_};
}

std::size_t TilePlan::step_bytes(std::size_t worker) const noexcept {
  return a_ring(worker).slot_bytes + b_ring().slot_bytes + c_ring(worker).slot_bytes;
}

TilePlan::Ring TilePlan::a_ring(std::size_t worker) const noexcept {
  const bool is_reused = keeps_a_ && column_tiles() > 1;
  return {is_reused ? row_tiles_ * depth_tiles() : std::min(ring_slots, steps()),
          round_up(tile(worker).rows * tile_depth_ * problem_.input_bytes, 256)};
}

TilePlan::Ring TilePlan::b_ring() const noexcept {
  const bool is_reused = keeps_b_ && row_tiles_ > 1;
  return {is_reused ? std::min(depth_tiles() + ring_slots - 1, depth_tiles() * column_tiles())
                    : std::min(ring_slots, steps()),
          round_up(tile_depth_ * tile_columns_ * problem_.input_bytes, 256)};
}

TilePlan::Ring TilePlan::c_ring(std::size_t worker) const noexcept {
  return {std::min(ring_slots, c_tiles()),
          round_up(tile(worker).rows * tile_columns_ * problem_.output_bytes, 256)};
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
