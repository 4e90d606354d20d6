#include <numeric>

#include "array_kernels.hpp"
#include "support.hpp"

namespace {

using test::gathered, test::small_ints;
using Array = pg::DistributedArray<int>;

pg::Distribution any_distribution(std::mt19937& random, std::size_t devices, bool is_consecutive = false) {
  std::vector<double> weights(devices);
  for (double& weight : weights) weight = static_cast<double>(random() % 3);
  weights[random() % devices] = 1;
  const std::array all{pg::Distribution::block(), pg::Distribution::weighted(weights),
                       pg::Distribution::block().with_granule(4), pg::Distribution::cyclic(),
                       pg::Distribution::block_cyclic(3)};
  return all.at(random() % (is_consecutive ? 3 : all.size()));
}

}  // namespace

TEST_CASE("an array keeps its elements through every move and kernel", "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const auto group = pg::DeviceGroup::all();
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const pg::ArrayShape shape{seed < 6 ? seed : random() % 150, seed % 3 == 0 ? 1 : random() % 6};
    INFO("seed " << seed);
    std::vector<int> values = small_ints(shape.rows * shape.columns, seed);
    const pg::Distribution distribution = any_distribution(random, group.size());
    Array array(group, shape, distribution);
    array.scatter(values);
    const Array start = array.redistribute(any_distribution(random, group.size())).redistribute(distribution);
    CHECK(test::sum(start) == std::accumulate(values.begin(), values.end(), 0LL));

    const auto copies = array.replicate();
    test::add_index(array);
    CHECK(test::download(copies.back().stream(), copies.back()) == values);
    test::subtract(array, start);
    std::iota(values.begin(), values.end(), 0);
    const pg::Stream stream(test::last_device());
    CHECK(test::download(stream, array.gather_on(stream)) == values);
    CHECK(gathered(array.redistribute({group.primary()}, pg::Distribution::block())) == values);
  }
}

TEST_CASE("a stencil sees its neighbours through halos of any width", "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const auto group = pg::DeviceGroup::all();
  for (unsigned seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const int rows = static_cast<int>(seed < 6 ? seed : random() % 40), columns = 2,
              reach = static_cast<int>(random() % 8);
    const auto boundary = static_cast<pg::Boundary>(seed % 4);
    const pg::ArrayShape shape{static_cast<std::size_t>(rows), columns, static_cast<std::size_t>(reach)};
    const pg::Distribution distribution = any_distribution(random, group.size(), true);
    Array now(group, shape, distribution), next(group, shape, distribution);
    std::vector<int> expected = small_ints(now.size(), seed);
    now.scatter(expected);
    for (int step = 0; step < 3; ++step) {
      test::differences(now, next, boundary, reach);
      std::swap(now, next);
      const std::vector<int> before = expected;
      const auto at = [&](int row, int column) {
        if (boundary == pg::Boundary::clamped || (boundary == pg::Boundary::mirrored && rows == 1))
          row = std::clamp(row, 0, rows - 1);
        while (boundary == pg::Boundary::mirrored && (row < 0 || row >= rows))
          row = row < 0 ? -row : 2 * (rows - 1) - row;
        return boundary == pg::Boundary::periodic || (row >= 0 && row < rows)
                   ? before[(row + 8 * rows) % rows * columns + column]
                   : 0;
      };
      for (int i = 0; i < rows * columns; ++i)
        expected[i] =
            at(i / columns - reach, i % columns) - 2 * at(i / columns + reach, i % columns) + i / columns;
    }
    INFO("seed " << seed);
    CHECK(gathered(now) == expected);
  }
}

TEST_CASE("arrays refuse what makes no sense", "[arrays][device]") {
  NEEDS_DEVICES(2);
  const auto group = pg::DeviceGroup::all();
  Array array(group, {.rows = 100, .halo = 1}), cyclic(group, {100}, pg::Distribution::cyclic());
  std::vector<int> too_short(99);
  CHECK_FAILS(invalid_argument, "the array is 100 x 1 but the host has 99 x 1", array.gather(too_short));
  CHECK_FAILS(invalid_argument, "consecutive rows", array.redistribute(pg::Distribution::cyclic()));
  CHECK_FAILS(invalid_argument, "the same rows on each device", test::subtract(array, cyclic));
  CHECK_FAILS(invalid_argument, "another array", test::differences(array, array, pg::Boundary::fixed, 1));
  CHECK_FAILS(invalid_argument, "overflows", Array(group, {SIZE_MAX / 2, 8}));
  CHECK_FAILS(bad_state, "no halo exchange", array.finish_halo_exchange());
}

TEST_CASE("transform_reduce takes a large result, and a function whose call is not const",
          "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const std::vector<int> values = small_ints(3000, 1);
  std::vector<int> expected(test::remainders);
  for (const int value : values) ++expected[static_cast<std::size_t>(value % test::remainders)];
  CHECK(test::count_remainders(Array(pg::DeviceGroup::all(), values)) == expected);
}
