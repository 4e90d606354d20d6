// Work on a healthy device that depends on a lost one. Under the lazy schedule nothing runs before the host
// waits, so all of it has been queued without an error by then.
#include <polygpu/native.hpp>

#include "kernels.hpp"
#include "runtime/transfer/transfers.hpp"
#include "support.hpp"

namespace {

/// Device 1 faults before it has written its buffer, and a stream of device 0 copies that buffer.
struct CopyFromDoomed {
  CopyFromDoomed() {
    pg::probe_link(doomed.device(), healthy.device());
    test::fault(doomed);
    pg::fill(doomed, theirs, 7);
    healthy.wait(doomed);
    pg::copy(healthy, theirs, own);
  }

  const pg::Stream healthy{pg::Device::at(0)};
  const pg::Stream doomed{pg::Device::at(1)};
  pg::DeviceBuffer<int> own{healthy, 100};
  pg::DeviceBuffer<int> theirs{doomed, 100};
};

/// Runs the rest of a test with each of its sections in a process of its own, since a loss is for good.
int case_in_child(int cases) {
  if (const char* chosen = std::getenv("POLYGPU_TEST_CASE")) return std::stoi(chosen);
  for (int number = 0; number < cases; ++number) {
    for (const char* machine : {"peer=all", "peer=none"})
      test::run_in_child("POLYGPU_TEST_CASE=" + std::to_string(number) +
                         " POLYGPU_SIM=devices=3,schedule=lazy," + machine);
  }
  return -1;
}

}  // namespace

TEST_CASE("every kind of wait throws when the work depends on a lost device", "[runtime]") {
  NEEDS_SIMULATOR();
  using Wait = std::function<void(CopyFromDoomed&)>;
  const std::vector<Wait> waits{[](auto& work) { work.healthy.synchronize(); },
                                [](auto& work) { work.healthy.synchronize(60s); },
                                [](auto& work) { static_cast<void>(work.healthy.wait_for(60s)); },
                                [](auto& work) { test::eventually([&] { return work.healthy.is_idle(); }); },
                                [](auto& work) { work.healthy.record().synchronize(); },
                                [](auto& work) { work.healthy.record().synchronize(60s); },
                                [](auto& work) { static_cast<void>(work.healthy.record().wait_for(60s)); },
                                [](auto& work) { work.healthy.device().synchronize(); },
                                [](auto& work) { test::download(work.healthy, work.own); },
                                [](auto& work) {
                                  const pg::Stream third(pg::Device::at(2));
                                  const pg::Stream fourth(pg::Device::at(2));
                                  third.wait(work.healthy);
                                  fourth.wait(third);
                                  CHECK_THROWS(fourth.synchronize());
                                  work.healthy.synchronize();
                                }};
  const int chosen = case_in_child(static_cast<int>(waits.size()));
  if (chosen < 0) return;
  CopyFromDoomed work;
  CHECK_FAILS(device_lost, "depends on device 1", waits.at(static_cast<std::size_t>(chosen))(work));

  // The stream has failed for good, and its device has not.
  CHECK_FAILS(device_lost, "depends on device 1", pg::fill(work.healthy, work.own, 0));
  work.healthy.device().synchronize();
  CHECK(test::arrives_intact(pg::Device::at(0), pg::Device::at(2)));
}

TEST_CASE("arrays and collectives throw when a source device is lost", "[runtime]") {
  NEEDS_SIMULATOR();
  using Array = pg::DistributedArray<int>;
  const std::vector<std::function<void(Array&)>> uses{
      [](Array& array) {
        const pg::Stream stream(pg::Device::at(0));
        test::download(stream, array.gather_on(stream));
      },
      [](Array& array) {
        test::gathered(array.redistribute({pg::Device::at(0)}, pg::Distribution::block()));
      },
      [](Array& array) {
        array.exchange_halos(pg::Boundary::periodic);
        array.shards()[0].stream().synchronize();
      },
      [](Array& array) {
        pg::Communicator ranks(array.group());
        std::vector<pg::DeviceSpan<int>> parts;
        for (const auto& shard : array.shards()) {
          ranks.stream(parts.size()).wait(shard.stream());
          parts.push_back(shard.span());
        }
        ranks.all_reduce(parts);
        ranks.stream(0).synchronize();
      }};
  const int chosen = case_in_child(static_cast<int>(uses.size()));
  if (chosen < 0) return;
  const pg::DeviceGroup all = pg::DeviceGroup::all();
  const pg::Communicator probes_all_links(all);
  Array array(all, pg::ArrayShape::vector(300).with_halo(1));
  array.scatter(test::random_ints(300));
  test::fault(array.shards()[1].stream());
  CHECK_FAILS(device_lost, "device 1", uses.at(static_cast<std::size_t>(chosen))(array));

  const std::vector<int> values = test::random_ints(300);
  CHECK(test::gathered(Array(pg::DeviceGroup::parse("0,2"), values)) == values);
}

TEST_CASE("a callback is not given the data of a lost device", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=schedule=lazy");
  const CopyFromDoomed work;
  std::atomic<bool> has_run = false;
  work.healthy.add_callback([&] { has_run = true; });
  CHECK_FAILS(device_lost, "depends on device 1", work.healthy.synchronize());
  CHECK(!has_run);
}

TEST_CASE("a graph fails when another device that it uses is lost", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=schedule=lazy");
  const pg::Stream healthy(pg::Device::at(0));
  const pg::Stream doomed(pg::Device::at(1));
  const pg::Graph graph = pg::Graph::capture(healthy, [&] {
    doomed.wait(healthy);
    test::fault(doomed);
    healthy.wait(doomed);
  });
  graph.launch(healthy);
  CHECK_FAILS(device_lost, "depends on device 1", healthy.synchronize());
}

TEST_CASE("a capture whose device is lost lets the other devices' streams go", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=lose=1@1", "POLYGPU_SIM=lose=1@1,vendor=amd",
               "POLYGPU_SIM=lose=1@1,vendor=amd,rocm=7");
  const pg::Stream healthy(pg::Device::at(0));
  const pg::Stream origin(pg::Device::at(1));
  const pg::Stream uncaptured(pg::Device::at(1));
  pg::DeviceBuffer<int> own(healthy, 1);
  pg::DeviceBuffer<int> theirs(uncaptured, 1);
  const auto fork_and_lose = [&] {
    healthy.wait(origin);
    pg::fill(healthy, own, 0);
    pg::fill(uncaptured, theirs, 0);
    uncaptured.synchronize();
  };
  CHECK_FAILS(device_lost, "device 1", pg::Graph::capture(origin, fork_and_lose));
  pg::fill(healthy, own, 7);
  CHECK(test::download(healthy, own) == std::vector{7});
}

TEST_CASE("a device reports the failure of a stream that is gone, once", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=schedule=lazy");
  CopyFromDoomed();
  CHECK(test::round_trip_works(pg::Device::at(0)));
  CHECK_FAILS(device_lost, "depends on device 1", pg::Device::at(0).synchronize());
  CHECK_NOTHROW(pg::Device::at(0).synchronize());
}

TEST_CASE("work that was seen to finish is not failed by a later loss", "[runtime]") {
  ON_SIMULATED("", "POLYGPU_SIM=peer=none");
  const pg::Stream healthy(pg::Device::at(0));
  const pg::Stream later(pg::Device::at(2));
  const pg::Stream doomed(pg::Device::at(1));
  pg::DeviceBuffer<int> own(healthy, 1);
  const auto theirs = test::upload(doomed, std::vector{7});
  healthy.wait(doomed);
  pg::copy(healthy, theirs, own);
  later.wait(healthy);
  healthy.synchronize();
  test::fault(doomed);
  CHECK_THROWS(doomed.synchronize());
  CHECK(test::download(healthy, own) == std::vector{7});
  CHECK_NOTHROW(later.synchronize());
}

namespace {

/// `lend(stream, buffer)` uses a buffer of device 0 on a stream of device 1, which is then lost.
template <class Lend>
void check_that_lent_memory_is_not_reused(Lend lend) {
  const pg::Stream healthy(pg::Device::at(0));
  const pg::Stream doomed(pg::Device::at(1));
  const pg::Stream faulting(pg::Device::at(1));
  std::optional<pg::DeviceBuffer<int>> first(std::in_place, healthy, 100);
  const int* address = first->data();
  lend(doomed, *first);
  first.reset();
  test::fault(faulting);
  CHECK_THROWS(faulting.synchronize());
  CHECK(pg::DeviceBuffer<int>(healthy, 100).data() != address);
}

}  // namespace

TEST_CASE("memory that a lost stream has lent to another device is not reused too soon", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=schedule=lazy");
  check_that_lent_memory_is_not_reused([](const pg::Stream& doomed, pg::DeviceBuffer<int>& buffer) {
    // This fill runs on device 0, and so runs even after device 1 is lost.
    for (int turn = 0; turn < 20; ++turn) pg::fill(doomed, buffer, 1);
  });
}

TEST_CASE("memory that a lost device's graph uses on another device is not reused", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=schedule=lazy");
  check_that_lent_memory_is_not_reused([](const pg::Stream& doomed, pg::DeviceBuffer<int>& buffer) {
    pg::Graph::capture(doomed, [&] { pg::fill(doomed, buffer, 1); }).launch(doomed);
  });
}

TEST_CASE("a loss that nobody has heard of neither fails nor leaks another device's allocation",
          "[runtime]") {
  ON_SIMULATED("");
  const pg::Stream healthy(pg::Device::at(0));
  const pg::Stream doomed(pg::Device::at(1));
  const pg::MemoryPool pool = healthy.device().pinned_pool();
  pool.set_limit(4096);
  {
    pg::PinnedBuffer<int> lent(healthy, 1024);
    const test::Gate gate(doomed);
    pg::fill(doomed, lent, 1);
    test::fault(doomed);
  }
  CHECK_NOTHROW(pg::PinnedBuffer<int>(healthy, 1024));
  CHECK(pool.statistics().held_bytes == 4096);
  // Through the vendor, since the pool may or may not have seen it by now.
  CHECK(POLYGPU_VENDOR(StreamSynchronize)(pg::native_handle(doomed)) != POLYGPU_VENDOR(Success));
  pool.trim();
  CHECK(pool.statistics().held_bytes == 0);
}

TEST_CASE("a stream waits for what was queued on another device before a call threw", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=schedule=lazy");
  const pg::Stream stream(pg::Device::at(0));
  pg::PinnedBuffer<int> seen(stream, 1);
  seen[0] = 0;
  const auto fill_and_throw = [&](const pg::Stream& there) {
    pg::fill(there, seen, 7);
    throw pg::Error(pg::ErrorKind::vendor, "half-way");
  };
  CHECK_FAILS(vendor, "half-way",
              pg::detail::on_device(stream, pg::detail::state_of(pg::Device::at(1)), fill_and_throw));
  stream.synchronize();
  CHECK(seen[0] == 7);
}
