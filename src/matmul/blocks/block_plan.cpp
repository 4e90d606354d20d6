#include "matmul/blocks/block_plan.hpp"

#include <polygpu/launch_shape.hpp>

#include <algorithm>
#include <limits>

#include "matmul/ranges.hpp"

namespace polygpu::detail {
namespace {

constexpr std::size_t most_blocks_for_overlap = 8;
/// A C with too few rows for that is cut across its columns, into blocks of at least so many times as many.
constexpr std::size_t overlap_columns_per_row = 4;
constexpr std::size_t block_alignment = 64;  // bytes

// Costs are counted in the bytes that a file gives in that time.
constexpr double cost_of_run = 4096;  // a system call, and the rest of a page
constexpr double cost_of_block_step = 1e6;
constexpr double cost_of_device_byte = 0.1;

/// The next number of blocks to try for a side: about a quarter more, and so many that they get shorter.
std::size_t more_blocks(std::size_t count, std::size_t side) {
  const std::size_t length = divide_up(side, count);
  if (length <= 1) return SIZE_MAX;
  return divide_up(side, length - std::max<std::size_t>(1, length / 5));
}

TilePlan::Ring ring_for(std::size_t blocks, std::size_t block_bytes) {
  return {.slots = std::min<std::size_t>(blocks, 2),
          .slot_bytes = round_up_to_multiple(block_bytes, block_alignment)};
}

}  // namespace

BlockPlan::BlockPlan(const BlockProblem& problem) : problem_(problem) {
  const auto [rows, columns, depth] = problem.size;
  const auto blocks_for_overlap = [&](std::size_t side) {
    return std::clamp<std::size_t>(side / problem.least_rows_of_overlap, 1, most_blocks_for_overlap);
  };
  const std::size_t fewest_down = blocks_for_overlap(rows);
  const std::size_t fewest_across =
      fewest_down > 1 ? 1 : blocks_for_overlap(columns / overlap_columns_per_row);

  TileShape best{};
  double least_cost = std::numeric_limits<double>::infinity();
  for (std::size_t across = fewest_across; across != SIZE_MAX; across = more_blocks(across, columns)) {
    for (std::size_t layers = 1; layers != SIZE_MAX; layers = more_blocks(layers, depth)) {
      counts_ = {.rows = fewest_down, .columns = across, .depth = layers};
      while (counts_.rows != SIZE_MAX && bytes() > problem.limit_bytes)
        counts_.rows = more_blocks(counts_.rows, rows);
      if (counts_.rows == SIZE_MAX || cost() >= least_cost) continue;
      least_cost = cost();
      best = counts_;
    }
  }
  counts_ = best;
}

TileShape BlockPlan::block() const noexcept {
  const auto [rows, columns, depth] = problem_.size;
  return {divide_up(rows, counts_.rows), divide_up(columns, counts_.columns),
          divide_up(depth, counts_.depth)};
}

// How often each is gone through.
std::size_t BlockPlan::a_reads() const noexcept {
  return counts_.rows * counts_.depth == 1 ? 1 : counts_.columns;
}
std::size_t BlockPlan::b_reads() const noexcept { return counts_.depth == 1 ? 1 : counts_.rows; }

double BlockPlan::cost() const noexcept {
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double rows = real(problem_.size.rows);
  const double columns = real(problem_.size.columns);
  const double depth = real(problem_.size.depth);
  // Whole lines join into long runs.
  const auto cost_of_runs = [&](double lines, std::size_t cuts) {
    return cuts == 1 ? 0 : lines * real(cuts) * cost_of_run;
  };
  const double a = rows * depth * real(problem_.input_bytes);
  const double b = depth * columns * real(problem_.input_bytes);
  const double c = rows * columns * real(problem_.output_bytes);
  const double a_runs = problem_.a_layout == Layout::row_major ? cost_of_runs(rows, counts_.depth)
                                                               : cost_of_runs(depth, counts_.rows);
  const double b_runs = problem_.b_layout == Layout::row_major ? cost_of_runs(depth, counts_.columns)
                                                               : cost_of_runs(columns, counts_.depth);

  const double of_files =
      real(a_reads()) * (a + a_runs) + real(b_reads()) * (b + b_runs) + cost_of_runs(rows, counts_.columns);
  const double of_devices = a * real(counts_.columns) + b * real(counts_.rows) + 2 * c * real(counts_.depth);
  return of_files + of_devices * cost_of_device_byte +
         real(counts_.rows) * real(counts_.columns) * real(counts_.depth) * cost_of_block_step;
}

BlockStep BlockPlan::step(std::size_t index) const noexcept {
  const std::size_t layer = index % counts_.depth;
  const std::size_t c_block = index / counts_.depth;
  const std::size_t row = c_block % counts_.rows;
  const std::size_t column = c_block / counts_.rows;
  const Step::Tile always_new{.number = index, .is_new = true};
  return {
      .rows = part_of({0, problem_.size.rows}, counts_.rows, row),
      .columns = part_of({0, problem_.size.columns}, counts_.columns, column),
      .depth = part_of({0, problem_.size.depth}, counts_.depth, layer),
      .a = counts_.rows * counts_.depth == 1 ? Step::Tile{.number = 0, .is_new = index == 0} : always_new,
      .b = counts_.depth == 1 ? Step::Tile{.number = column, .is_new = row == 0} : always_new,
      .c = {.number = c_block, .is_new = layer == 0},
      .completes_c = layer + 1 == counts_.depth,
  };
}

TilePlan::Ring BlockPlan::a_ring() const noexcept {
  return ring_for(counts_.rows * counts_.depth, block().rows * block().depth * problem_.input_bytes);
}

TilePlan::Ring BlockPlan::b_ring() const noexcept {
  return ring_for(counts_.columns * counts_.depth, block().depth * block().columns * problem_.input_bytes);
}

TilePlan::Ring BlockPlan::c_ring() const noexcept {
  return ring_for(counts_.rows * counts_.columns, block().rows * block().columns * problem_.output_bytes);
}

std::size_t BlockPlan::bytes() const noexcept {
  std::size_t all = 0;
  for (const TilePlan::Ring& ring : {a_ring(), b_ring(), c_ring()}) all += ring.slots * ring.slot_bytes;
  return all;
}

}  // namespace polygpu::detail
