#include "grid_products.hpp"

TEST_CASE("matmul takes arrays that stay on their devices", "[matmul][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const auto group = pg::DeviceGroup::all();
  const std::size_t size = GENERATE(0, 2, 37);
  const auto distribution = GENERATE(pg::Distribution::block(), pg::Distribution::cyclic());
  const std::vector<int> whole_numbers = test::small_ints(size * size, 1);
  const std::vector<double> values(whole_numbers.begin(), whole_numbers.end());
  std::vector<double> expected = values;
  pg::matmul({group.primary()}, pg::MatrixView(values, size, size), pg::MatrixView(values, size, size),
             pg::MatrixView(expected, size, size), {.alpha = 2, .beta = 3});
  const pg::DistributedArray<double> a(group, pg::MatrixView(values, size, size), distribution);
  auto c = a.redistribute(distribution);
  pg::matmul(a, a, c, {.alpha = 2, .beta = 3});
  CHECK(test::gathered(c) == expected);
}

TEST_CASE("a product whose B is larger than a device goes panel by panel", "[matmul]") {
  ON_SIMULATED("POLYGPU_SIM=memory=1MiB,peer=pairs,schedule=random");
  const auto group = pg::DeviceGroup::all();
  const std::vector<float> ones(600 * 500, 1);
  const pg::DistributedArray<float> a(group, pg::MatrixView(ones, 8, 600)),
      b(group, pg::MatrixView(ones, 600, 500));
  pg::DistributedArray<float> c(group, {8, 500});
  pg::matmul(a, b, c);
  CHECK(test::same(test::gathered(c), std::vector<float>(c.size(), 600)));
}

TEST_CASE("matmul takes arrays that are cut into a grid", "[matmul][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const auto group = pg::DeviceGroup::all();
  test::check_products_of_arrays(group);

  const pg::NdArray<float, 2> tall(group, pg::NdShape(9, 8));
  pg::NdArray<float, 2> square(group, pg::NdShape(8, 8)), c(group, pg::NdShape(9, 8));
  CHECK_FAILS(invalid_argument, "A needs as many columns", pg::matmul(tall, tall, c));
  CHECK_FAILS(invalid_argument, "another array", pg::matmul(square, square, square));
  CHECK_FAILS(invalid_argument, "for gemm() alone",
              pg::matmul(tall, square, c, {.activation = pg::Activation::relu}));
}

TEST_CASE("a product of arrays on a grid can be recorded", "[matmul][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const auto group = pg::DeviceGroup::all();
  pg::NdArray<pg::Half, 2> a(group, pg::NdShape(16, 600).cut_along({0, 1})), b(group, pg::NdShape(600, 16));
  pg::NdArray<float, 2> c(group, pg::NdShape(16, 16).cut_along({0, 1}));
  const std::vector ones(a.size(), pg::Half(1));
  a.scatter(ones);
  b.scatter(ones);
  pg::Recording(group, [&] { pg::matmul(a, b, c, {.beta = 1}); }).replay(3);
  std::vector<float> found(c.size());
  c.gather(found);
  CHECK(test::same(found, std::vector<float>(c.size(), 1800)));
}
