#include <polygpu/detail/sequence.hpp>

#include "array_checks.hpp"

namespace {

pg::Communicator portable_ranks() {
  return pg::Communicator(pg::DeviceGroup::all(), {pg::Transport::portable});
}

}  // namespace

TEST_CASE("the algorithms on an NdArray agree with the standard library's", "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  test::check_array_algorithms(portable_ranks());
}

TEST_CASE("the algorithms on arrays work on machines of other kinds", "[algorithms]") {
  ON_SIMULATED("POLYGPU_SIM=devices=1", "POLYGPU_SIM=devices=3,peer=none,schedule=random,warp=64/32/64",
               "POLYGPU_SIM=devices=5,vendor=amd,schedule=lazy");
  test::check_array_algorithms(portable_ranks());
}

TEST_CASE("the algorithms on arrays work on more devices than one kernel reads", "[algorithms]") {
  ON_SIMULATED("POLYGPU_SIM=devices=17,peer=none");
  test::check_array_algorithms(portable_ranks(), std::vector<std::size_t>(17, 30), 4);
}

TEST_CASE("the algorithms take a DistributedArray, in any order where that does not matter",
          "[algorithms][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  using On = test::OnDistributed;
  namespace model = test::model;
  const pg::DeviceGroup group = pg::DeviceGroup::all();
  const test::Words words = model::uniform(3 * 401, 1, 0, 50);
  pg::DistributedArray<test::Word> dealt(group, pg::ArrayShape::matrix(401, 3),
                                         pg::Distribution::block_cyclic(7));
  On::fill_uniform(dealt, 1, 0, 50);
  CHECK(test::same(test::gathered(dealt), words));
  CHECK(On::sum(dealt).value() == model::sum(words));
  CHECK(On::largest(dealt) == model::largest(words));
  if (group.size() > 1)
    CHECK_FAILS(invalid_argument, "sort: the shards must hold consecutive rows", On::sort(dealt));

  auto blocks = dealt.redistribute(pg::Distribution::block());
  On::sort(blocks);
  CHECK(test::same(test::gathered(blocks), model::sorted(words)));
  const auto [keys, totals] = On::reduce_by_key(blocks, blocks);
  CHECK(test::gathered(keys) == model::unique(model::sorted(words)));
  CHECK(test::gathered(totals) == model::reduce_by_key(model::sorted(words), model::sorted(words)));
  CHECK(test::gathered(On::copy_if(keys)) == model::copy_if(test::gathered(keys)));
}

TEST_CASE("the algorithms refuse arrays that do not fit, and write nothing for a bad index",
          "[algorithms][device]") {
  NEEDS_DEVICES(2);
  NEEDS_KERNELS();
  using Array = pg::NdArray<test::Word>;
  const pg::DeviceGroup two{pg::Device::at(0), pg::Device::at(1)};
  Array words = Array::with_shard_sizes(two, {3, 1});
  Array output = Array::like(words);
  words.scatter(test::Words{1, 4, 0, 70});
  CHECK_FAILS(invalid_argument, "gather: 2 of the indices are outside the array, which has 4",
              test::OnNd::gather(words, words, output));
  CHECK_FAILS(invalid_argument, "scatter: 2 of the indices are outside",
              test::OnNd::scatter(words, words, output));
  CHECK(test::holds(output, test::Words(4)));
  CHECK_FAILS(invalid_argument, "migrate: 2 of the elements go to no rank below 2",
              test::OnNd::migrate(words, 100));
  CHECK_FAILS(invalid_argument, "cannot also be another argument", test::OnNd::gather(words, output, words));
  CHECK_FAILS(invalid_argument, "the same elements on each device",
              test::OnNd::inclusive_scan(Array(two, pg::NdShape(4)), output));
  CHECK_FAILS(invalid_argument, "one array has 4 elements but another has 5",
              test::OnNd::dot(words, Array(two, pg::NdShape(5))));
  CHECK_FAILS(invalid_argument, "on the same devices",
              test::OnNd::dot(words, Array(pg::DeviceGroup{two[0]}, pg::NdShape(4))));
  CHECK_FAILS(invalid_argument, "min_element: the array is empty",
              test::OnNd::smallest(Array(two, pg::NdShape(0))));
  CHECK_FAILS(invalid_argument, "a size for each of 2 devices", Array::with_shard_sizes(two, {1}));
}

TEST_CASE("a sort whose splitters do not keep the shards' sizes blames the comparison",
          "[algorithms][device]") {
  NEEDS_DEVICES(2);
  const pg::NdArray<test::Word> keys(pg::DeviceGroup{pg::Device::at(0), pg::Device::at(1)}, pg::NdShape(8));
  const pg::detail::Spread spread{pg::detail::team_of(keys), {0, 4, 8}};
  CHECK(pg::detail::counts_between_cuts(spread, {{1}, {3}}) == pg::Communicator::Counts{{1, 3}, {3, 1}});
  CHECK_FAILS(invalid_argument, "not a strict weak order",
              pg::detail::counts_between_cuts(spread, {{1}, {2}}));
}
