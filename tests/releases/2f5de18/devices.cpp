// Devices, groups, links and what is known about them.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "release.hpp"

namespace release {
namespace {

void use_discovery(pg::Device device) {
  const pg::Discovery& found = pg::discover();
  EXPECT(found.problem.empty() && std::ranges::count(found.selected, device) == 1);
  EXPECT(found.devices.at(static_cast<std::size_t>(device.index())) == device);
  EXPECT(pg::Device::at(device.index()) == device);
  EXPECT(error_kind_of([&] { pg::Device::at(static_cast<int>(found.devices.size())); }).has_value());
  EXPECT(pg::parse_devices(std::to_string(device.index())) == std::vector{device});
  EXPECT(pg::parse_devices("0-" + std::to_string(found.devices.size() - 1)) == found.devices);
  EXPECT_ERROR(invalid_argument, pg::parse_devices("0,0"));
}

void use_properties(pg::Device device) {
  device.start();
  const pg::DeviceProperties& facts = device.properties();
  const pg::ComputeCapability capability = facts.compute_capability;
  EXPECT(!facts.name.empty() && !facts.architecture.empty() && capability.major > 0 && capability.minor >= 0);
  EXPECT(facts.uuid.empty() || facts.uuid.find('-') != std::string::npos);
  EXPECT(facts.pci_address.empty() || facts.pci_address.find(':') != std::string::npos);
  EXPECT(device.free_memory() > 0 && device.free_memory() <= facts.memory_bytes);
  EXPECT(facts.compute_units > 0 && (facts.warp_size == 32 || facts.warp_size == 64));
  EXPECT(facts.max_block_threads >= 256 && facts.max_block.x >= 256 && facts.max_grid.x >= 65535);
  EXPECT(facts.max_shared_bytes >= 16384 && !pg::DeviceProperties{}.integrated);
}

void use_groups(const pg::DeviceGroup& group) {
  const std::vector<pg::Device> devices(group.begin(), group.end());
  EXPECT(devices.size() == group.size() && devices[0] == group.primary());
  EXPECT(pg::DeviceGroup(devices)[0] == group[0] && pg::DeviceGroup{last_of(group)}.size() == 1);
  EXPECT(pg::DeviceGroup::parse(std::to_string(last_of(group).index())).primary() == last_of(group));
  EXPECT_ERROR(invalid_argument, group[group.size()]);
  const pg::DeviceGroup all = pg::DeviceGroup::all();
  EXPECT(all.size() + all.excluded().size() == pg::discover().selected.size());
  const pg::DeviceGroup::Exclusion exclusion{group[0], "busy"};
  EXPECT(exclusion.device == group[0] && exclusion.reason == "busy");

  const pg::Stream stream(group[0]);
  const pg::NamedDevice named("stream", stream);
  EXPECT(named.name == "stream" && named.device == group[0]);
  const auto refusal =
      error_kind_of([&] { pg::require_same_device("axpy", {named, {"last", last_of(group)}}); });
  EXPECT(refusal == (group.size() == 1 ? std::nullopt : std::optional(pg::ErrorKind::invalid_argument)));

  for (const pg::Distribution& rule : {pg::Distribution::by_free_memory(), pg::Distribution::by_speed(),
                                       pg::Distribution::parse("memory"), pg::Distribution::parse("speed")}) {
    std::size_t dealt = 0;
    for (const pg::Share& share : rule.split(100, group)) dealt += share.size();
    EXPECT(dealt == 100);
  }
  EXPECT(pg::Distribution::block().split_items(Ints{1, 2}, group).size() == group.size());
  EXPECT(pg::measured_speed(group[0]) > 0);
}

void use_links(pg::Device from, pg::Device to) {
  EXPECT(pg::to_string(pg::Route::direct) == "direct" && pg::to_string(pg::Route::staged) == "staged");
  EXPECT(pg::to_string(pg::Interconnect::same_gpu) == "same GPU" &&
         pg::to_string(pg::Interconnect::pcie) == "PCIe");
  EXPECT(pg::to_string(pg::Interconnect::nvlink) == "NVLink" &&
         pg::to_string(pg::Interconnect::xgmi) == "xGMI");

  const pg::Link probed = pg::probe_link(from, to);
  const pg::Link described = pg::describe_link(from, to);
  EXPECT(probed.from == from && probed.to == to);
  EXPECT(described.route == probed.route && described.probed == probed.probed &&
         described.reason == probed.reason);
  const pg::Wiring wiring = pg::describe_wiring(from, to);
  EXPECT((from != to || wiring.interconnect == pg::Interconnect::same_gpu) && wiring.hops.value_or(0) >= 0);
}

void use_diagnostics(const pg::DeviceGroup& group) {
  const pg::Device first = group[0];
  const pg::SystemDetails system = pg::describe_system();
  EXPECT(!system.driver_version.empty() && !system.runtime_version.empty());
  for (const pg::OptionalLibrary& library : system.libraries) EXPECT(!library.name.empty());
  EXPECT(pg::OptionalLibrary{"mine", true}.found);
  for (const pg::SystemDetails::Variable& variable : system.variables) {
    const char* value = std::getenv(variable.name.c_str());
    EXPECT(value != nullptr && variable.value == value);
  }
  const pg::DeviceDetails details = pg::describe_device(first);
  EXPECT(details.clock_hertz.value_or(1) > 0 && details.memory_clock_hertz.value_or(1) > 0);
  EXPECT(details.numa_node.value_or(0) >= 0 && details.has_kernels.value_or(true));
  const pg::DeviceReading reading = pg::read_sensors(first);
  EXPECT(reading.utilization_percent.value_or(0) <= 100);
  EXPECT(reading.memory_used_bytes.value_or(0) <= reading.memory_total_bytes.value_or(SIZE_MAX));
  EXPECT(reading.temperature_celsius.value_or(0) < 200 && reading.power_watts.value_or(0) >= 0);

  const std::vector<pg::HealthCheck> alone = pg::check_health({first});
  EXPECT(alone.size() == 1 && alone[0].device == first && !alone[0].to && alone[0].problem.empty());
  EXPECT(pg::check_health({group.begin(), group.end()}, 120s).size() == group.size() * group.size());

  EXPECT(pg::BandwidthOptions{}.bytes == 0 && pg::BandwidthOptions{}.timeout == 10s);
  const pg::BandwidthOptions small{4096, 120s};
  for (const pg::TransferSpeed speed :
       {pg::measure_upload(first, small), pg::measure_download(first, small),
        pg::measure_copy(first, last_of(group), small), pg::measure_exchange(first, last_of(group), small)})
    EXPECT(speed.bytes_per_second > 0 && speed.latency > 0s);
  // With no options they move up to 1 GiB, so those calls are only compiled.
  static_assert(requires {
    pg::measure_upload(first);
    pg::measure_download(first);
    pg::measure_copy(first, first);
    pg::measure_exchange(first, first);
  });
}

}  // namespace

void use_devices(const pg::DeviceGroup& group) {
  const pg::TraceRange range("devices");
  use_discovery(last_of(group));
  use_properties(last_of(group));
  use_groups(group);
  use_links(group[0], last_of(group));
  use_diagnostics(group);
}

}  // namespace release
