#include "support.hpp"

namespace {

std::vector<int> indices(const pg::DeviceGroup& group) {
  std::vector<int> found;
  for (const pg::Device device : group) found.push_back(device.index());
  return found;
}

}  // namespace

TEST_CASE("a group has a primary device and waits for all", "[groups][device]") {
  NEEDS_DEVICES(1);
  const auto group = pg::DeviceGroup::all();
  CHECK(group.size() == pg::discover().devices.size());
  CHECK(group.primary() == test::first_device());
  std::atomic<std::size_t> finished = 0;
  for (const pg::Device device : group) device.stream_pool().next().add_callback([&] { ++finished; });
  group.synchronize();
  CHECK(finished == group.size());
  CHECK_FAILS(invalid_argument, "has no place", group[group.size()]);
  CHECK_FAILS(invalid_argument, "twice", pg::DeviceGroup{group[0], group[0]});
  CHECK_FAILS(no_device, "at least one", pg::DeviceGroup(std::vector<pg::Device>{}));
}

TEST_CASE("a detected group leaves out what fails, and a listed one fails", "[groups]") {
  ON_SIMULATED("POLYGPU_SIM=busy=0,no_image=2", "POLYGPU_SIM=busy=0,no_image=2,vendor=amd");
  const auto group = pg::DeviceGroup::all();
  CHECK(indices(group) == std::vector{1, 3});
  REQUIRE(group.excluded().size() == 2);
  CHECK(test::contains(group.excluded()[0].reason, "busy"));
  CHECK_FAILS(device_unavailable, "on device 0", pg::DeviceGroup::parse("0-1"));
  CHECK_FAILS(device_unavailable, "no kernels for the device", pg::DeviceGroup::parse("2"));
}

TEST_CASE("an integrated GPU is used only when it is alone or asked for", "[groups]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,integrated=0", "POLYGPU_SIM=devices=2,integrated=1,busy=0",
               "POLYGPU_SIM=integrated=1 POLYGPU_DEVICES=1");
  CHECK(indices(pg::DeviceGroup::all()) == std::vector{1});
}

TEST_CASE("POLYGPU_DEVICES chooses, and a list overrides it", "[groups]") {
  ON_SIMULATED("POLYGPU_DEVICES=3,1");
  CHECK(indices(pg::DeviceGroup::all()) == std::vector{3, 1});
  CHECK(indices(pg::DeviceGroup::parse("0")) == std::vector{0});
}

TEST_CASE("no device is a clear error", "[groups]") {
  ON_SIMULATED("POLYGPU_SIM=devices=0", "POLYGPU_SIM=devices=2,busy=0/1", "POLYGPU_DEVICES=");
  CHECK_FAILS(no_device, "no device", pg::DeviceGroup::all());
}
