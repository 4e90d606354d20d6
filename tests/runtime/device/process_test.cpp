// Exit, fork and lost devices.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <polygpu/native.hpp>

#include <thread>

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

/// Where they are allowed, AMD's runtime writes one at a kernel's fault, and then ROCm 7 aborts too.
void forbid_core_files() {
  const rlimit none{};
  REQUIRE(setrlimit(RLIMIT_CORE, &none) == 0);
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

TEST_CASE("at exit, a callback that is under way ends before AMD's runtime shuts down", "[runtime]") {
  if (!test::is_child()) {
    NEEDS_DEVICES(1);
    SKIP_UNLESS(pg::describe_system().runtime_version.starts_with("HIP"), "it needs ROCm");
    CHECK(test::try_in_child_on_this_machine("").status == 0);
    return;
  }
  static std::atomic<bool> has_begun = false;
  static std::atomic<bool> has_ended = false;
  // Registered before the library's handler, and so run after it.
  std::atexit([] { _exit(has_ended ? 0 : 1); });
  pg::Stream(test::first_device()).add_callback([] {
    has_begun = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    has_ended = true;
  });
  while (!has_begun) std::this_thread::yield();
  std::exit(0);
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
  ON_SIMULATED("", "POLYGPU_SIM=schedule=lazy");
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

TEST_CASE("a lost device does not take its peer with it on NVIDIA", "[runtime]") {
  ON_SIMULATED("");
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

TEST_CASE("a kernel's fault loses every device on ROCm 7, and everything can still be destroyed",
          "[runtime]") {
  NEEDS_DEVICES(2);
  SKIP_UNLESS(pg::backend_name() == "sim" || pg::describe_system().runtime_version.starts_with("HIP 7"),
              "it needs ROCm 7");
  IN_ENVIRONMENTS("POLYGPU_SIM=vendor=amd,rocm=7", "POLYGPU_SIM=vendor=amd,schedule=lazy");
  forbid_core_files();
  const pg::Stream bystander(pg::Device::at(0));
  const pg::Stream stream(pg::Device::at(1));
  const auto buffer = test::upload(bystander, test::random_ints(10));
  const pg::Event event = bystander.record();
  pg::Scheduler scheduler(pg::DeviceGroup::all());
  test::fault(stream);
  CHECK_FAILS(device_lost, "IllegalAddress", stream.synchronize());
  CHECK_FAILS(device_lost, "on any AMD GPU loses them all", test::download(bystander, buffer));
  CHECK_FAILS(device_lost, "", scheduler.submit([](const pg::Stream&) {}).get());
}

TEST_CASE("a kernel's fault aborts the process on ROCm 6", "[runtime]") {
  NEEDS_DEVICES(1);
  SKIP_UNLESS(pg::backend_name() == "sim" || pg::describe_system().runtime_version.starts_with("HIP 6"),
              "it needs ROCm 6");
  if (!test::is_child()) {
    const test::Finished child = test::try_in_child_on_this_machine("POLYGPU_SIM=vendor=amd,rocm=6");
    CHECK(test::contains(child.out, "SIGABRT"));
    CHECK(test::contains(child.err, "fault"));
    return;
  }
  forbid_core_files();
  const pg::Stream stream(test::first_device());
  test::fault(stream);
  stream.synchronize();
}
