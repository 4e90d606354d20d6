#include "support.hpp"

static_assert(std::is_aggregate_v<pg::ArrayShape>);
static_assert(pg::ArrayShape::matrix(4, 5).with_halo(2).halo == 2);

TEST_CASE("an array's shape is made by name", "[arrays]") {
  CHECK(pg::ArrayShape::vector(7) == pg::ArrayShape{.rows = 7, .columns = 1, .halo = 0});
  const auto matrix = pg::ArrayShape::matrix(4, 5);
  CHECK(matrix == pg::ArrayShape{.rows = 4, .columns = 5, .halo = 0});
  CHECK(matrix.with_halo(3) == pg::ArrayShape{4, 5, 3});
  CHECK(matrix.with_halo(3).with_halo(1) == pg::ArrayShape{4, 5, 1});
}

TEST_CASE("a halo adds rows to each shard, and no elements to the array", "[arrays][device]") {
  NEEDS_DEVICES(1);
  const pg::DistributedArray<int> array({test::first_device()}, pg::ArrayShape::matrix(4, 5).with_halo(3));
  CHECK(array.size() == 4 * 5);
  CHECK(array.shards()[0].span().size() == 4 * 5);
  CHECK(array.shards()[0].span_with_halo().size() == (3 + 4 + 3) * 5);
}
