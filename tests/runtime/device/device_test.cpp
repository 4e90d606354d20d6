#include <polygpu/native.hpp>

#include "support.hpp"

namespace {

int current_ordinal() {
  int ordinal = -1;
  REQUIRE(POLYGPU_VENDOR(GetDevice)(&ordinal) == POLYGPU_VENDOR(Success));
  return ordinal;
}

}  // namespace

TEST_CASE("discovery gives devices or a reason", "[runtime]") {
  const pg::Discovery& found = pg::discover();
  CHECK(found.selected.empty() != found.problem.empty());
  CHECK_THROWS_AS(pg::Device::at(static_cast<int>(found.devices.size())), pg::Error);
}

TEST_CASE("devices describe themselves", "[runtime][device]") {
  NEEDS_DEVICES(1);
  for (int index = 0; const pg::Device device : pg::discover().devices) {
    const pg::DeviceProperties& facts = device.properties();
    CHECK(device.index() == index++);
    CHECK(!facts.name.empty());
    CHECK((facts.warp_size == 32 || facts.warp_size == 64));
    CHECK(facts.compute_units > 0);
    CHECK(device.free_memory() > 0);
    CHECK(device.free_memory() <= facts.memory_bytes);
  }
}

TEST_CASE("device lists keep their order and refuse nonsense", "[runtime]") {
  ON_SIMULATED("");
  std::vector<int> indices;
  for (const pg::Device device : pg::parse_devices("3, 0-1")) indices.push_back(device.index());
  CHECK(indices == std::vector{3, 0, 1});
  for (const char* list : {"", "a", "0,,1", "2-1", "-1", "0-1-2", "1.5"})
    CHECK_FAILS(invalid_argument, "such as 0,2-3", pg::parse_devices(list));
  CHECK_FAILS(invalid_argument, "the devices are 0 to 3", pg::parse_devices("0-99999999999"));
  CHECK_FAILS(invalid_argument, "device 1 is listed twice", pg::parse_devices("0-2,1"));
}

TEST_CASE("guards nest, and the library leaves the current device alone", "[runtime][device]") {
  NEEDS_DEVICES(1);
  const pg::Device first = test::first_device();
  const pg::Device last = test::last_device();
  const pg::Stream stream(last);
  const pg::DeviceGuard outer(first);
  pg::DeviceBuffer<int> buffer(stream, 10);
  pg::fill(stream, buffer, 7);
  stream.synchronize();
  CHECK(current_ordinal() == pg::native_ordinal(first));
  {
    const pg::DeviceGuard from_buffer(buffer);
    CHECK(current_ordinal() == pg::native_ordinal(last));
    {
      const pg::DeviceGuard inner{std::optional(first)};
    }
    const pg::DeviceGuard nothing;
    CHECK(current_ordinal() == pg::native_ordinal(last));
  }
  CHECK(current_ordinal() == pg::native_ordinal(first));
}

TEST_CASE("the same-device check names the arguments", "[runtime][device]") {
  NEEDS_DEVICES(2);
  const pg::Stream here(pg::Device::at(0));
  const pg::DeviceBuffer<int> x(here, 1);
  const pg::DeviceBuffer<int> y(pg::Stream(pg::Device::at(1)), 1);
  CHECK_NOTHROW(pg::require_same_device("axpy", {{"x", x}, {"stream", here}}));
  CHECK_FAILS(invalid_argument,
              "axpy needs its arguments on one device, but 'x' is on device 0, 'y' is on device 1",
              pg::require_same_device("axpy", {{"x", x}, {"y", y.span()}}));
}

TEST_CASE("partitions share a GPU's ordinal and divide its memory", "[runtime]") {
  ON_SIMULATED("POLYGPU_PARTITIONS=4 POLYGPU_SIM=devices=2,memory=64MiB");
  REQUIRE(pg::discover().devices.size() == 8);
  const pg::Device partition = pg::Device::at(5);
  CHECK(pg::native_ordinal(partition) == 1);
  CHECK(partition.properties().memory_bytes == 16 << 20);
  CHECK_FAILS(out_of_memory, "16 MiB", pg::DeviceBuffer<char>(pg::Stream(partition), 17 << 20));

  const test::Gate gate{pg::Stream(pg::Device::at(4))};
  const auto start = std::chrono::steady_clock::now();
  partition.synchronize();
  CHECK(std::chrono::steady_clock::now() - start < 9s);
}
