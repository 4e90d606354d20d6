#include <polygpu/native.hpp>

#include "kernels.hpp"
#include "support.hpp"

namespace {

pg::Link link(int from, int to) { return pg::describe_link(pg::Device::at(from), pg::Device::at(to)); }

bool copy_arrives(int from, int to) { return test::arrives_intact(pg::Device::at(from), pg::Device::at(to)); }

}  // namespace

TEST_CASE("a link is probed at first use, and not before", "[runtime]") {
  ON_SIMULATED("", "POLYGPU_SIM=vendor=amd", "POLYGPU_PEER=on", "POLYGPU_PARTITIONS=2");
  CHECK(link(0, 1).route == pg::Route::direct);
  CHECK(!link(0, 1).probed);
  CHECK(copy_arrives(0, 1));
  CHECK(link(0, 1).route == pg::Route::direct);
  CHECK(link(0, 1).probed);
  CHECK(!link(1, 0).probed);
}

TEST_CASE("copies between devices take the route that this run was set up to test", "[runtime][device]") {
  NEEDS_DEVICES(2);
  CHECK(copy_arrives(0, 1));
  const char* peer_access = std::getenv("POLYGPU_PEER");
  if (peer_access != nullptr && peer_access == std::string_view("off")) {
    CHECK(link(0, 1).route == pg::Route::staged);
  } else if (pg::native_ordinal(pg::Device::at(0)) == pg::native_ordinal(pg::Device::at(1))) {
    CHECK(link(0, 1).route == pg::Route::direct);
  }
}

TEST_CASE("a bad direction is staged, and the good one stays direct", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=corrupt=0:1", "POLYGPU_SIM=drop=0:1", "POLYGPU_SIM=corrupt=0:1@1,vendor=amd",
               "POLYGPU_SIM=hang=0:1");
  CHECK(copy_arrives(0, 1));
  CHECK(copy_arrives(1, 0));
  CHECK(link(0, 1).route == pg::Route::staged);
  CHECK(link(0, 1).probed);
  CHECK(test::contains(link(0, 1).reason, "IOMMU"));
  CHECK(link(1, 0).route == pg::Route::direct);

  const pg::Stream here(pg::Device::at(0));
  auto own = test::upload(here, std::vector{1});
  auto peers = test::upload(pg::Stream(pg::Device::at(1)), std::vector{5});
  pg::DeviceGroup::all().synchronize();
  CHECK_FAILS(unsupported, "from device 0 to device 1", test::add(here, own, peers, 0));
  test::add(here, peers, own, 0);
  CHECK(test::download(here, own) == std::vector{5});
  CHECK_NOTHROW(here.device().memory_pool().trim());
}

TEST_CASE("links that are absent, refused or switched off are staged", "[runtime]") {
  ON_SIMULATED("POLYGPU_SIM=peer=none", "POLYGPU_SIM=peer=pairs", "POLYGPU_SIM=max_peers=0",
               "POLYGPU_PEER=0 POLYGPU_SIM=vendor=amd,corrupt=1:2");
  CHECK(copy_arrives(1, 2));
  CHECK(link(1, 2).route == pg::Route::staged);
  CHECK(!link(1, 2).probed);
  CHECK(POLYGPU_VENDOR(GetLastError)() == POLYGPU_VENDOR(Success));
}

TEST_CASE("peer access that the application enabled is fine, and stays", "[runtime]") {
  ON_SIMULATED("", "POLYGPU_SIM=vendor=amd");
  REQUIRE(POLYGPU_VENDOR(DeviceEnablePeerAccess)(1, 0) == POLYGPU_VENDOR(Success));
  CHECK(pg::probe_link(pg::Device::at(0), pg::Device::at(1)).route == pg::Route::direct);
  CHECK(POLYGPU_VENDOR(GetLastError)() == POLYGPU_VENDOR(Success));
  CHECK(POLYGPU_VENDOR(DeviceEnablePeerAccess)(1, 0) == POLYGPU_VENDOR(ErrorPeerAccessAlreadyEnabled));
}

TEST_CASE("no link is probed under graph capture", "[runtime]") {
  ON_SIMULATED("");
  const pg::Stream here(pg::Device::at(0));
  pg::DeviceBuffer<int> own(here, 1);
  pg::DeviceBuffer<int> peers(pg::Stream(pg::Device::at(1)), 1);
  pg::Graph::capture(here, [&] { pg::copy(here, peers, own); });
  CHECK_FAILS(bad_state, "probe_link", pg::Graph::capture(here, [&] { test::add(here, peers, own, 0); }));
  CHECK(!link(1, 0).probed);
}

TEST_CASE("a link that was only slow in its probe is tried again", "[runtime]") {
  // At this speed the probe's kernels take far longer than the first deadline. Each further one is longer.
  ON_SIMULATED("POLYGPU_SIM=devices=2,speed=100/0.1 POLYGPU_LINK_TIMEOUT=0.002 POLYGPU_LOG=off");
  CHECK(pg::probe_link(pg::Device::at(0), pg::Device::at(1)).route == pg::Route::staged);
  CHECK(copy_arrives(0, 1));
  CHECK(test::eventually(
      [] { return pg::probe_link(pg::Device::at(0), pg::Device::at(1)).route == pg::Route::direct; }));
  CHECK(copy_arrives(0, 1));
}
