#include "kernels.hpp"
#include "support.hpp"

TEST_CASE("a stream is asynchronous, and waits have deadlines", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Priority priority = GENERATE(pg::Priority::low, pg::Priority::normal, pg::Priority::high);
  const pg::Stream stream(test::last_device(), priority);
  CHECK(stream.priority() == priority);
  test::Gate gate(stream);
  const pg::Event event = stream.record();
  CHECK(!stream.is_idle());
  CHECK(!event.is_reached());
  CHECK_FAILS(timeout, "after 5 ms", stream.synchronize(5ms));
  CHECK_FAILS(timeout, "stream_test.cpp:", event.synchronize(0ms));
  gate.open();
  event.synchronize(20s);
  stream.synchronize(20s);
  CHECK(event.is_reached());
  CHECK(stream.is_idle());
}

TEST_CASE("events order work across streams and devices", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream producer(test::first_device());
  const pg::Stream consumer(test::last_device());
  std::vector<int> order;
  test::Gate gate(producer);
  producer.add_callback([&] { order.push_back(1); });
  consumer.wait(pg::Event(producer.device()));  // never recorded, so no wait at all
  consumer.wait(producer);
  consumer.add_callback([&] { order.push_back(2); });
  CHECK_FAILS(timeout, "", consumer.synchronize(5ms));
  gate.open();
  consumer.synchronize();
  CHECK(order == std::vector{1, 2});
}

TEST_CASE("events time work on any device", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::DeviceGuard another_is_current(test::first_device());
  const pg::Stream stream(test::last_device());
  pg::Event start(stream.device(), pg::Timing::on);
  pg::Event stop(stream.device(), pg::Timing::on);
  CHECK_FAILS(invalid_argument, "recorded", pg::elapsed(start, stop));
  start.record(stream);
  stream.add_callback([] { std::this_thread::sleep_for(20ms); });
  stop.record(stream);
  CHECK(pg::elapsed(start, stop) >= 15ms);
  CHECK_FAILS(invalid_argument, "Timing::on", pg::elapsed(start, stream.record()));
}

TEST_CASE("an event stays on its device", "[runtime][device]") {
  NEEDS_DEVICES(2);
  pg::Event here(pg::Device::at(0), pg::Timing::on);
  const pg::Event there(pg::Device::at(1), pg::Timing::on);
  CHECK_FAILS(invalid_argument, "'event' is on device 0, 'stream' is on device 1",
              here.record(pg::Stream(there.device())));
  CHECK_FAILS(invalid_argument, "'start' is on device 0, 'stop' is on device 1", pg::elapsed(here, there));
}

TEST_CASE("a callback's exception reaches the next synchronize, once", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  stream.add_callback([] { throw std::logic_error("mine"); });
  CHECK_THROWS_AS(stream.synchronize(), std::logic_error);
  CHECK_NOTHROW(stream.synchronize());
  stream.add_callback([&] { stream.synchronize(); });
  CHECK_FAILS(bad_state, "callback must not call polygpu", stream.synchronize());
  CHECK_FAILS(invalid_argument, "empty", stream.add_callback(nullptr));
}

TEST_CASE("work outlives its stream, and the device waits for it", "[runtime][device]") {
  NEEDS_DEVICES(1);
  std::atomic<bool> has_run = false;
  pg::Stream(test::first_device()).add_callback([&] {
    std::this_thread::sleep_for(10ms);
    has_run = true;
  });
  test::first_device().synchronize();
  CHECK(has_run);
}

TEST_CASE("a stream pool hands its streams out in turn", "[runtime][device]") {
  NEEDS_DEVICES(1);
  CHECK(test::first_device().stream_pool().size() == 4);
  pg::StreamPool pool(test::last_device(), 2);
  const pg::Stream first = pool.next();
  const pg::Stream second = pool.next();
  CHECK(first != second);
  CHECK(pool.next() == first);

  pool.resize(1);
  CHECK(pool.next() == first);
  std::atomic<bool> has_run = false;
  second.add_callback([&] { has_run = true; });
  pool.synchronize();
  CHECK(has_run);
  CHECK_FAILS(invalid_argument, "not 0", pool.resize(0));
}

TEST_CASE("sixteen threads share pools and streams", "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const auto group = pg::DeviceGroup::all();
  const auto work = [&](unsigned thread) {
    bool is_right = true;
    for (unsigned round = 0; round < 6; ++round) {
      const pg::Stream here = group[thread % group.size()].stream_pool().next();
      const pg::Stream there = group[(thread + round) % group.size()].stream_pool().next();
      std::vector<int> values = test::random_ints(round % 2 == 0 ? 1000 : 150000, thread);
      auto source = test::upload(here, values);
      test::add(here, source, source, 1);
      pg::DeviceBuffer<int> target(there, values.size());
      there.wait(here);
      pg::copy(there, source, target);
      for (int& value : values) ++value;
      is_right = is_right && test::download(there, target) == values;
    }
    return is_right;
  };
  std::vector<std::future<bool>> results(16);
  for (unsigned thread = 0; auto& result : results) result = std::async(std::launch::async, work, thread++);
  for (auto& result : results) CHECK(result.get());
}

TEST_CASE("a callback that holds its own stream is freed", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const auto leave_callback = [] {
    const pg::Stream stream(test::first_device());
    const auto buffer = std::make_shared<pg::DeviceBuffer<int>>(stream, 10);
    stream.add_callback([stream, buffer] {});
    return std::weak_ptr(buffer);
  };
  const pg::Stream other(test::first_device());
  const auto is_freed = [&](const std::weak_ptr<pg::DeviceBuffer<int>>& buffer) {
    return test::eventually([&] {
      other.synchronize();
      return buffer.expired();
    });
  };
  CHECK(is_freed(leave_callback()));
  CHECK(is_freed(std::async(std::launch::async, leave_callback).get()));
}

TEST_CASE("what a callback captured may use the stream pool as it is destroyed", "[runtime][device]") {
  NEEDS_DEVICES(1);
  pg::StreamPool pool(test::first_device(), 64);
  std::atomic<bool> is_destroyed = false;
  pg::Event after(pool.device());
  {
    const pg::Stream stream(pool.device());
    const auto on_destruction = [&](void*) {
      static_cast<void>(pool.next());
      is_destroyed = true;
    };
    stream.add_callback([guard = std::shared_ptr<void>(nullptr, on_destruction)] {});
    after.record(stream);
  }
  REQUIRE(after.wait_for(60s));
  for (std::size_t turn = 0; turn < pool.size(); ++turn) static_cast<void>(pool.next());
  pool.synchronize();
  CHECK(is_destroyed);
}
