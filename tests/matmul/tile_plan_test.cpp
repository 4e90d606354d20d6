#include "matmul/tile_plan.hpp"

#include <map>

#include "support.hpp"

namespace {

using pg::detail::find_islands, pg::detail::Step, pg::detail::TilePlan, pg::detail::TileShape,
    pg::detail::TilingProblem;

TilingProblem problem_of(std::vector<TilingProblem::Worker> workers, std::size_t columns, std::size_t depth) {
  return {std::move(workers),
          columns,
          depth,
          4,
          4,
          {1200, 200, 8},
          [](std::size_t, std::size_t slot_bytes, const TileShape&) { return slot_bytes; }};
}

/// Plays a worker's steps, and returns how many multiplications they make; 0 if a slot ever holds the wrong
/// tile.
std::size_t play(const TilePlan& plan, std::size_t worker) {
  std::array<std::map<std::size_t, std::pair<std::size_t, std::size_t>>, 3> slots;
  const std::array rings{plan.a_ring(worker), plan.b_ring(), plan.c_ring(worker)};
  std::size_t multiplications = 0;
  std::size_t completed = 0;
  for (std::size_t index = 0; index < plan.steps(); ++index) {
    const Step step = plan.step(index);
    const pg::Range rows = plan.rows(worker, step.row_tile);
    const auto holds = [&](std::size_t ring, Step::Tile tile, pg::Range down, pg::Range across) {
      auto& content = slots.at(ring)[tile.number % rings.at(ring).slots];
      if (tile.is_new) content = {down.begin, across.begin};
      return content == std::pair(down.begin, across.begin) &&
             down.size() * across.size() * 4 <= rings.at(ring).slot_bytes;
    };
    if (!holds(0, step.a, rows, step.depth) || !holds(1, step.b, step.depth, step.columns) ||
        !holds(2, step.c, rows, step.columns))
      return 0;
    // The download of a tile waits for the step that is said to be its last.
    if (step.completes_c &&
        (step.c.number != completed++ || plan.last_step_of(step.c.number).b.number != step.b.number))
      return 0;
    multiplications += rows.size() * step.columns.size() * step.depth.size();
  }
  return multiplications;
}

}  // namespace

TEST_CASE("plans fit their budgets, and find each tile in its slot", "[matmul]") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<TilingProblem::Worker> workers(1 + random() % 4);
    for (auto& worker : workers) worker = {1 + random() % 300, 20000 + random() % 400000};
    const std::size_t columns = 1 + random() % 300;
    const std::size_t depth = 1 + random() % 300;
    const TilePlan plan(problem_of(workers, columns, depth));
    CAPTURE(trial);
    for (std::size_t worker = 0; worker < workers.size(); ++worker) {
      REQUIRE(plan.memory_bytes(worker) <= workers[worker].memory_bytes);
      REQUIRE(play(plan, worker) == workers[worker].rows * columns * depth);
    }
  }
}

TEST_CASE("so do the plans of large products, some of which have panels or a lead-in", "[matmul]") {
  std::mt19937 random(2);
  int with_panels = 0, with_lead_in = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const std::size_t rows = 4000 + random() % 30000;
    const std::size_t columns = 4000 + random() % 30000;
    const std::size_t depth = 4000 + random() % 30000;
    const TilePlan plan(
        problem_of({{rows, (200 + random() % (trial % 2 == 0 ? 4000 : 40000)) << 20}}, columns, depth));
    CAPTURE(trial);
    REQUIRE_FALSE(plan.worker_over_budget());
    REQUIRE(play(plan, 0) == rows * columns * depth);
    if (plan.rows(0, 1).size() != 0 && plan.last_step_of(1).row_tile == 0) ++with_panels;
    if (plan.step(1).c.is_new && !plan.step(0).completes_c) ++with_lead_in;
  }
  CHECK(with_panels > 20);
  CHECK(with_lead_in > 20);
}

TEST_CASE("small products take one step, and large ones many", "[matmul]") {
  CHECK(TilePlan(problem_of({{512, SIZE_MAX}}, 512, 512)).steps() == 1);
  for (const std::size_t budget : {SIZE_MAX, std::size_t{1} << 30}) {
    const TilePlan plan(problem_of({{16384, budget}}, 16384, 16384));
    std::size_t b_elements = 0;
    for (std::size_t index = 0; index < plan.steps(); ++index) {
      if (const Step step = plan.step(index); step.b.is_new)
        b_elements += step.depth.size() * step.columns.size();
    }
    CHECK(plan.steps() >= 16);
    CHECK(b_elements == std::size_t{16384} * 16384);
  }
  CHECK(TilePlan(problem_of({{100, SIZE_MAX}, {100, 500}}, 100, 100)).worker_over_budget() == 1);
}

TEST_CASE("islands are linked both ways throughout", "[matmul]") {
  const auto islands = find_islands(4, [](std::size_t from, std::size_t to) { return from != 2 || to != 1; });
  CHECK(islands == std::vector<std::vector<std::size_t>>{{0, 1, 3}, {2}});
}
