// Exit, fork and lost devices.
#include <sys/wait.h>
#include <unistd.h>

#include <polygpu/native.hpp>

#include "kernels.hpp"
#include "support.hpp"

namespace {

/// The exit status of a forked child that runs `work`.
int in_fork(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) _exit(work() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

}  // namespace

TEST_CASE("statics that outlive the driver call nothing", "[runtime]") {
  SKIP_UNLESS(test::is_child() || !pg::discover().devices.empty(), "it needs a device");
  IN_ENVIRONMENTS("POLYGPU_SIM=after_exit=abort");
  // Made before the driver starts, and so destroyed after it has shut down.
  static std::optional<pg::DeviceBuffer<int>> buffer;
  static std::optional<pg::Event> event;
  static std::optional<pg::Graph> graph;
  const pg::Stream stream(pg::Device::at(0));
  buffer.emplace(stream, 10);
  event = stream.record();
  graph = pg::Graph::capture(stream, [&] { pg::fill(stream, *buffer, 0); });
  CHECK(test::round_trip_works(test::first_device()));
}

TEST_CASE("the library works in a fork made before its first use, and says so after", "[runtime]") {
  ON_SIMULATED("");
  CHECK(in_fork([] { return test::round_trip_works(test::first_device()); }) == 0);

  std::optional<pg::Stream> stream(std::in_place, pg::Device::at(0));
  std::optional<pg::DeviceBuffer<int>> buffer(std::in_place, *stream, 10);
  CHECK(test::round_trip_works(test::first_device()));
  CHECK(in_fork([&] {
          const bool is_refused = test::mismatch(pg::ErrorKind::bad_state, "fork", [&] {
                                    pg::fill(*stream, *buffer, 0);
                                  }).empty();
          buffer.reset();
          stream.reset();
          return is_refused;
        }) == 0);
  CHECK(test::round_trip_works(test::first_device()));
}

TEST_CASE("a lost device repeats its first error, and everything can still be destroyed", "[runtime]") {
  ON_SIMULATED("", "POLYGPU_SIM=vendor=amd,schedule=lazy");
  const pg::Stream stream(pg::Device::at(1));
  const pg::DeviceBuffer<int> buffer(stream, 10);
  const pg::Event event = stream.record();
  std::atomic<bool> has_run = false;
  {
    const test::Gate gate(stream);
    test::fault(stream);
    stream.add_callback([&] { has_run = true; });
  }
  CHECK_FAILS(device_lost, "unrecoverable", stream.synchronize());
  CHECK_FAILS(device_lost, "IllegalAddress", pg::DeviceBuffer<int>(stream, 10));
  CHECK_FAILS(device_lost, "on device 1", pg::Device::at(1).synchronize());
  CHECK(!has_run);
  CHECK(test::round_trip_works(test::first_device()));
}

TEST_CASE("a lost device does not take its peer with it", "[runtime]") {
  ON_SIMULATED("", "POLYGPU_SIM=vendor=amd");
  const pg::Stream healthy(pg::Device::at(0));
  const pg::Stream doomed(pg::Device::at(1));
  pg::DeviceBuffer<int> own(healthy, 10);
  const auto theirs = test::upload(doomed, test::random_ints(10));
  pg::probe_link(doomed.device(), healthy.device());
  test::fault(doomed);
  // Through the vendor, so that the library has not heard of the loss yet.
  CHECK(POLYGPU_VENDOR(StreamSynchronize)(pg::native_handle(doomed)) != POLYGPU_VENDOR(Success));
  CHECK_FAILS(device_lost, "another device", pg::copy(healthy, theirs, own));
  CHECK(test::round_trip_works(test::first_device()));
}
