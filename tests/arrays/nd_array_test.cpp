#include <numeric>

#include "array_checks.hpp"

namespace {

using Plate = test::Field<2>;

std::vector<std::vector<std::size_t>> blocks_of(const test::Field<3>& field) {
  std::vector<std::vector<std::size_t>> blocks;
  for (const auto& shard : field.shards())
    blocks.push_back(
        {shard.first(0), shard.first(1), shard.first(2), shard.extent(0), shard.extent(1), shard.extent(2)});
  return blocks;
}

}  // namespace

TEST_CASE("stencils, halos and redistribution are right on random shapes", "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  test::check_random_shapes(pg::Communicator(pg::DeviceGroup::all(), {pg::Transport::portable}), 6);
}

TEST_CASE("stencils are right on machines of other kinds", "[arrays]") {
  ON_SIMULATED("POLYGPU_SIM=devices=1", "POLYGPU_SIM=devices=8,schedule=random",
               "POLYGPU_SIM=devices=6,peer=pairs,schedule=lazy",
               "POLYGPU_SIM=devices=3,vendor=amd,warp=64,schedule=lazy");
  test::check_random_shapes(pg::Communicator(pg::DeviceGroup::all(), {pg::Transport::portable}), 3);
}

TEST_CASE("an array is cut as its shape says, and blocks thinner than the halo stay empty", "[arrays]") {
  ON_SIMULATED("POLYGPU_SIM=devices=4");
  const pg::DeviceGroup group = pg::DeviceGroup::all();
  const auto shape = pg::NdShape(5, 6, 40);
  using Blocks = std::vector<std::vector<std::size_t>>;
  CHECK(blocks_of({group, shape}) ==
        Blocks{{0, 0, 0, 2, 6, 40}, {2, 0, 0, 1, 6, 40}, {3, 0, 0, 1, 6, 40}, {4, 0, 0, 1, 6, 40}});
  CHECK(blocks_of({group, shape.cut_along({0, 1})}) ==
        Blocks{{0, 0, 0, 3, 3, 40}, {0, 3, 0, 3, 3, 40}, {3, 0, 0, 2, 3, 40}, {3, 3, 0, 2, 3, 40}});
  CHECK(blocks_of({group, shape.cut_along({0, 1, 2})})[3] == std::vector<std::size_t>{0, 0, 30, 5, 6, 10});
  CHECK(blocks_of({group, shape.cut_into({2, 1, 2})})[3] == std::vector<std::size_t>{3, 0, 20, 2, 6, 20});
  CHECK(blocks_of({group, shape.with_halo(1)}) ==
        Blocks{{0, 0, 0, 3, 6, 40}, {3, 0, 0, 2, 6, 40}, {5, 0, 0, 0, 6, 40}, {5, 0, 0, 0, 6, 40}});

  const test::Field<3> field(group, shape);
  const auto other = pg::NdArray<double, 3>::like(field);
  CHECK(std::ranges::equal(field.shards(), other.shards(), {}, &pg::NdShard<test::Word, 3>::stream,
                           &pg::NdShard<double, 3>::stream));
}

TEST_CASE("an axis that is longer than a grid is launched in parts, and an empty array is no error",
          "[arrays][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::DeviceGroup one{test::first_device()};
  const auto check = [&]<int N>(const pg::NdShape<N>& shape) {
    const test::Words points = test::model::uniform(shape.size(), 1, 0, 1000);
    test::Field<N> input(one, shape);
    auto output = test::Field<N>::like(input);
    input.scatter(points);
    test::OnPoints<N>::weigh_surroundings(input, output);
    test::Words found(points.size());
    output.gather(found);
    CHECK(test::same(found, points));
  };
  check(pg::NdShape(3, 0, 5).with_halo(1));
  if (pg::backend_name() != "sim")
    check(pg::NdShape(3000, 1500, 1, 2));  // A simulated block of idle threads is slow.
  const pg::detail::Box box{{0, 0, 0, -1}, {1, 1, 5, 3}};
  const std::vector<pg::detail::Box> parts = box.split({1, 1, 2, 3});
  REQUIRE(parts.size() == 6);
  CHECK(parts[5].begin == pg::detail::Coordinates{0, 0, 4, 2});
  CHECK(parts[5].end == box.end);
}

TEST_CASE("shapes past a limit, and arrays that do not go together, are refused", "[arrays][device]") {
  NEEDS_DEVICES(2);
  const pg::DeviceGroup two{pg::Device::at(0), pg::Device::at(1)};
  const auto shape = pg::NdShape(8, 6).with_halo(1);
  CHECK_FAILS(invalid_argument, "there is no axis 2 in 2 dimensions", shape.cut_along({2}));
  CHECK_FAILS(invalid_argument, "cut along at least one axis", Plate(two, shape.cut_along({})));
  CHECK_FAILS(invalid_argument, "cut into 2 x 2 blocks cannot be on 2 devices",
              Plate(two, shape.cut_into({2, 2})));
  CHECK_FAILS(invalid_argument, "axis 1 has 6 points, but its halo of 6 needs 7",
              Plate(two, shape.with_halo(6).with_boundary(pg::Boundary::mirrored)));
  CHECK_FAILS(invalid_argument, "past the limit of 2^48 points", Plate(two, pg::NdShape(4, -1)));
  CHECK_FAILS(invalid_argument, "past the limit of 2^29 points along one axis",
              Plate(two, pg::NdShape(2, 1U << 30)));
  CHECK_FAILS(out_of_memory, "", Plate(two, pg::NdShape(1 << 22, 1 << 22)));

  Plate plate(two, shape);
  Plate wider(two, pg::NdShape(8, 7));
  Plate cut_across(two, shape.cut_along({1}));
  using On = test::OnPoints<2>;
  CHECK_FAILS(invalid_argument, "read around a point cannot also be written",
              On::weigh_surroundings(plate, plate));
  CHECK_FAILS(invalid_argument, "one array is 8 x 6 but another is 8 x 7",
              On::weigh_surroundings(plate, wider));
  CHECK_FAILS(invalid_argument, "the arrays are cut differently", On::weigh_surroundings(plate, cut_across));
  CHECK_FAILS(invalid_argument, "the array is 8 x 6 but its source is 8 x 7", plate.copy_from(wider));
  CHECK_FAILS(invalid_argument, "it needs 48 elements, but the host has 47", plate.scatter(test::Words(47)));
  Plate first = Plate::like(plate);
  Plate second = Plate::like(plate);
  pg::DeviceScalar<test::Word> total(plate);
  const pg::DeviceScalar<test::Word> elsewhere{pg::Stream(two[0])};
  CHECK_FAILS(invalid_argument, "an array is written twice",
              On::mix_fields(plate, total, first, first, total));
  CHECK_FAILS(invalid_argument, "a scalar was made for another stream",
              On::mix_fields(plate, elsewhere, first, second, total));
}

TEST_CASE("the simulator stops a stencil that reads past its halo", "[arrays]") {
  ON_SIMULATED("POLYGPU_SIM=devices=1");
  const Plate input(pg::DeviceGroup::all(), pg::NdShape(8, 8).with_halo(1));
  Plate output = Plate::like(input);
  CHECK_FAILS(device_lost, "", (test::read_past_halo(input, output), output.synchronize()));
}

TEST_CASE("a stencil waits for work that was queued through a neighbour's stream since the last one",
          "[arrays][device]") {
  NEEDS_DEVICES(2);
  NEEDS_KERNELS();
  using On = test::OnPoints<1>;
  const auto shape = pg::NdShape(8).with_halo(1).with_boundary(pg::Boundary::periodic);
  test::Field<1> now(pg::DeviceGroup{pg::Device::at(0), pg::Device::at(1)}, shape);
  auto next = test::Field<1>::like(now);
  const auto& second = now.shards()[1];
  const auto ones = test::upload(second.stream(), test::Words(4, 1));
  On::weigh_surroundings(now, next);
  test::Gate gate(second.stream());
  pg::copy(second.stream(), ones, second.span());
  On::weigh_surroundings(now, next);
  CHECK(!now.shards()[0].stream().wait_for(50ms));
  gate.open();
  CHECK(test::holds(next, On::weighed(shape, {0, 0, 0, 0, 1, 1, 1, 1})));
}

TEST_CASE("a shard is not overwritten before its neighbour's stencil has read it", "[arrays]") {
  // This schedule runs no work until a wait needs it.
  ON_SIMULATED("POLYGPU_SIM=devices=2,schedule=lazy");
  using On = test::OnPoints<1>;
  const auto shape = pg::NdShape(8).with_halo(1).with_boundary(pg::Boundary::periodic);
  const test::Words points{1, 2, 3, 4, 5, 6, 7, 8};
  test::Field<1> now(pg::DeviceGroup::all(), shape);
  auto next = test::Field<1>::like(now);
  now.scatter(points);
  On::weigh_surroundings(now, next);
  const auto& first = now.shards()[0];
  pg::fill(first.stream(), first.span(), 0);
  first.stream().synchronize();
  CHECK(test::holds(next, On::weighed(shape, points)));
}

TEST_CASE("an array that has used a link goes on with messages once the link has died", "[arrays]") {
  ON_SIMULATED("POLYGPU_LINK_TIMEOUT=0.5 POLYGPU_SIM=devices=2,hang=0:1@8");
  const pg::DeviceGroup group = pg::DeviceGroup::all();
  const auto is_direct = [&] { return pg::probe_link(group[0], group[1]).route == pg::Route::direct; };
  REQUIRE(is_direct());
  const auto shape = pg::NdShape(6, 20).with_halo(1).with_boundary(pg::Boundary::periodic);
  test::Words points(shape.size());
  std::iota(points.begin(), points.end(), test::Word{1});
  Plate input(group, shape);
  Plate output = Plate::like(input);
  input.scatter(points);
  test::OnPoints<2>::weigh_surroundings(input, output);
  output.synchronize();

  const pg::Stream stuck(group[1]);
  const pg::Stream sender(group[0]);
  pg::DeviceBuffer<int> source(sender, 1);
  pg::fill(sender, source, 7);
  stuck.wait(sender);
  pg::DeviceBuffer<int> target(stuck, 1);
  for (int turn = 0; turn < 8; ++turn) pg::copy(stuck, source, target);
  CHECK_FAILS(timeout, "the link from device 0 to device 1", stuck.synchronize());
  REQUIRE(!is_direct());

  output.scatter(points);
  test::OnPoints<2>::weigh_surroundings(input, output);
  CHECK(test::holds(output, test::OnPoints<2>::weighed(shape, points)));
}
