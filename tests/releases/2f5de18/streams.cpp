// Streams, events and graphs.
#include <stdexcept>

#include "release.hpp"

namespace release {
namespace {

void use_stream_handles(pg::Device device) {
  const pg::Stream stream(device);
  EXPECT(stream.device() == device && stream.priority() == pg::Priority::normal);
  EXPECT(pg::Stream(device, pg::Priority::low).priority() == pg::Priority::low);
  pg::Stream other(device, pg::Priority::high);
  EXPECT(other != stream);
  other = stream;
  EXPECT(other == stream && pg::Stream(other) == stream);

  const pg::StreamAt here = stream;
  EXPECT(here.stream == stream && here.where.line == __LINE__ - 1);
  EXPECT(pg::StreamAt(stream, {"mine", 7}).where.line == 7);

  static_assert(pg::StreamPool::default_size == 4 && pg::StreamPool::max_size >= 1024);
  EXPECT(pg::StreamPool(device).size() == 4 && device.stream_pool().next().device() == device);
  pg::StreamPool pool(device, 2);
  const pg::Stream first = pool.next();
  EXPECT(pool.device() == device && pool.next() != first && pool.next() == first);
  pool.resize(1);
  EXPECT(pool.size() == 1);
  std::atomic<bool> has_run = false;
  first.add_callback([&] { has_run = true; });
  pool.synchronize();
  EXPECT(has_run);
}

void use_waits(const pg::DeviceGroup& group) {
  const pg::SourceLocation where{"mine", 7};
  const pg::Stream producer(group[0]), by_event(last_of(group)), by_stream(last_of(group));
  pg::Event event(producer.device());
  EXPECT(event.device() == producer.device() && event.is_reached());
  std::atomic<int> calls = 0;
  {
    const Gate gate(producer);
    event = producer.record();
    by_event.wait(event);
    by_stream.wait(producer);
    by_stream.add_callback([&] { ++calls; });
    EXPECT(!producer.is_idle() && !event.is_reached());
    EXPECT_ERROR(timeout, event.synchronize(1ms));
    EXPECT_ERROR(timeout, by_event.synchronize(1ms));
    try {
      by_stream.synchronize(1ms, where);
      EXPECT(false);
    } catch (const pg::Error& error) {
      EXPECT(error.device() == by_stream.device().index() && error.location().line == 7);
    }
    EXPECT(calls == 0);
  }
  // The work went on after those timeouts.
  by_stream.synchronize(120s);
  EXPECT(calls == 1);
  const pg::Event moved(std::move(event));
  moved.synchronize();
  moved.synchronize(where);
  moved.synchronize(120s, where);
  by_event.wait(producer.record(where), where);
  by_event.wait(producer, where);
  by_event.synchronize(where);
  EXPECT(moved.is_reached(where) && by_event.is_idle(where));

  producer.add_callback([&] { ++calls; }, where);
  producer.device().synchronize();
  EXPECT(calls == 2);
  by_event.add_callback([&] { ++calls; });
  group.synchronize();
  EXPECT(calls == 3);
  producer.add_callback([] { throw std::logic_error("mine"); });
  try {
    producer.synchronize();
    EXPECT(false);
  } catch (const std::logic_error& error) {
    EXPECT(std::string_view(error.what()) == "mine");
  }
}

void use_timing(const pg::Stream& stream) {
  pg::Event start(stream.device(), pg::Timing::on), stop(stream.device(), pg::Timing::on);
  pg::Event untimed(stream.device(), pg::Timing::off), by_default(stream.device());
  for (pg::Event* event : {&start, &stop, &untimed, &by_default}) event->record(stream);
  const std::chrono::duration<double> time = pg::elapsed(start, stop);
  EXPECT(time >= 0s && pg::elapsed(start, stop, pg::SourceLocation::current()) == time);
  EXPECT_ERROR(invalid_argument, pg::elapsed(start, untimed));
  EXPECT_ERROR(invalid_argument, pg::elapsed(start, by_default));
}

void use_graphs(const pg::Stream& stream) {
  const auto source = upload(stream, Ints{1, 2});
  auto target = upload(stream, Ints{0, 0});
  const pg::Graph graph = pg::Graph::capture(stream, [&] { pg::copy(stream, source, target); });
  EXPECT(graph.device() == stream.device() && download(target) == Ints{0, 0});
  pg::Graph same(graph);
  same.launch(stream);
  EXPECT(download(target) == Ints{1, 2});
  same = graph;
  EXPECT(same.device() == graph.device());
  EXPECT_ERROR(bad_state, pg::Graph::capture(stream, [&] { stream.synchronize(); }));
}

}  // namespace

void use_streams(const pg::DeviceGroup& group) {
  use_stream_handles(last_of(group));
  use_waits(group);
  use_timing(pg::Stream(group[0]));
  use_graphs(pg::Stream(group[0]));
}

}  // namespace release
