#include <optional>

#include "collective_checks.hpp"
#include "collectives/shape.hpp"
#include "kernels.hpp"

namespace {

pg::DeviceGroup first_devices(std::size_t count) {
  const auto& all = pg::discover().devices;
  return pg::DeviceGroup(std::vector(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(count)));
}

template <class T>
std::vector<pg::DeviceBuffer<T>> on_each(pg::Communicator& ranks, const std::vector<T>& values) {
  std::vector<pg::DeviceBuffer<T>> buffers;
  for (std::size_t place = 0; place < ranks.size(); ++place)
    buffers.push_back(test::upload(ranks.stream(place), values));
  return buffers;
}

}  // namespace

TEST_CASE("collectives agree with the host", "[collectives][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  pg::Communicator ranks(pg::DeviceGroup::all());
  // The last is too long for one device to do it all.
  for (const std::size_t count : {0, 1, 1031, 33'000}) test::check_all_collectives(ranks, count);
  test::check_all_reductions(ranks, 37);
}

TEST_CASE("collectives agree with the host on 1 to 9 devices", "[collectives][slow]") {
  ON_SIMULATED("POLYGPU_SIM=devices=9,schedule=random", "POLYGPU_SIM=devices=9,peer=none,schedule=lazy",
               "POLYGPU_SIM=devices=9,vendor=amd,peer=pairs,schedule=lazy,corrupt=2:3");
  for (std::size_t devices = 1; devices <= 9; ++devices) {
    pg::Communicator ranks(first_devices(devices));
    CHECK(ranks.transport_name() == "built-in");
    for (const std::size_t count : {0, 1, 67}) test::check_all_collectives(ranks, count);
    if (devices % 4 == 1) test::check_all_reductions(ranks, 19);
  }
}

TEST_CASE("without peer access a long all-reduce goes in chunks, in bounded memory", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,peer=none,schedule=lazy");
  pg::Communicator ranks(pg::DeviceGroup::all());
  std::vector<std::int64_t> values((std::size_t{9} << 20) + 5);
  std::iota(values.begin(), values.end(), 0);
  auto buffers = on_each(ranks, values);
  ranks.all_reduce(buffers);
  std::ranges::transform(values, values.begin(), [](std::int64_t value) { return 2 * value; });
  CHECK(test::same(test::download(ranks.stream(1), buffers[1]), values));
  CHECK(test::first_device().memory_pool().statistics().peak_used_bytes <=
        buffers[0].size_bytes() + (32 << 20));
}

TEST_CASE("the built-in sum has the bits of a sum in rank order, on every device", "[collectives][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  pg::Communicator ranks(pg::DeviceGroup::all(), {.transport = pg::Transport::portable});
  std::vector<pg::DeviceBuffer<float>> buffers;
  std::vector<float> sums(1001);
  for (unsigned rank = 0; rank < ranks.size(); ++rank) {
    std::vector<float> values;
    for (const int bits : test::random_ints(sums.size(), rank))
      values.push_back(1.0F / static_cast<float>(bits + 1));
    std::ranges::transform(sums, values, sums.begin(), std::plus());
    buffers.push_back(test::upload(ranks.stream(rank), values));
  }
  ranks.all_reduce(buffers);
  for (const auto& buffer : buffers) CHECK(test::same(test::download(buffer.stream(), buffer), sums));
}

TEST_CASE("an all-reduce moves 2(n-1)/n of the buffer from each device", "[collectives]") {
  constexpr std::size_t granule = 4;
  for (std::size_t n = 1; n <= 64; ++n) {
    for (const std::size_t count : {1, 1000, 1'000'003}) {
      std::vector<std::size_t> sent(n);
      for (const auto& move : plan_moves(
               pg::detail::CollectiveShape{pg::detail::Collective::Kind::all_reduce, n, 0, count}, granule)) {
        for (const auto& source : move.sources)
          sent[source.rank] += source.rank != move.worker ? move.count : 0;
        for (const auto& target : move.targets)
          sent[move.worker] += target.rank != move.worker ? move.count : 0;
      }
      CHECK(std::ranges::max(sent) <= 2 * (n - 1) * count / n + n * granule);
    }
  }
}

TEST_CASE("a barrier holds every stream until the last arrives", "[collectives]") {
  ON_SIMULATED("");
  pg::Communicator ranks(pg::DeviceGroup::all());
  test::Gate gate(ranks.stream(2));
  ranks.barrier();
  CHECK_FAILS(timeout, "", ranks.stream(3).synchronize(20ms));
  gate.open();
  CHECK_NOTHROW(ranks.synchronize());
}

TEST_CASE("a communicator refuses bad operands, and goes on working", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2");
  pg::Communicator ranks(pg::DeviceGroup::all());
  auto five = on_each(ranks, std::vector<int>(5));
  const auto spans = [&](std::size_t first, std::size_t size, std::size_t other_size) {
    return std::vector{five[0].subspan(first, size), five[1].subspan(first, other_size)};
  };
  CHECK_FAILS(invalid_argument, "each of 2 devices", ranks.all_reduce(five[0]));
  CHECK_FAILS(invalid_argument, "group's order",
              ranks.all_reduce(std::vector{five[1].span(), five[0].span()}));
  CHECK_FAILS(invalid_argument, "rank 1's input has 4 elements but needs 5",
              ranks.all_reduce(spans(0, 5, 4)));
  CHECK_FAILS(invalid_argument, "overlap", ranks.all_reduce(spans(0, 4, 4), spans(1, 4, 4)));
  CHECK_FAILS(invalid_argument, "overlap", ranks.all_gather(spans(0, 2, 2), spans(0, 4, 4)));
  CHECK_FAILS(invalid_argument, "2 equal parts", ranks.all_to_all(five, five));
  CHECK_FAILS(invalid_argument, "no rank 2", ranks.broadcast(five, 2));
  CHECK_FAILS(invalid_argument, "no rank 7", ranks.send(five[0], 7));
  CHECK_FAILS(invalid_argument, "rank 0 sends nothing", ranks.receive(five[1], 0));
  CHECK_FAILS(invalid_argument, "rank 0 sends 5 int32 to rank 1, which expects 4 int32",
              ranks.send_and_receive({{five[0], 1}}, {{five[1].subspan(0, 4), 0}}));
  CHECK_FAILS(bad_state, "graph", pg::Graph::capture(ranks.stream(), [&] { ranks.barrier(); }));
  CHECK_FAILS(unsupported, "simulat", pg::Communicator(ranks.group(), {.transport = pg::Transport::vendor}));
  CHECK_FAILS(invalid_argument, "above 0", pg::Communicator(ranks.group(), {.timeout = 0s}));
  test::check_all_collectives(ranks, 3);
}

TEST_CASE("a link that dies gives a timeout that names the devices, and nothing hangs", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,hang=0:1@2",
               "POLYGPU_SIM=devices=2,hang=1:0@2,vendor=amd,schedule=lazy");
  std::optional<pg::Communicator> ranks(std::in_place, pg::DeviceGroup::all());
  auto buffers = on_each(*ranks, std::vector<int>(100, 1));
  ranks->all_reduce(buffers);
  CHECK_FAILS(timeout, "all_reduce (sum) of 100 int32 is stuck on rank", ranks->synchronize(200ms));
  CHECK_FAILS(timeout, "among devices 0, 1", ranks->barrier());
  buffers.clear();
  ranks.reset();
  pg::DeviceGroup::all().synchronize();
  test::first_device().memory_pool().trim();
}

TEST_CASE("a link that is dead from the start, or switched off, is not used", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,hang=0:1", "POLYGPU_SIM=devices=2,hang=0:1@2 POLYGPU_PEER=off");
  pg::Communicator ranks(pg::DeviceGroup::all());
  auto buffers = on_each(ranks, std::vector<int>(100, 1));
  ranks.all_reduce(buffers);
  ranks.synchronize(10s);
  CHECK(test::download(ranks.stream(1), buffers[1]) == std::vector<int>(100, 2));
}

TEST_CASE("a timeout tells a late rank from a stuck collective", "[collectives]") {
  ON_SIMULATED("");
  pg::Communicator ranks(pg::DeviceGroup::parse("1,3"));
  const test::Gate gate(ranks.stream(1));
  ranks.barrier();
  CHECK_FAILS(timeout, "earlier work keeps rank 1 (device 3) from the barrier", ranks.synchronize(200ms));
}

TEST_CASE("after a kernel's fault, collectives repeat the loss", "[collectives]") {
  ON_SIMULATED("", "POLYGPU_SIM=peer=none");
  pg::Communicator ranks(pg::DeviceGroup::all());
  auto buffers = on_each(ranks, std::vector<int>(100, 1));
  test::fault(ranks.stream(1));
  CHECK_FAILS(device_lost, "device 1", ranks.stream(1).synchronize());
  CHECK_FAILS(device_lost, "device 1", ranks.all_reduce(buffers));
  CHECK_FAILS(device_lost, "unrecoverable", ranks.synchronize());
}

TEST_CASE("the vendor's library serves one device when it is asked for", "[collectives]") {
  NEEDS_REAL_GPU();
  NEEDS_KERNELS();
  std::optional<pg::Communicator> ranks;
  try {
    ranks.emplace(first_devices(1), pg::CommunicatorOptions{.transport = pg::Transport::vendor});
  } catch (const pg::Error& error) {
    INFO(error.what());
    SKIP_UNLESS(error.kind() != pg::ErrorKind::unsupported, "it needs NCCL or RCCL");
    throw;
  }
  CHECK(ranks->transport() == pg::Transport::vendor);
  for (const std::size_t count : {0, 1, 1031}) test::check_all_collectives(*ranks, count);
  test::check_all_reductions(*ranks, 37);
  test::check_varying_counts(*ranks, 5);
  test::check_on_callers_streams(*ranks);
  test::check_captured_collectives(*ranks, 5);
  test::check_splitting(*ranks);
}

TEST_CASE("a collective that finds no memory changes nothing, and can be called again", "[collectives]") {
  NEEDS_SIMULATOR();
  constexpr int ranks_in_test = 3;
  constexpr int allocations_in_test = 12;
  if (!test::is_child()) {
    // The first allocations are the test's own buffers.
    for (int failing = ranks_in_test + 1; failing <= allocations_in_test; ++failing)
      test::run_in_child("POLYGPU_SIM=devices=3,peer=none,fail_alloc=" + std::to_string(failing));
    return;
  }
  pg::Communicator ranks(pg::DeviceGroup::all());
  // Long enough for a copy to want several staging slots.
  const std::vector<int> ones(900000, 1);
  auto buffers = on_each(ranks, ones);
  try {
    ranks.all_reduce(buffers);
  } catch (const pg::OutOfMemory&) {
    ranks.all_reduce(buffers);
  }
  ranks.synchronize();
  for (std::size_t place = 0; place < buffers.size(); ++place)
    CHECK(test::same(test::download(ranks.stream(place), buffers[place]),
                     std::vector(ones.size(), ranks_in_test)));
}
