#include <polygpu/native.hpp>

#include "kernels.hpp"
#include "support.hpp"

TEST_CASE("a graph runs its work at each launch, and not at capture", "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::last_device());
  const pg::Stream side(stream.device());
  auto totals = test::upload(stream, std::vector{0, 0});
  pg::PinnedBuffer<int> input(stream, 1);
  const pg::Graph graph = pg::Graph::capture(stream, [&] {
    side.wait(stream);
    test::add(side, totals.subspan(0, 1), totals.subspan(0, 1), 1);
    pg::DeviceBuffer<int> temporary(stream, 1);
    pg::CopyBatch batch;
    batch.add(input, temporary);
    pg::copy(stream, batch);
    test::add(stream, temporary, totals.subspan(1, 1), 100);
    stream.wait(side);
  });
  CHECK(test::download(stream, totals) == std::vector{0, 0});
  for (int launch = 1; launch <= 3; ++launch) {
    const pg::Stream& where = launch == 2 ? side : stream;
    auto bystander = test::upload(where, std::vector{-1});  // would get the temporary's memory, were it free
    input[0] = launch;
    graph.launch(where);
    CHECK(test::download(where, totals) == std::vector{launch, 100 + launch});
    CHECK(test::download(where, bystander) == std::vector{-1});
  }
}

TEST_CASE("a graph keeps its buffers until it goes", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  const pg::MemoryPool pool = stream.device().memory_pool();
  const std::size_t before = pool.statistics().used_bytes;
  std::optional<pg::DeviceBuffer<int>> buffer(std::in_place, stream, 100);
  std::optional graph = pg::Graph::capture(stream, [&] { pg::fill(stream, *buffer, 1); });
  buffer.reset();
  CHECK(pool.statistics().used_bytes == before + 400);
  graph->launch(stream);
  graph.reset();
  CHECK(pool.statistics().used_bytes == before);
  stream.synchronize();
}

TEST_CASE("a graph may copy between devices", "[runtime][device]") {
  NEEDS_DEVICES(2);
  const pg::Stream here(pg::Device::at(0));
  const pg::Stream there(pg::Device::at(1));
  // A link stays probed, so the order matters.
  const bool is_direct =
      GENERATE(false, true) && pg::probe_link(here.device(), there.device()).route == pg::Route::direct;
  pg::DeviceBuffer<int> source(here, 900000);
  pg::DeviceBuffer<int> target(there, source.size());
  const auto capture = [&] { return pg::Graph::capture(here, [&] { pg::copy(here, source, target); }); };
  const bool has_two_amd_gpus = here.device().properties().architecture.starts_with("gfx") &&
                                pg::native_ordinal(here.device()) != pg::native_ordinal(there.device());
  if (has_two_amd_gpus && !is_direct) {
    CHECK_FAILS(unsupported, "must be on one GPU", capture());
    return;
  }
  const pg::Graph graph = capture();
  for (const unsigned seed : {1, 2}) {
    const std::vector<int> values = test::random_ints(source.size(), seed);
    pg::copy(here, values, source);
    graph.launch(here);
    CHECK(test::same(test::download(here, target), values));
  }
  CHECK_FAILS(invalid_argument, "'graph' is on device 0, 'stream' is on device 1", graph.launch(there));
}

TEST_CASE("what cannot be captured is refused, and the stream lives on", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Stream stream(test::first_device());
  const pg::Stream side(stream.device());
  pg::DeviceBuffer<int> buffer(stream, 1);
  std::vector host{5};
  const pg::Event earlier = side.record();
  const auto capture = [&](const std::function<void()>& enqueue) { pg::Graph::capture(stream, enqueue); };
  CHECK_FAILS(bad_state, "PinnedBuffer", capture([&] { pg::copy(stream, host, buffer); }));
  CHECK_FAILS(bad_state, "waiting on the host", capture([&] { stream.synchronize(); }));
  CHECK_FAILS(bad_state, "callback", capture([&] { stream.add_callback([] {}); }));
  CHECK_FAILS(bad_state, "outside the capture", capture([&] { stream.wait(earlier); }));
  CHECK_FAILS(bad_state, "second capture", capture([&] { capture([] {}); }));
  CHECK_FAILS(bad_state, "cannot see it", capture([&] { stream.record().synchronize(); }));
  CHECK_FAILS(bad_state, "must wait for every stream", capture([&] {
                side.wait(stream);
                pg::fill(side, buffer, 0);
              }));
  pg::copy(stream, host, buffer);
  side.wait(stream);
  CHECK(test::download(side, buffer) == host);
}

TEST_CASE("a device can be synchronized while another thread captures, and waits for the earlier work",
          "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::first_device());
  pg::DeviceBuffer<int> values(stream, 1 << 20);
  pg::PinnedBuffer<int> seen(stream, 1);
  seen[0] = 0;
  pg::fill(stream, values, 5);
  pg::copy(stream, values.subspan(0, 1), seen);
  const pg::Graph graph = pg::Graph::capture(stream, [&] {
    pg::fill(stream, values, 7);
    const auto synchronize_and_look = [&] {
      stream.device().synchronize();
      return seen[0];
    };
    CHECK(std::async(std::launch::async, synchronize_and_look).get() == 5);
    CHECK_FAILS(bad_state, "captured", stream.device().synchronize());
    pg::copy(stream, values.subspan(0, 1), seen);
  });
  graph.launch(stream);
  stream.synchronize();
  CHECK(seen[0] == 7);
}

TEST_CASE("captures that begin and end while another thread synchronizes the device all succeed",
          "[runtime][device]") {
  NEEDS_DEVICES(1);
  NEEDS_KERNELS();
  const pg::Stream stream(test::first_device());
  auto value = test::upload(stream, std::vector{0});
  constexpr int captures = 100;
  auto capturing = std::async(std::launch::async, [&] {
    for (int turn = 0; turn < captures; ++turn)
      pg::Graph::capture(stream, [&] { test::add(stream, value, value, 1); }).launch(stream);
  });
  while (capturing.wait_for(0s) != std::future_status::ready) stream.device().synchronize();
  capturing.get();
  CHECK(test::download(stream, value) == std::vector{captures});
}
