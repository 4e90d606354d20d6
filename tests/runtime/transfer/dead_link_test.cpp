// The link from device 0 to device 1 passes its probe, and then never delivers again.
#include "kernels.hpp"
#include "products.hpp"
#include "support.hpp"

#define ON_DYING_LINK()                                                                                \
  ON_SIMULATED("POLYGPU_LINK_TIMEOUT=0.2 POLYGPU_SIM=peer=pairs,hang=0:1@2",                           \
               "POLYGPU_LINK_TIMEOUT=0.2 POLYGPU_SIM=peer=pairs,hang=0:1@2,vendor=amd,schedule=lazy"); \
  REQUIRE(trust_dying_link())

namespace {

constexpr const char* dead_link = "the link from device 0 to device 1";

/// On a busy host the first probe may miss so short a deadline.
bool trust_dying_link() {
  return pg::probe_link(pg::Device::at(0), pg::Device::at(1)).route == pg::Route::direct;
}

/// Queues on `to` a copy from another device into a buffer of so many ints, and drops that buffer.
void send_from(int from, const pg::Stream& to, std::size_t count = 1 << 16) {
  const pg::Stream stream(pg::Device::at(from));
  pg::DeviceBuffer<int> source(stream, count);
  pg::fill(stream, source, 7);
  to.wait(stream);
  pg::copy(to, source, pg::DeviceBuffer<int>(to, count));
}

}  // namespace

TEST_CASE("staged copies between healthy devices do not wait behind a dead link", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=peer=pairs,hang=0:1@2 POLYGPU_LINK_TIMEOUT=1000");
  std::vector<pg::Stream> stuck;
  for (int turn = 0; turn < 5; ++turn) {
    send_from(0, stuck.emplace_back(pg::Device::at(1)));
    send_from(2, stuck.back());
  }
  const pg::Stream healthy(pg::Device::at(0));
  for (int turn = 0; turn < 32; ++turn) send_from(2, healthy);
  CHECK(healthy.wait_for(20s));
  CHECK(!stuck.front().wait_for(10ms));
}

TEST_CASE("a wait behind a dead link names it, and later copies are staged", "[runtime]") {
  ON_DYING_LINK();
  std::vector<pg::Stream> stuck;
  for (int turn = 0; turn < 5; ++turn) send_from(0, stuck.emplace_back(pg::Device::at(1)));
  const pg::Stream downstream(pg::Device::at(3));
  downstream.wait(stuck[0]);
  const pg::DeviceBuffer<int> result(downstream, 1);

  CHECK_FAILS(timeout, dead_link, test::download(downstream, result));
  CHECK_FAILS(timeout, dead_link, stuck[0].synchronize());
  CHECK_FAILS(timeout, dead_link, stuck[1].synchronize(60s));
  CHECK_FAILS(timeout, dead_link, stuck[2].record().synchronize());
  CHECK_FAILS(timeout, dead_link, stuck[3].record().synchronize(60s));
  CHECK_FAILS(timeout, dead_link, pg::Device::at(1).synchronize());
  CHECK_FAILS(timeout, dead_link, stuck[4].record());

  pg::DeviceGroup::all().synchronize();
  const pg::Link link = pg::describe_link(pg::Device::at(0), pg::Device::at(1));
  CHECK(link.route == pg::Route::staged);
  CHECK(test::contains(link.reason, "stopped delivering"));
  CHECK(test::arrives_intact(pg::Device::at(0), pg::Device::at(1)));
}

TEST_CASE("a copy within pinned memory times out behind a dead link", "[runtime]") {
  ON_DYING_LINK();
  const pg::Stream stuck(pg::Device::at(1));
  pg::PinnedBuffer<int> source(stuck, 10);
  pg::PinnedBuffer<int> target(stuck, 10);
  std::ranges::fill(source, 1);
  send_from(0, stuck);
  CHECK_FAILS(timeout, dead_link, pg::copy(stuck, source, target));
}

TEST_CASE("the user's own long work is not taken for a dead link", "[runtime]") {
  ON_SIMULATED("POLYGPU_LINK_TIMEOUT=0.2", "POLYGPU_LINK_TIMEOUT=0.2 POLYGPU_SIM=schedule=lazy");
  const pg::Stream stream(pg::Device::at(1));
  stream.add_callback([] { std::this_thread::sleep_for(500ms); });
  send_from(0, stream);
  CHECK_NOTHROW(stream.synchronize());
  CHECK(pg::describe_link(pg::Device::at(0), pg::Device::at(1)).route == pg::Route::direct);
}

TEST_CASE("a link that dies under a ping holds up no later wait", "[runtime]") {
  ON_SIMULATED("POLYGPU_LINK_TIMEOUT=2 POLYGPU_SIM=hang=0:1@3");
  const pg::Stream stream(pg::Device::at(1));
  send_from(0, stream);
  // Long enough for a ping to be sent, and not for it to be given up.
  stream.add_callback([] { std::this_thread::sleep_for(400ms); });
  CHECK_NOTHROW(stream.synchronize());
  CHECK_NOTHROW(pg::DeviceGroup::all().synchronize());
}

TEST_CASE("kernels, batches and graphs that cross a dead link time out", "[runtime]") {
  ON_DYING_LINK();
  const pg::Stream kernel(pg::Device::at(1));
  const pg::Stream batched(pg::Device::at(1));
  const pg::Stream graphed(pg::Device::at(1));
  const pg::Stream graphed_later(pg::Device::at(1));
  const auto theirs = test::upload(pg::Stream(pg::Device::at(0)), std::vector{1});
  theirs.stream().synchronize();
  pg::DeviceBuffer<int> own(kernel, 3);

  test::add(kernel, theirs, own.subspan(0, 1), 0);
  pg::CopyBatch batch;
  batch.add(theirs, own.subspan(1, 1));
  pg::copy(batched, batch);
  const pg::Graph graph = pg::Graph::capture(graphed, [&] { pg::copy(graphed, theirs, own.subspan(2, 1)); });
  for (const pg::Stream& stream : {graphed, graphed_later}) graph.launch(stream);
  for (const pg::Stream& stream : {kernel, batched, graphed, graphed_later})
    CHECK_FAILS(timeout, dead_link, stream.synchronize());
}

TEST_CASE("matmul times out on a dead link, and the next one works", "[runtime]") {
  ON_DYING_LINK();
  const test::Matrix<float> a(96, 96, 1);
  const test::Matrix<float> before(96, 96, 2);
  test::Matrix<float> c = before;
  const auto multiply = [&] { pg::matmul(pg::DeviceGroup::parse("0,1"), a.view(), a.view(), c.view()); };
  CHECK_FAILS(timeout, dead_link, multiply());
  multiply();
  CHECK(test::product_error(a, a, before, c).largest < 1e-5);
}

TEST_CASE("an array times out on a dead link, and a new one works", "[runtime]") {
  ON_DYING_LINK();
  const std::vector<int> values = test::random_ints(1000);
  const auto move_across = [&] {
    const pg::DistributedArray<int> array({pg::Device::at(0)}, values);
    return test::gathered(array.redistribute({pg::Device::at(1)}, pg::Distribution::block()));
  };
  CHECK_FAILS(timeout, dead_link, move_across());
  CHECK(move_across() == values);
}

TEST_CASE("a pipeline times out on a dead link, and its next run works", "[runtime]") {
  ON_DYING_LINK();
  const auto add_one = [](const pg::Stream& stream, pg::DeviceSpan<const int> in, pg::DeviceSpan<int> out,
                          const pg::Chunk&) { test::add(stream, in, out, 1); };
  const auto pipeline = pg::Pipeline<int>({.chunk_size = 100})
                            .then<int>({pg::Device::at(0)}, add_one)
                            .then<int>({pg::Device::at(1)}, add_one);
  const std::vector<int> input(1000, 1);
  std::vector<int> output(input.size());
  CHECK_FAILS(timeout, dead_link, pipeline.run(input, output));
  pipeline.run(input, output);
  CHECK(output == std::vector(input.size(), 3));
}

TEST_CASE("a communicator does not sit out its own long timeout on a dead link", "[runtime]") {
  ON_DYING_LINK();
  pg::Communicator ranks(pg::DeviceGroup::parse("0,1"));
  std::vector<pg::DeviceBuffer<int>> values;
  for (const std::size_t place : {0, 1})
    values.push_back(test::upload(ranks.stream(place), std::vector<int>(100, 1)));
  ranks.all_reduce(values);
  CHECK_FAILS(timeout, dead_link, ranks.synchronize());
}

TEST_CASE("a pool does not wait for ever for memory that is behind a dead link", "[runtime]") {
  ON_DYING_LINK();
  const pg::Stream stuck(pg::Device::at(1));
  const pg::Stream healthy(pg::Device::at(1));
  const pg::MemoryPool pool = stuck.device().memory_pool();
  constexpr std::size_t count = 1 << 20;
  constexpr std::size_t bytes = count * sizeof(int);
  send_from(0, stuck, count);

  pool.set_limit(bytes + bytes / 2);
  CHECK_FAILS(out_of_memory, "stuck", pg::DeviceBuffer<int>(healthy, count));
  CHECK_NOTHROW(pg::DeviceBuffer<int>(healthy, count / 4));
  pool.trim();
  CHECK(pool.statistics().held_bytes == bytes);
  // The pool has not taken the news away from the stream's user.
  CHECK_FAILS(timeout, dead_link, stuck.device().synchronize());
}

TEST_CASE("a link timeout that is no positive number of seconds is refused", "[runtime]") {
  ON_SIMULATED("POLYGPU_LINK_TIMEOUT=0", "POLYGPU_LINK_TIMEOUT=10s", "POLYGPU_LINK_TIMEOUT=nan");
  CHECK_FAILS(no_device, "a number of seconds", pg::Device::at(0));
}
