#include "matmul/blocks/block_plan.hpp"
#include "products.hpp"
#include "running.hpp"

namespace {

template <class T>
pg::MatrixSource<T> source_over(const test::Matrix<T>& matrix) {
  const auto read = [&matrix](std::size_t row, std::size_t column, const pg::MatrixView<T>& block) {
    const auto part = matrix.view().block(row, column, block.rows(), block.columns());
    if (block.layout() != matrix.layout)
      throw std::logic_error("the block has another layout than its source");
    for (std::size_t i = 0; i < block.rows() * block.columns(); ++i)
      block(i / block.columns(), i % block.columns()) = part(i / block.columns(), i % block.columns());
  };
  return {matrix.rows, matrix.columns, matrix.layout, read};
}

/// It adds, so that an element which comes twice shows.
template <class T>
pg::MatrixSink<T> sink_into(test::Matrix<T>& matrix) {
  std::ranges::fill(matrix.values, T{0});
  return [&matrix](std::size_t row, std::size_t column, const pg::MatrixView<const T>& block) {
    const auto part = matrix.view().block(row, column, block.rows(), block.columns());
    for (std::size_t i = 0; i < block.rows() * block.columns(); ++i)
      part(i / block.columns(), i % block.columns()) += block(i / block.columns(), i % block.columns());
  };
}

/// Plays a plan, and returns how many multiplications it makes; 0 if a slot is too small or holds the wrong
/// block.
std::size_t play_blocks(const pg::detail::BlockPlan& plan) {
  const std::array rings{plan.a_ring(), plan.b_ring(), plan.c_ring()};
  std::array<std::array<std::pair<pg::Range, pg::Range>, 2>, 3> slots;
  std::size_t multiplications = 0;
  for (std::size_t index = 0; index < plan.steps(); ++index) {
    const pg::detail::BlockStep step = plan.step(index);
    const auto holds = [&](std::size_t ring, pg::detail::Step::Tile tile, pg::Range down, pg::Range across) {
      auto& content = slots.at(ring).at(tile.number % rings.at(ring).slots);
      if (tile.is_new) content = {down, across};
      // A new block is read while the one before is in use.
      const bool has_own_slot = tile.number == 0 || rings.at(ring).slots == 2;
      return has_own_slot && content == std::pair(down, across) &&
             down.size() * across.size() * 4 <= rings.at(ring).slot_bytes;
    };
    if (!holds(0, step.a, step.rows, step.depth) || !holds(1, step.b, step.depth, step.columns) ||
        !holds(2, step.c, step.rows, step.columns))
      return 0;
    multiplications += step.rows.size() * step.columns.size() * step.depth.size();
  }
  return multiplications;
}

pg::detail::BlockPlan block_plan_for(pg::detail::TileShape size, std::size_t limit,
                                     std::size_t overlap_rows = 4096) {
  return pg::detail::BlockPlan(
      {size, 4, 4, pg::Layout::row_major, pg::Layout::row_major, limit, overlap_rows});
}

}  // namespace

TEST_CASE("block plans fit their limit, and cover the product once", "[matmul]") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const auto side = [&] { return 1 + random() % (random() % 3 == 0 ? 5 : 900); };
    const pg::detail::TileShape size{side(), side(), side()};
    const std::size_t limit = 16384 + random() % 2000000;
    const auto plan = block_plan_for(size, limit, 20 + random() % 500);
    CAPTURE(trial);
    REQUIRE(plan.bytes() <= limit);
    REQUIRE(play_blocks(plan) == size.rows * size.columns * size.depth);
  }
  // With room for all, B is read once and whole rows pass by.
  const auto roomy = block_plan_for({16384, 16384, 16384}, SIZE_MAX);
  CHECK(roomy.steps() == 4);
  CHECK(roomy.step(3).rows == pg::Range{12288, 16384});
  CHECK(block_plan_for({16384, 16384, 16384}, SIZE_MAX, SIZE_MAX).steps() == 1);
}

TEMPLATE_TEST_CASE("a product in blocks is right, over a group and over a grid", "[matmul][device]", float,
                   double, pg::Half) {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  using Real = pg::detail::SumOf<TestType>;
  const auto group = pg::DeviceGroup::all();
  const pg::Communicator ranks(group, {.transport = pg::Transport::portable});
  std::mt19937 random(sizeof(TestType));
  for (unsigned trial = 0; trial < 12; ++trial) {
    const auto size = [&] {
      return std::array<std::size_t, 6>{0, 1, 3, 40, 61, 75}.at(trial < 6 ? 3 + random() % 3 : random() % 6);
    };
    const auto layout = [&] { return random() % 2 == 0 ? pg::Layout::row_major : pg::Layout::column_major; };
    const std::size_t m = size(), n = size(), k = size() * (trial < 2 ? 8 : 1);
    const test::Matrix<TestType> a(m, k, 1, layout()), b(k, n, 2, layout());
    test::Matrix<Real> c(m, n, 3);
    pg::BlockMatmulOptions options;
    if (trial % 3 != 0) options.host_memory_limit = (16 + group.size() * 4) << 10;
    if (trial % 3 == 2) options.memory_limit = 16 << 10;
    if (trial % 4 == 3) options.distribution = pg::Distribution::block_cyclic(3);
    CAPTURE(trial, m, n, k);
    const auto check = [&](const pg::BlockMatmulReport& report) {
      CHECK(test::product_error(a, b, c, c).largest < 8 * std::numeric_limits<Real>::epsilon());
      CHECK(report.host_bytes <= options.host_memory_limit.value_or(SIZE_MAX));
      std::size_t elements = 0;
      for (const auto& work : report.devices) {
        elements += work.rows * work.columns;
        CHECK(work.memory_bytes <= options.memory_limit.value_or(SIZE_MAX));
      }
      CHECK(elements == m * n);
    };
    check(pg::matmul_in_blocks(group, source_over(a), source_over(b), sink_into(c), options));
    if (trial % 5 == 4) options.grid = {1, group.size()};
    check(pg::matmul_in_blocks(ranks, source_over(a), source_over(b), sink_into(c), options));
  }
}

TEST_CASE("a grid reads each element once, and its timeline has the bytes that it reports",
          "[matmul][slow]") {
  NEEDS_SIMULATOR();
  // Half of 1200 rows of A, and two thirds of 1200 columns of B. Shorter messages would be moved by kernels.
  constexpr std::size_t received = (600 + 800) * sizeof(float) * 480;
  if (test::is_child()) {
    const pg::Communicator ranks(pg::DeviceGroup::all(), {.transport = pg::Transport::portable});
    const test::Matrix<float> a(3600, 480, 1), b(480, 2400, 2);
    const auto ignore = [](std::size_t, std::size_t, const pg::MatrixView<const float>&) {};
    const auto report = pg::matmul_in_blocks(ranks, source_over(a), source_over(b), ignore);
    CHECK(pg::ProcessGrid::for_product(3600, 2400, 6) == pg::ProcessGrid{3, 2});
    CHECK(report.read_bytes == (a.values.size() + b.values.size()) * sizeof(float));
    for (const auto& work : report.devices) CHECK(work.bytes_from_peers == received);
    return;
  }
  const test::TemporaryFolder folder;
  test::run_in_child("POLYGPU_SIM=devices=6 POLYGPU_TRACE='" + (folder / "run.json") + "'");
  std::size_t traced = 0;
  for (const test::Json& event : test::Json::parse(folder.read("run.json"))) {
    if (event["name"] == "peer copy") traced += event["args"]["bytes"].get<std::size_t>();
  }
  CHECK(traced == 6 * received);
}

TEST_CASE("a grid passes split precision on to its panels", "[matmul]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const std::size_t side = pg::backend_name() == "sim" ? 8 : 4096;
  const pg::Communicator ranks({test::last_device()}, {.transport = pg::Transport::portable});
  const test::Matrix<float> a(side, 2100, 1), b(2100, side, 2);
  test::Matrix<float> c(side, side, 3);
  const auto work =
      pg::matmul_in_blocks(ranks, source_over(a), source_over(b), sink_into(c),
                           {.kernel = pg::MatmulKernel::portable, .precision = pg::Precision::split})
          .devices[0];
  CHECK(work.tile_products == 2);
  CHECK(work.split_tile_products == 2);
  CHECK(test::product_error(a, b, c, c, 1, 0, c.values.size() / 3000 | 1).largest < 3e-7);
}

TEST_CASE("a product in blocks ends with the error of its source or its sink", "[matmul][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const auto group = pg::DeviceGroup::all();
  const pg::Communicator ranks(group, {.transport = pg::Transport::portable});
  const test::Matrix<float> a(100, 100, 1);
  test::Matrix<float> c(100, 100, 2);
  const pg::BlockMatmulOptions small{.memory_limit = 16 << 10, .host_memory_limit = 48 << 10};
  const auto try_on = [&](const auto& devices) {
    for (const std::size_t first_bad_row : {0, 99}) {
      pg::MatrixSource<float> failing = source_over(a);
      failing.read = [&, read = failing.read](std::size_t row, std::size_t column,
                                              const pg::MatrixView<float>& block) {
        if (row + block.rows() > first_bad_row) throw pg::Error(pg::ErrorKind::io, "the disk is gone");
        read(row, column, block);
      };
      CHECK_FAILS(io, "the disk is gone",
                  pg::matmul_in_blocks(devices, failing, source_over(a), sink_into(c), small));
    }
    const auto full = [](std::size_t, std::size_t, const pg::MatrixView<const float>&) {
      throw pg::Error(pg::ErrorKind::io, "the disk is full");
    };
    CHECK_FAILS(io, "the disk is full",
                pg::matmul_in_blocks(devices, source_over(a), source_over(a), full, small));

    const pg::MatrixSource<float> tall{std::size_t{1} << 30, 1, pg::Layout::row_major, {}};
    const pg::MatrixSource<float> wide{1, std::size_t{1} << 30, pg::Layout::row_major, {}};
    CHECK_FAILS(invalid_argument, "past the limit of 2^48", pg::matmul_in_blocks(devices, tall, wide, full));
    CHECK_FAILS(invalid_argument, "A needs as many columns", pg::matmul_in_blocks(devices, tall, tall, full));
    CHECK_FAILS(
        invalid_argument, "at least 16",
        pg::matmul_in_blocks(devices, source_over(a), source_over(a), full, {.host_memory_limit = 100}));
    CHECK_FAILS(invalid_argument, "the memory limit is",
                pg::matmul_in_blocks(devices, source_over(a), source_over(a), full, {.memory_limit = 100}));
    CHECK_FAILS(
        invalid_argument, "grid",
        pg::matmul_in_blocks(devices, source_over(a), source_over(a), full, {.grid = pg::ProcessGrid{0, 7}}));
    // All is as good as before.
    pg::matmul_in_blocks(devices, source_over(a), source_over(a), sink_into(c), small);
    CHECK(test::product_error(a, a, c, c).largest < 1e-6);
  };
  try_on(group);
  try_on(ranks);
}
