#include "collective_checks.hpp"
#include "ghost_checks.hpp"

TEST_CASE("a ghost exchange agrees with the host", "[collectives][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  pg::Communicator ranks(pg::DeviceGroup::all());
  for (const std::size_t ghosts : {0, 37, 4001}) test::check_ghost_exchanges(ranks, ghosts);
}

TEST_CASE("a ghost exchange can be captured into a graph", "[collectives][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  pg::Communicator ranks(test::devices_of_first_gpu());
  test::check_ghost_exchanges(ranks, 37, true);
}

TEST_CASE("a captured ghost exchange crosses direct and staged links", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=schedule=random", "POLYGPU_SIM=peer=pairs,schedule=lazy",
               "POLYGPU_SIM=devices=1,vendor=amd POLYGPU_PARTITIONS=4");
  pg::Communicator ranks(pg::DeviceGroup::all());
  test::check_ghost_exchanges(ranks, 37, true);
}

TEST_CASE("a ghost exchange outlives its communicator, and allocates only at first", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,schedule=random");
  const std::vector streams{pg::Stream(pg::Device::at(0)), pg::Stream(pg::Device::at(1))};
  pg::GhostExchange plan(pg::Communicator(pg::DeviceGroup::all()).on(streams), {{0, 2}, {2, 4}},
                         {{3, 0}, {1}});
  std::array values{test::upload(streams[0], std::vector{10, 11, 0, 0}),
                    test::upload(streams[1], std::vector{12, 13, 0})};
  const auto allocations = [] { return test::first_device().memory_pool().statistics().allocations; };
  plan.update(values);
  const std::size_t at_first = allocations();
  plan.add_to_owners(std::array{values[0].subspan(2, 2), values[1].subspan(2, 1)},
                     std::array{values[0].subspan(0, 2), values[1].subspan(0, 2)});
  plan.on(values).update(values);
  CHECK(allocations() == at_first);
  CHECK(test::download(streams[0], values[0]) == std::vector{20, 22, 26, 20});
  CHECK(test::download(streams[1], values[1]) == std::vector{12, 26, 22});
}

TEST_CASE("a ghost exchange moves elements whose padding was never written", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=1");
  struct Padded {
    std::int8_t small;
    std::int64_t large;
    std::int64_t other;
  };
  const pg::Communicator ranks(pg::DeviceGroup::all());
  pg::DeviceBuffer<Padded> values(ranks.stream(), 2);
  pg::fill(ranks.stream(), pg::detail::retype<std::int8_t>(values.span()).subspan(0, 1), std::int8_t{5});
  pg::fill(ranks.stream(), pg::detail::retype<std::int64_t>(values.span()).subspan(1, 2), std::int64_t{7});
  pg::GhostExchange(ranks, {{0, 1}}, {{0}}).update(values);
  const Padded ghost = test::download(ranks.stream(), values).at(1);
  CHECK((ghost.small == 5 && ghost.large == 7 && ghost.other == 7));
}

TEST_CASE("a ghost exchange refuses bad indices and operands", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2");
  pg::Communicator ranks(pg::DeviceGroup::all());
  const std::vector<pg::Range> owned{{0, 2}, {3, 5}};
  const std::vector<std::vector<std::size_t>> needed{{4}, {0}};
  for (const std::size_t index : {2, 5}) {
    CHECK_FAILS(invalid_argument, "rank 1 needs index " + std::to_string(index) + ", which no rank owns",
                pg::GhostExchange(ranks, owned, {{}, {0, index}}));
  }
  CHECK_FAILS(invalid_argument, "ranks 1 and 0 both own index 4",
              pg::GhostExchange(ranks, {{4, 6}, {0, 5}}, needed));
  CHECK_FAILS(invalid_argument, "rank 1's range ends at 3",
              pg::GhostExchange(ranks, {{0, 2}, {5, 3}}, needed));
  CHECK_FAILS(invalid_argument, "a range for each of 2", pg::GhostExchange(ranks, {}, needed));
  CHECK_FAILS(invalid_argument, "a list of indices for each of 2", pg::GhostExchange(ranks, owned, {}));

  pg::GhostExchange plan(ranks, owned, needed);
  std::array values{test::upload(ranks.stream(0), std::vector{1, 2, 0}),
                    test::upload(ranks.stream(1), std::vector{3, 4, 0})};
  const auto parts = [&](std::size_t first, std::size_t size) {
    return std::array{values[0].subspan(first, size), values[1].subspan(first, size)};
  };
  CHECK_FAILS(invalid_argument, "has 2 elements but needs 3", plan.update(parts(0, 2)));
  CHECK_FAILS(invalid_argument, "ghosts has 2 elements but needs 1",
              plan.add_to_owners(parts(0, 2), parts(0, 2)));
  CHECK_FAILS(invalid_argument, "overlap", plan.update(parts(0, 2), parts(1, 1)));
  CHECK_FAILS(invalid_argument, "an operand for each of 2", plan.update(values[0]));
  CHECK_FAILS(invalid_argument, "group's order", plan.update(std::array{values[1].span(), values[0].span()}));
  CHECK_FAILS(invalid_argument, "a stream for each of 2", plan.on(ranks.stream()));
  CHECK_FAILS(bad_state, "not in that capture",
              pg::Graph::capture(ranks.stream(), [&] { plan.update(values); }));
  plan.update(values);
  CHECK(test::download(ranks.stream(0), values[0]) == std::vector{1, 2, 4});
}
