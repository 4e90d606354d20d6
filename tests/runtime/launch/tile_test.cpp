#include "support.hpp"
#include "tile_kernels.hpp"

TEMPLATE_TEST_CASE("a warp loads, multiplies and stores tiles", "[runtime][device][cores]", pg::Half,
                   pg::BFloat16, double) {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  using Real = pg::detail::SumOf<TestType>;
  constexpr std::size_t depth = std::is_same_v<TestType, double> ? 4 : 16;
  const auto layout = GENERATE(pg::Layout::row_major, pg::Layout::column_major);
  const auto load = GENERATE(test::TileLoad::global, test::TileLoad::shared, test::TileLoad::shared_reversed);
  // Small whole numbers, so that all is exact.
  const auto numbers = []<class T>(T /*type*/, std::size_t count, unsigned seed) {
    std::vector<T> values;
    for (const int value : test::small_ints(count, seed))
      values.emplace_back(static_cast<float>(value % 31 - 15));
    return values;
  };
  const auto a = numbers(TestType{}, std::size_t{16} * 24, 1),
             b = numbers(TestType{}, std::size_t{16} * 24, 2);
  const auto c = numbers(Real{}, 512, 3);

  std::vector<Real> expected = c;
  const pg::MatrixView left(a, 16, depth, layout, 24), right(b, depth, 16, layout, 24);
  for (const std::size_t warp : {0, 1}) {
    const auto sums = pg::MatrixView(std::span(expected).subspan(warp * 256), 16, 16, layout);
    for (std::size_t i = 0; i < 256; ++i) {
      Real& sum = sums(i / 16, i % 16);
      sum = 3 * sum + static_cast<Real>(i);
      for (std::size_t k = 0; k < depth; ++k)
        sum += static_cast<Real>(left(i / 16, k)) * static_cast<Real>(right(k, i % 16));
    }
  }

  const pg::Stream stream(test::last_device());
  const auto device_a = test::upload(stream, a), device_b = test::upload(stream, b);
  auto device_c = test::upload(stream, c);
  test::multiply_tiles(stream, device_a.data(), device_b.data(), device_c.data(), layout, load);
  CAPTURE(layout, load);
  CHECK(test::same(test::download(stream, device_c), expected));
}

TEST_CASE("the simulator ends a kernel that misuses a tile", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2");
  const pg::Stream first(test::first_device()), second(test::last_device());
  test::misuse_tile(first, test::TileMistake::half_a_warp);
  CHECK_THROWS_AS(first.synchronize(), pg::Error);
  test::misuse_tile(second, test::TileMistake::misaligned);
  CHECK_THROWS_AS(second.synchronize(), pg::Error);
}
