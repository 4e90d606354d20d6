#include "products.hpp"
#include "support.hpp"

namespace {

using test::Matrix;

std::size_t total(const pg::MatmulReport& report, std::size_t pg::MatmulReport::DeviceWork::* field) {
  std::size_t sum = 0;
  for (const auto& work : report.devices) sum += work.*field;
  return sum;
}

struct Square {
  explicit Square(std::size_t size) : a(size, size, 1), b(size, size, 2), before(size, size, 3), c(before) {}

  pg::MatmulReport multiply(const pg::MatmulOptions& options = {}) {
    return pg::matmul(pg::DeviceGroup::all(), a.view(), b.view(), c.view(), options);
  }
  [[nodiscard]] bool is_right() const {
    return test::product_error(a, b, before, c, 1, 0, c.values.size() / 5000 | 1).largest < 1e-6;
  }

  Matrix<float> a, b, before, c;
};

}  // namespace

TEMPLATE_TEST_CASE("matmul is right for any shape, layout, distribution and memory", "[matmul][device]",
                   float, double, pg::Half) {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  using Real = std::conditional_t<std::is_same_v<TestType, double>, double, float>;
  const auto group = pg::DeviceGroup::all();
  std::mt19937 random(sizeof(TestType));
  for (int trial = 0; trial < 30; ++trial) {
    const auto size = [&] {
      return std::array<std::size_t, 8>{0, 1, 2, 17, 64, 90, 101, 150}.at(random() % 8);
    };
    const auto layout = [&] { return random() % 2 == 0 ? pg::Layout::row_major : pg::Layout::column_major; };
    std::vector<double> weights(group.size());
    for (double& weight : weights) weight = static_cast<double>(random() % 3 * (random() % 40));
    weights.back() += 1;
    const std::array rules{pg::Distribution::block(), pg::Distribution::cyclic(),
                           pg::Distribution::block_cyclic(7), pg::Distribution::weighted(weights)};

    pg::MatmulOptions options{.alpha = trial % 10 == 9 ? 0 : 0.5,
                              .beta = trial % 3 == 0 ? 2.0 : 0.0,
                              .distribution = rules.at(random() % 4)};
    if (trial % 4 != 0) options.memory_limit = (5000 + random() % 15000) * sizeof(Real);
    if (trial % 8 == 0) options.kernel = pg::MatmulKernel::portable;
    const std::size_t m = size(), n = size(), k = size();
    const pg::Layout a_layout = layout(), b_layout = layout(), c_layout = layout();
    const Matrix<TestType> a(m, k, 1, a_layout, trial % 3), b(k, n, 2, b_layout, trial % 2);
    Matrix<Real> before(m, n, 3, c_layout, trial % 5);
    if (options.beta == 0 && m * n != 0) before.view()(0, 0) = NAN;
    Matrix<Real> c = before;

    const pg::MatmulReport report = pg::matmul(group, a.view(), b.view(), c.view(), options);
    CAPTURE(trial, m, n, k);
    CHECK(test::product_error(a, b, before, c, options.alpha, options.beta).largest <
          8 * std::numeric_limits<Real>::epsilon());
    CHECK(total(report, &pg::MatmulReport::DeviceWork::rows) == m);
  }
}

TEST_CASE("matmul takes pinned matrices", "[matmul][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  Square square(200);
  const pg::Stream stream(test::first_device());
  pg::PinnedBuffer<float> a(stream, 40000), b(stream, 40000), c(stream, 40000);
  std::ranges::copy(square.a.values, a.begin());
  std::ranges::copy(square.b.values, b.begin());
  for (const std::size_t limit : {60 << 10, 250 << 10, 1 << 20}) {
    std::ranges::fill(c, NAN);
    pg::matmul(pg::DeviceGroup::all(), square.a.view_of(a), square.b.view_of(b), square.c.view_of(c),
               {.memory_limit = limit});
    std::ranges::copy(c, square.c.values.begin());
    CHECK(square.is_right());
  }
}

TEST_CASE("matmul stays within its memory limit, and reports progress", "[matmul][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  Square square(300);
  square.multiply();
  const pg::MemoryPool pool = test::first_device().memory_pool();
  pool.trim();
  pool.reset_peaks();
  std::vector<double> progress;
  square.c = square.before;
  const auto report = square.multiply(
      {.memory_limit = 200000, .progress = [&](double fraction) { progress.push_back(fraction); }});
  CHECK(square.is_right());
  CHECK(pool.statistics().peak_held_bytes <= 200000);
  CHECK(pool.statistics().peak_held_bytes == report.devices[0].memory_bytes);
  CHECK(pool.statistics().used_bytes == 0);
  CHECK(std::ranges::is_sorted(progress));
  CHECK(progress.back() == 1);

  square.c = square.before;
  CHECK_FAILS(invalid_argument, "the memory limit is 100 B", square.multiply({.memory_limit = 100}));
  CHECK(test::same(square.c.values, square.before.values));
}

TEST_CASE("a tile of B leaves the host once for each island of linked devices", "[matmul][slow]") {
  ON_SIMULATED("POLYGPU_SIM=peer=all", "POLYGPU_SIM=peer=pairs", "POLYGPU_SIM=peer=none");
  const auto is_direct = [](int from, int to) {
    return pg::describe_link(pg::Device::at(from), pg::Device::at(to)).route == pg::Route::direct;
  };
  const std::size_t islands = is_direct(1, 2) ? 1 : is_direct(0, 1) ? 2 : 4;
  constexpr std::size_t bytes = std::size_t{2100} * 2100 * sizeof(float);
  Square square(2100);
  const auto report = square.multiply({.distribution = pg::Distribution::weighted({9, 1, 1, 1})});
  CHECK(square.is_right());
  CHECK(report.devices[0].tile_products > 1);
  CHECK(total(report, &pg::MatmulReport::DeviceWork::uploaded_bytes) == (1 + islands) * bytes);
  CHECK(total(report, &pg::MatmulReport::DeviceWork::bytes_from_peers) == (4 - islands) * bytes);
}

TEST_CASE("matmul handles small, unequal and badly linked devices", "[matmul]") {
  ON_SIMULATED("POLYGPU_SIM=devices=3,memory=1MiB/2MiB/1MiB",
               "POLYGPU_SIM=corrupt=0:1,drop=3:2,memory=1MiB,schedule=random");
  Square square(600);
  square.multiply();
  CHECK(square.is_right());
}

TEST_CASE("matmul ends in the right answer or a clear error when the machine fails", "[matmul][slow]") {
  NEEDS_SIMULATOR();
  constexpr const char* unharmed = "no fault was met";
  if (!test::is_child()) {
    // Each fault moves on by one, until the product is over before it.
    for (const std::string fault : {"fail_alloc=%d+", "lose=0@%d", "lose=1@%d"}) {
      for (int turn = 1, is_over = 0; is_over == 0; ++turn) {
        const auto machine = [&](const std::string& form) {
          return "POLYGPU_SIM=devices=2," +
                 std::string(form).replace(form.find("%d"), 2, std::to_string(turn));
        };
        if (fault.ends_with('+')) test::run_in_child(machine(fault.substr(0, fault.size() - 1)));
        is_over = test::contains(test::run_in_child(machine(fault)), unharmed) ? 1 : 0;
        REQUIRE((is_over != 0 ? turn > 10 : turn < 1000));
      }
    }
    return;
  }
  Square square(120);
  try {
    square.multiply({.memory_limit = 70000});
    CHECK(square.is_right());
    std::puts(unharmed);
  } catch (const pg::Error& error) {
    CHECK((error.kind() == pg::ErrorKind::out_of_memory || error.kind() == pg::ErrorKind::device_lost));
  }
  for (const pg::Device device : pg::discover().devices) {
    CHECK(device.memory_pool().statistics().used_bytes == 0);
    CHECK(device.pinned_pool().statistics().used_bytes == 0);
  }
}

TEST_CASE("a progress callback that throws abandons the product", "[matmul]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,speed=1/0.01");
  Square square(400);
  double reached = 1;
  const auto give_up = [&](double fraction) {
    reached = fraction;
    throw std::logic_error("enough");
  };
  CHECK_THROWS_AS(
      square.multiply({.kernel = pg::MatmulKernel::portable, .memory_limit = 100000, .progress = give_up}),
      std::logic_error);
  CHECK(reached < 1);
  square.multiply();
  CHECK(square.is_right());
}
