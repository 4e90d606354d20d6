// What a capture leaves alone, and what it leaves behind. These need no kernel, so they also run on a
// stand-in GPU.
#include <polygpu/native.hpp>

#include "support.hpp"

namespace {

bool can_upload_and_download(const pg::Stream& stream) {
  const std::vector<int> values = test::random_ints(100);
  return test::download(stream, test::upload(stream, values)) == values;
}

/// Whether the stream can be captured, and the graph then does its work.
bool can_capture(const pg::Stream& stream) {
  auto buffer = test::upload(stream, std::vector{5});
  pg::Graph::capture(stream, [&] { pg::fill(stream, buffer, 0); }).launch(stream);
  return test::download(stream, buffer) == std::vector{0};
}

}  // namespace

TEST_CASE("the streams of a failed capture go on working, also for their next users", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const bool is_spoiled = GENERATE(false, true);
  const bool throws = GENERATE(false, true);
  CAPTURE(is_spoiled, throws);
  const pg::Device device = test::first_device();
  {
    const pg::Stream origin(device);
    const pg::Stream fork(device);
    pg::DeviceBuffer<int> buffer(origin, 1);
    const pg::Event earlier = origin.record();
    CHECK_THROWS(pg::Graph::capture(origin, [&] {
      fork.wait(origin);
      pg::fill(fork, buffer, 0);
      if (is_spoiled) {
        origin.wait(fork);
        CHECK(POLYGPU_VENDOR(StreamSynchronize)(pg::native_handle(origin)) != POLYGPU_VENDOR(Success));
      }
      if (throws) throw std::runtime_error("the user's own");
    }));
    earlier.synchronize();
    for (const pg::Stream& stream : {origin, fork}) {
      CHECK(can_upload_and_download(stream));
      CHECK(can_capture(stream));
    }
  }
  for (const pg::Stream& recycled : {pg::Stream(device), pg::Stream(device)})
    CHECK(can_upload_and_download(recycled));
}

TEST_CASE("events from before a capture can be used during it", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream origin(test::first_device());
  const pg::Stream fork(origin.device());
  const pg::Stream& recorder = GENERATE(false, true) ? fork : origin;
  const pg::Stream outsider(test::last_device());
  auto source = test::upload(recorder, std::vector{7});
  pg::PinnedBuffer<int> arrived(recorder, 1);
  arrived[0] = 0;

  const pg::Event reached = recorder.record();
  reached.synchronize();
  test::Gate gate(recorder);
  pg::copy(recorder, source, arrived);
  const pg::Event pending = recorder.record();
  pg::Graph::capture(origin, [&] {
    fork.wait(origin);
    CHECK(reached.is_reached());
    CHECK(!pending.is_reached());
    outsider.wait(pending);
    CHECK(!outsider.is_idle());
    gate.open();
    outsider.synchronize();
    CHECK(arrived[0] == 7);
    pending.synchronize();
    origin.wait(fork);
  });
  CHECK(pending.is_reached());
}

TEST_CASE("another thread's uploads do not spoil the captures of a stream that uploads too",
          "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  const pg::Stream other(stream.device());
  // Large enough to be staged, through slots that both streams use.
  const std::vector<int> values = test::random_ints(1 << 20);
  pg::DeviceBuffer<int> ours(stream, values.size());
  pg::DeviceBuffer<int> theirs(other, values.size());
  const auto upload_theirs = [&] {
    for (int turn = 0; turn < 4; ++turn) pg::copy(other, values, theirs);
  };
  for (int turn = 0; turn < 3; ++turn) {
    pg::copy(stream, values, ours);
    auto as_the_capture_begins = std::async(std::launch::async, upload_theirs);
    pg::Graph::capture(stream, [&] {
      pg::fill(stream, ours, 0);
      as_the_capture_begins.get();
      std::async(std::launch::async, upload_theirs).get();
    });
  }
  CHECK(test::same(test::download(other, theirs), values));
}

TEST_CASE("the streams of a capture may wait for each other in any order", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream origin(test::first_device());
  const std::vector forks{pg::Stream(origin.device()), pg::Stream(origin.device()),
                          pg::Stream(origin.device())};
  // A value is handed on from cell to cell, each time by the next of these forks.
  const std::vector<std::size_t> turns{0, 1, 2, 0, 0, 1, 0, 2, 1};
  std::vector<int> expected(turns.size() + 1);
  expected.front() = 42;
  auto cells = test::upload(origin, expected);
  const pg::Graph graph = pg::Graph::capture(origin, [&] {
    const pg::Stream* last = &origin;
    for (std::size_t cell = 0; cell < turns.size(); ++cell) {
      const pg::Stream& next = forks[turns[cell]];
      next.wait(last->record());
      pg::copy(next, cells.subspan(cell, 1), cells.subspan(cell + 1, 1));
      last = &next;
    }
    origin.wait(*last);
  });
  graph.launch(origin);
  std::ranges::fill(expected, 42);
  CHECK(test::download(origin, cells) == expected);
}

TEST_CASE("an event may serve one capture after another", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream origin(test::first_device());
  const pg::Stream fork(origin.device());
  auto cells = test::upload(origin, std::vector{1, 2});
  pg::Event event(origin.device());
  for (const bool forks_at_once : {false, true}) {
    const pg::Graph graph = pg::Graph::capture(origin, [&] {
      if (!forks_at_once) pg::fill(origin, cells.subspan(0, 1), -1);
      event.record(origin);
      fork.wait(event);
      pg::copy(fork, cells.subspan(0, 1), cells.subspan(1, 1));
      event.record(fork);
      origin.wait(event);
    });
    pg::copy(origin, std::vector{1, 2}, cells);
    graph.launch(origin);
    CHECK(test::download(origin, cells) == std::vector(2, forks_at_once ? 1 : -1));
  }
}

TEST_CASE("the simulator warns of a graph on several AMD GPUs", "[runtime]") {
  NEEDS_SIMULATOR();
  if (!test::is_child()) {
    CHECK(test::contains(test::try_in_child_on_this_machine("POLYGPU_SIM=vendor=amd,peer=none").err,
                         "on several GPUs"));
    for (const char* machine : {"POLYGPU_SIM=vendor=amd", "POLYGPU_SIM=peer=none"})
      CHECK(test::try_in_child_on_this_machine(machine).err.empty());
    return;
  }
  const pg::Stream here(pg::Device::at(0));
  pg::DeviceBuffer<int> source(here, 1);
  pg::DeviceBuffer<int> target(pg::Stream(pg::Device::at(1)), 1);
  pg::probe_link(source.device(), target.device());
  CHECK_NOTHROW(pg::Graph::capture(here, [&] { pg::copy(here, source, target); }));
}
