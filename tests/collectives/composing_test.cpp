// Collectives on the caller's streams, with varying counts, in graphs, and on parts of a communicator.
#include <optional>

#include "collective_checks.hpp"

namespace {

using IntBuffers = std::vector<pg::DeviceBuffer<int>>;

IntBuffers upload_to_each(const std::vector<pg::Stream>& streams, const std::vector<int>& values) {
  IntBuffers buffers;
  for (const pg::Stream& stream : streams) buffers.push_back(test::upload(stream, values));
  return buffers;
}

}  // namespace

TEST_CASE("collectives run on the caller's streams", "[collectives][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  pg::Communicator ranks(pg::DeviceGroup::all());
  test::check_on_callers_streams(ranks);
}

TEST_CASE("a handle has its own streams, and keeps the communicator alive", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2");
  std::optional<pg::Communicator> ranks(std::in_place, pg::DeviceGroup::all());
  const std::vector<pg::Stream> streams = test::new_streams(*ranks);
  IntBuffers buffers = upload_to_each(streams, {1, 2});
  pg::Communicator handle = ranks->on(buffers);
  {
    const test::Gate gate(streams[1]);
    handle.all_reduce(buffers);
    CHECK(!handle.wait_for(5ms));
    CHECK(ranks->stream(1) != streams[1]);
  }
  ranks->synchronize();
  ranks.reset();
  handle.on({streams[0], streams[1]}).all_reduce(buffers);
  handle.synchronize();
  CHECK(test::download(streams[0], buffers[0]) == std::vector{4, 8});

  CHECK_FAILS(invalid_argument, "a stream for each of 2 devices, but was given 1", handle.on(streams[0]));
  CHECK_FAILS(invalid_argument, "stream 0 is on device 1 but must be on device 0",
              handle.on({streams[1], streams[0]}));
  const pg::Communicator alone({streams[1].device()});
  CHECK(alone.on(buffers[1]).stream() == streams[1]);
}

TEST_CASE("a send and its receive may come through different handles", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,schedule=lazy");
  const pg::Communicator ranks(pg::DeviceGroup::all());
  const IntBuffers sent = upload_to_each(test::new_streams(ranks), {0, 0});
  IntBuffers received = upload_to_each(test::new_streams(ranks), {7, 7});
  ranks.on(sent).send(sent[0], 1);
  ranks.on(received).receive(received[1], 0);
  CHECK(test::download(received[1].stream(), received[1]) == std::vector{0, 0});
}

TEST_CASE("long staged collectives on different streams do not meet", "[collectives][slow]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,peer=none,schedule=random");
  const pg::Communicator ranks(pg::DeviceGroup::all());
  constexpr std::size_t two_chunks = (std::size_t{4} << 20) + 8;
  const std::vector<pg::Stream> streams = test::new_streams(ranks);
  IntBuffers ones = upload_to_each(streams, std::vector(two_chunks, 1));
  IntBuffers fives = upload_to_each(test::new_streams(ranks), std::vector(two_chunks, 5));
  const pg::Graph graph = test::capture_on_all(streams, [&] {
    ranks.on(ones).all_reduce(ones);
    ranks.on(fives).all_reduce(fives);  // Its streams are not in the capture.
  });
  test::launch_on_all(streams, graph);
  ranks.on(fives).all_reduce(fives);
  CHECK(test::same(test::download(streams[1], ones[1]), std::vector(two_chunks, 2)));
  CHECK(test::same(test::download(fives[0].stream(), fives[0]), std::vector(two_chunks, 20)));
}

TEST_CASE("a timeout names the oldest stuck call, and gives up only the streams that are stuck",
          "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2");
  pg::Communicator ranks(pg::DeviceGroup::all());
  IntBuffers healthy = upload_to_each(test::new_streams(ranks), {1});
  IntBuffers stuck = upload_to_each(test::new_streams(ranks), {1, 1, 1});
  for (int call = 0; call < 3; ++call) ranks.on(healthy).all_reduce(healthy);
  ranks.on(healthy).synchronize();
  const test::Gate gate(stuck[1].stream());
  ranks.on(stuck).all_reduce(stuck);
  for (int call = 0; call < 100; ++call) ranks.on(stuck).barrier();
  CHECK_FAILS(timeout, "earlier work keeps rank 1 (device 1) from the all_reduce (sum) of 3 int32",
              ranks.on(stuck).synchronize(50ms));
  CHECK_FAILS(timeout, "earlier work", ranks.barrier());

  healthy[0].stream().add_callback([] { throw std::logic_error("it is still waited for"); });
  CHECK_THROWS_AS(test::first_device().synchronize(), std::logic_error);
  CHECK(!stuck[0].stream().is_idle());
}

TEST_CASE("an all-to-all takes varying counts", "[collectives][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  pg::Communicator ranks(pg::DeviceGroup::all());
  for (const std::size_t scale : {0, 1, 17'001}) test::check_varying_counts(ranks, scale);
}

TEST_CASE("many ranks exchange more short parts than one kernel takes", "[collectives][slow]") {
  ON_SIMULATED("POLYGPU_SIM=devices=13,schedule=random");
  pg::Communicator ranks(pg::DeviceGroup::all());
  test::check_all_collectives(ranks, 2);
  for (const std::size_t scale : {1, 301}) test::check_varying_counts(ranks, scale);
}

TEST_CASE("an all-to-all with counts moves any type, and refuses counts that do not fit", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2");
  pg::Communicator ranks(pg::DeviceGroup::all());
  using Triple = std::array<char, 3>;
  std::vector<pg::DeviceBuffer<Triple>> in, out;
  for (const char place : {'\0', '\1'}) {
    const pg::Stream& stream = ranks.stream(in.size());
    in.push_back(test::upload(stream, std::vector<Triple>{{place, 1, 2}, {place, 3, 4}}));
    out.push_back(test::upload(stream, std::vector<Triple>(3)));
  }
  const pg::Communicator::Counts sent{{0, 2}, {1, 1}};
  const pg::Communicator::Counts received{{0, 1}, {2, 1}};
  CHECK_FAILS(invalid_argument, "rank 1 sends 1 elements of 3 bytes to rank 0, which expects 2",
              ranks.all_to_all(in, sent, out, {{0, 2}, {2, 1}}));
  CHECK_FAILS(invalid_argument, "input has 2 elements, which is less than the sum",
              ranks.all_to_all(in, {{1, SIZE_MAX}, {1, 1}}, out, received));
  CHECK_FAILS(invalid_argument, "output has 3 elements", ranks.all_to_all(in, sent, out, {{0, 1}, {2, 2}}));
  CHECK_FAILS(invalid_argument, "rank 1 needs receive counts for each of 2 ranks, but has 1",
              ranks.all_to_all(in, sent, out, {{0, 1}, {2}}));
  CHECK_FAILS(invalid_argument, "send counts for each of 2 devices", ranks.exchange_counts({}));
  CHECK_FAILS(invalid_argument, "an input for each of 2", ranks.all_to_all(in[0], sent, out, received));
  CHECK_FAILS(invalid_argument, "in place", ranks.all_to_all(out, sent, out, received));
  CHECK_FAILS(invalid_argument, "group's order",
              ranks.all_to_all(std::vector{in[1].span(), in[0].span()}, sent, out, received));
  ranks.all_to_all(in, sent, out, received);
  CHECK(test::download(ranks.stream(1), out[1]) == std::vector<Triple>{{0, 1, 2}, {0, 3, 4}, {1, 3, 4}});
}

TEST_CASE("messages may share what they send, but not what they receive", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2");
  pg::Communicator ranks(pg::DeviceGroup::all());
  IntBuffers values = upload_to_each({ranks.stream(0), ranks.stream(1)}, {1, 2, 3, 4, 5, 6});
  const auto pair_at = [&](std::size_t place, std::size_t first) { return values[place].subspan(first, 2); };
  const std::vector<pg::Send> sends{{pair_at(0, 0), 1}, {pair_at(0, 1), 1}};
  CHECK_FAILS(invalid_argument, "received from rank 0 overlaps",
              ranks.send_and_receive(sends, {{pair_at(1, 3), 0}, {pair_at(1, 2), 0}}));
  CHECK_FAILS(invalid_argument, "received from rank 1 overlaps",
              ranks.send_and_receive({{values[0], 1}, {pair_at(0, 1), 1}}, {{pair_at(0, 4), 1}}));
  ranks.send_and_receive(sends, {{pair_at(1, 4), 0}, {pair_at(1, 2), 0}});
  CHECK(test::download(ranks.stream(1), values[1]) == std::vector{1, 2, 2, 3, 1, 2});
}

TEST_CASE("collectives can be captured into a graph", "[collectives][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  pg::Communicator ranks(test::devices_of_first_gpu());
  for (const std::size_t count : {3, 9001}) test::check_captured_collectives(ranks, count);
}

TEST_CASE("captured collectives cross direct and staged links", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=3,schedule=random", "POLYGPU_SIM=devices=3,peer=pairs,schedule=lazy",
               "POLYGPU_SIM=devices=1,vendor=amd POLYGPU_PARTITIONS=3",
               "POLYGPU_SIM=devices=1,vendor=amd,rocm=6 POLYGPU_PARTITIONS=3 POLYGPU_PEER=off");
  pg::Communicator ranks(pg::DeviceGroup::all());
  for (const std::size_t count : {3, 5001}) test::check_captured_collectives(ranks, count);
}

TEST_CASE("a capture must take in all of a call's streams, and both ends of a message", "[collectives]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2");
  const pg::DistributedArray<int> array(pg::DeviceGroup::all(), std::vector{1, 2});
  pg::Communicator ranks = pg::Communicator(array.group()).on(array.shards());
  const std::vector streams{ranks.stream(0), ranks.stream(1)};
  const std::vector values{array.shards()[0].span(), array.shards()[1].span()};
  CHECK_FAILS(bad_state, "the stream on device 0 is not in that capture",
              pg::Graph::capture(streams[1], [&] { ranks.all_reduce(values); }));
  CHECK_FAILS(bad_state, "making a communicator is not possible",
              test::capture_on_all(streams, [&] { static_cast<void>(ranks.split({0, 0})); }));
  test::capture_on_all(streams, [&] { ranks.send(values[0], 1); });
  CHECK_FAILS(invalid_argument, "rank 0 sends nothing", ranks.receive(values[1], 0));

  const pg::Graph graph = test::capture_on_all(streams, [&] {
    ranks.send(values[0], 1);
    ranks.all_reduce(values);
    ranks.receive(values[1], 0);
  });
  test::launch_on_all(streams, graph);
  CHECK(test::gathered(array) == std::vector{3, 1});
}

TEST_CASE("a short collective is done by the first device, in one kernel", "[collectives]") {
  NEEDS_SIMULATOR();
  if (test::is_child()) {
    pg::Communicator ranks(pg::DeviceGroup::all());
    IntBuffers parts = upload_to_each(test::new_streams(ranks), std::vector(8, 1));
    IntBuffers wholes;
    for (const auto& part : parts) wholes.emplace_back(part.stream(), 32);
    ranks.on(parts).synchronize();
    const pg::TraceRange range("calls");
    ranks.on(parts).all_reduce(parts);
    ranks.on(parts).all_gather(parts, wholes);
    CHECK(ranks.on(parts).wait_for(20s));
    return;
  }
  const test::TemporaryFolder folder;
  const std::string path = folder / "trace.json";
  test::run_in_child("POLYGPU_SIM=devices=4 POLYGPU_TRACE=" + test::quoted_for_shell(path));
  const pg::Trace trace = pg::read_trace(path, "calls");
  // Under the checker, the all-gather is a copy for each pair of ranks.
  CHECK(trace.work.size() == (pg::checker::is_enabled() ? 17 : 2));
  CHECK((trace.work.at(0).device == 0 && trace.work.at(1).device == 0));
}

TEST_CASE("a communicator splits by colour and key", "[collectives][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  pg::Communicator ranks(pg::DeviceGroup::all());
  test::check_splitting(ranks);
  CHECK_FAILS(invalid_argument, "a colour for each of", ranks.split({}));
  CHECK_FAILS(invalid_argument, "a key for each of",
              ranks.split(std::vector<int>(ranks.size()), std::vector<int>(ranks.size() + 1)));
}
