// wait_for() means the same on streams, events and communicators.
#include "kernels.hpp"
#include "support.hpp"

TEST_CASE("wait_for on a stream or an event says whether the work has finished", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::last_device());
  std::atomic<bool> has_run = false;
  test::Gate gate(stream);
  stream.add_callback([&] { has_run = true; });
  const pg::Event event = stream.record();
  for (const auto timeout : {-1ms, 0ms, 5ms}) {
    CHECK(!stream.wait_for(timeout));
    CHECK(!event.wait_for(timeout));
  }
  gate.open();
  CHECK(event.wait_for(std::chrono::nanoseconds::max()));
  CHECK(has_run);
  CHECK(stream.wait_for(20s));
  CHECK(stream.wait_for(0s));
  CHECK(pg::Event(stream.device()).wait_for(0s));
}

TEST_CASE("wait_for on a communicator gives nothing up", "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  pg::Communicator ranks(pg::DeviceGroup::all(), {.transport = pg::Transport::portable});
  std::vector<pg::DeviceBuffer<int>> values;
  for (std::size_t place = 0; place < ranks.size(); ++place)
    values.push_back(test::upload(ranks.stream(place), std::vector{1, 2}));
  const int count = static_cast<int>(ranks.size());
  // The first collective probes the links and loads its kernel, which would wait for the gate.
  ranks.all_reduce(values);
  REQUIRE(ranks.wait_for(20s));

  test::Gate gate(ranks.stream());
  ranks.all_reduce(values);
  CHECK(!ranks.wait_for(0ms));
  CHECK(!ranks.wait_for(5ms));
  gate.open();
  CHECK(ranks.wait_for(20s));
  ranks.all_reduce(values);
  ranks.synchronize();
  const int cube = count * count * count;
  CHECK(test::download(ranks.stream(), values[0]) == std::vector{cube, 2 * cube});
}

TEST_CASE("wait_for rethrows a callback's exception, once", "[runtime][device]") {
  NEEDS_DEVICES(1);
  pg::Communicator ranks({test::first_device()});
  const pg::Stream& stream = ranks.stream();
  stream.add_callback([] { throw std::logic_error("mine"); });
  CHECK_THROWS_AS(stream.wait_for(20s), std::logic_error);
  CHECK(stream.wait_for(20s));
  stream.add_callback([] { throw std::logic_error("mine"); });
  CHECK_THROWS_AS(ranks.wait_for(20s), std::logic_error);
  CHECK(ranks.wait_for(20s));
}

TEST_CASE("wait_for throws when the device is lost", "[runtime]") {
  ON_SIMULATED("");
  pg::Communicator ranks(pg::DeviceGroup::all());
  const pg::Event before = ranks.stream(1).record();
  test::fault(ranks.stream(1));
  CHECK_FAILS(device_lost, "device 1", ranks.stream(1).wait_for(20s));
  CHECK_FAILS(device_lost, "device 1", before.wait_for(20s));
  CHECK_FAILS(device_lost, "device 1", ranks.wait_for(20s));
  ranks.abandon();
  CHECK_FAILS(device_lost, "device 1", ranks.barrier());
}

TEST_CASE("after abandon, nothing waits for a stuck collective", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,hang=0:1@2",
               "POLYGPU_SIM=devices=2,hang=1:0@2,vendor=amd,schedule=lazy");
  std::optional<pg::Communicator> ranks(std::in_place, pg::DeviceGroup::all());
  std::vector<pg::DeviceBuffer<int>> values;
  for (const std::size_t place : {0, 1})
    values.push_back(test::upload(ranks->stream(place), std::vector<int>(100, 1)));
  ranks->all_reduce(values);
  CHECK(!ranks->wait_for(100ms));
  ranks->abandon();
  ranks->abandon();
  CHECK_FAILS(bad_state, "abandoned", ranks->barrier());
  CHECK_FAILS(bad_state, "abandoned", ranks->wait_for(0s));
  CHECK_FAILS(bad_state, "abandoned", ranks->synchronize());
  values.clear();
  ranks.reset();
  pg::DeviceGroup::all().synchronize();
  test::first_device().memory_pool().trim();
}

TEST_CASE("a stream's callback cannot abandon a communicator", "[runtime][device]") {
  NEEDS_DEVICES(1);
  pg::Communicator ranks({test::first_device()});
  const pg::Stream stream(test::first_device());
  stream.add_callback([&] { ranks.abandon(); });
  CHECK_FAILS(bad_state, "callback must not call polygpu", stream.synchronize());
  CHECK(ranks.wait_for(20s));
}
