// The simulator as a vendor: that it is as strict as the real ones, and differs where they do.
#include <polygpu/native.hpp>

#include "kernels.hpp"
#include "sim/machine/config.hpp"
#include "support.hpp"

namespace {

std::string refusal_of(const char* settings) {
  try {
    pg::sim::parse_config(settings);
    return "accepted";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

/// The order in which callbacks on three streams ran.
std::string order_of_callbacks() {
  std::string order;
  const std::vector<pg::Stream> streams{pg::Stream(pg::Device::at(0)), pg::Stream(pg::Device::at(0)),
                                        pg::Stream(pg::Device::at(1))};
  std::mutex mutex;
  for (int turn = 0; turn < 9; ++turn) {
    streams[turn % 3].add_callback([&, turn] {
      const std::scoped_lock lock(mutex);
      order += static_cast<char>('0' + turn);
    });
  }
  for (const std::size_t stream : {2, 1, 0}) streams[stream].synchronize();
  return order;
}

}  // namespace

TEST_CASE("POLYGPU_SIM describes a machine", "[backends]") {
  const auto config = pg::sim::parse_config(
      "warp=32/64/32, devices=3,memory=1GiB,speed=2/1/4,corrupt=0:1@5/2:0,lose=1@7,vendor=amd");
  REQUIRE(config.devices.size() == 3);
  CHECK(config.devices[0].warp_size == 32);
  CHECK(config.devices[1].warp_size == 64);
  CHECK(config.devices[2].memory_bytes == 1 << 30);
  CHECK(config.devices[1].speed == 0.25);
  CHECK(config.devices[1].lost_at_operation == 7);
  REQUIRE(config.link_faults.size() == 2);
  CHECK(config.link_faults[0].sound_transfers == 5);

  CHECK(test::contains(refusal_of("warp=48"), "'48' is not a value for 'warp', which takes 32 or 64"));
  CHECK(test::contains(refusal_of("warp=32/64"), "one for each of the 4 devices"));
  CHECK(test::contains(refusal_of("peer=some"), "all, pairs, none"));
  for (const char* settings : {"devices", "devices=-1", "devices=65", "memory=0", "speed=nan", "corrupt=0:0",
                               "hang=0:9", "lose=1", "fail_alloc=0"}) {
    CHECK(test::contains(refusal_of(settings), "POLYGPU_SIM: "));
  }
}

TEST_CASE("AMD's visibility variables filter one after the other", "[backends]") {
  IN_ENVIRONMENTS("POLYGPU_SIM=devices=8,vendor=amd ROCR_VISIBLE_DEVICES=2,5,6 HIP_VISIBLE_DEVICES=2,0");
  REQUIRE(pg::discover().devices.size() == 2);
  CHECK(pg::Device::at(0).properties().name == "Simulated AMD GPU 6");
  CHECK(pg::Device::at(1).properties().name == "Simulated AMD GPU 2");
}

TEST_CASE("using one device starts no other", "[backends]") {
  IN_ENVIRONMENTS("", "POLYGPU_SIM=busy=0", "POLYGPU_SIM=vendor=amd");
  pg::describe_link(pg::Device::at(0), pg::Device::at(1));
  std::optional<pg::Stream> stream(std::in_place, pg::Device::at(2));
  std::optional<pg::PinnedBuffer<int>> pinned(std::in_place, *stream, 10);
  std::optional buffer = test::upload(*stream, test::random_ints(1 << 20));
  std::optional event = stream->record();
  std::thread([&] {
    event.reset();
    buffer.reset();
    pinned.reset();
    stream.reset();
    pg::Device::at(2).memory_pool().trim();
  }).join();
  for (int device = 0; device < 4; ++device) {
    int started = -1;
    polygpuSimDeviceIsStarted(&started, device);
    CHECK(started == (device == 2 ? 1 : 0));
  }
}

TEST_CASE("fresh and recycled memory is never zero, and copies stay inside a buffer", "[backends]") {
  const pg::Stream stream(test::first_device());
  for (int life = 0; life < 2; ++life) {
    pg::DeviceBuffer<int> buffer(stream, 3);
    CHECK(test::download(stream, buffer) == std::vector(3, -1));
    pg::fill(stream, buffer, 0);
    CHECK_FAILS(vendor, "InvalidValue",
                pg::fill(stream, pg::DeviceSpan<int>::borrow(stream.device(), buffer.data(), 4), 0));
    CHECK(pg::checker::take_reports().size() == (pg::checker::is_enabled() ? 1 : 0));
  }
}

TEST_CASE("the last error follows the vendor's rule", "[backends]") {
  IN_ENVIRONMENTS("POLYGPU_SIM=vendor=nvidia", "POLYGPU_SIM=vendor=amd");
  const bool is_amd = test::first_device().properties().warp_size == 64;
  CHECK(polygpuSimSetDevice(9) == polygpuSimErrorInvalidDevice);
  CHECK(polygpuSimSetDevice(0) == polygpuSimSuccess);
  CHECK(polygpuSimGetLastError() == (is_amd ? polygpuSimSuccess : polygpuSimErrorInvalidDevice));
  CHECK(polygpuSimGetLastError() == polygpuSimSuccess);
}

TEST_CASE("stale and foreign handles are errors", "[backends]") {
  IN_ENVIRONMENTS("");
  polygpuSimStream_t stream = nullptr;
  polygpuSimEvent_t event = nullptr;
  polygpuSimStreamCreateWithPriority(&stream, polygpuSimStreamNonBlocking, 0);
  polygpuSimSetDevice(1);
  polygpuSimEventCreateWithFlags(&event, 0);
  CHECK(polygpuSimEventRecord(event, stream) == polygpuSimErrorInvalidResourceHandle);
  CHECK(polygpuSimStreamDestroy(stream) == polygpuSimSuccess);
  CHECK(polygpuSimStreamQuery(stream) == polygpuSimErrorInvalidResourceHandle);
  CHECK(polygpuSimFree(&stream) == polygpuSimErrorInvalidValue);
}

TEST_CASE("the lazy schedule runs only what is waited for", "[backends]") {
  IN_ENVIRONMENTS("POLYGPU_SIM=schedule=lazy");
  CHECK(order_of_callbacks() == "258147036");
}
