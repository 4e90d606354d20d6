#include "support.hpp"

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

std::optional<std::size_t> total_of(int device) {
  return pg::read_sensors(pg::Device::at(device)).memory_total_bytes;
}

}  // namespace

TEST_CASE("sensors follow the card, whatever its index", "[diagnostics]") {
  const std::string cards = "POLYGPU_SIM=devices=12,memory=1M/2M/3M/4M/5M/6M/7M/8M/9M/10M/11M/12M";
  ON_SIMULATED(cards + " CUDA_VISIBLE_DEVICES=10,2",
               cards + ",vendor=amd ROCR_VISIBLE_DEVICES=2,5,10 HIP_VISIBLE_DEVICES=2,0");
  CHECK(total_of(0) == 11 * mebibyte);
  CHECK(total_of(1) == 3 * mebibyte);
  CHECK(pg::Distribution::by_free_memory().split(14, pg::DeviceGroup::all())[0].size() == 11);

  const pg::Stream stream(pg::Device::at(1));
  const pg::DeviceBuffer<std::byte> memory(stream, mebibyte);
  pg::DeviceGroup::all().synchronize();
  const test::Gate gate(stream);
  CHECK(pg::read_sensors(pg::Device::at(1)).memory_used_bytes == mebibyte);
  CHECK(pg::read_sensors(pg::Device::at(1)).utilization_percent == 100);
  CHECK(pg::read_sensors(pg::Device::at(0)).utilization_percent == 0);
}

TEST_CASE("a MIG slice has its own memory and no utilisation, and is not taken for idle", "[diagnostics]") {
  ON_SIMULATED("POLYGPU_SIM=devices=2,memory=10GiB,mig=0");
  CHECK(total_of(0) == 10240 * mebibyte);
  CHECK(pg::read_sensors(pg::Device::at(0)).utilization_percent == std::nullopt);

  std::promise<void> release;
  pg::Scheduler scheduler(pg::DeviceGroup::all(), {.policy = pg::SchedulingPolicy::least_loaded});
  const auto task = [released = release.get_future().share()](const pg::Stream& stream) {
    return released.wait(), stream.device();
  };
  auto first = scheduler.submit(task), second = scheduler.submit(task);
  release.set_value();
  CHECK(first.get() != second.get());
}

TEST_CASE("describing the machine starts no device", "[diagnostics]") {
  ON_SIMULATED("POLYGPU_SIM=busy=0/1/2/3,no_image=1,peer=pairs");
  CHECK(pg::describe_system().variables.at(0).name == "POLYGPU_SIM");
  CHECK(pg::describe_device(pg::Device::at(0)).has_kernels == true);
  CHECK(pg::describe_device(pg::Device::at(1)).has_kernels == false);
  CHECK(pg::describe_wiring(pg::Device::at(0), pg::Device::at(1)).interconnect == pg::Interconnect::nvlink);
  CHECK(pg::describe_wiring(pg::Device::at(1), pg::Device::at(2)).interconnect == pg::Interconnect::pcie);
  CHECK(total_of(3) == 512 * mebibyte);
}

TEST_CASE("a sound machine is healthy, and its transfers can be measured", "[diagnostics][device]") {
  NEEDS_DEVICES(1);
  std::vector devices{test::first_device()};
  if (test::last_device() != devices[0]) devices.push_back(test::last_device());
  const auto checks = pg::check_health(devices, 120s);
  CHECK(checks.size() == devices.size() * devices.size());
  for (const pg::HealthCheck& check : checks) CHECK(check.problem.empty());
  for (const pg::TransferSpeed speed :
       {pg::measure_upload(devices[0], {4096}), pg::measure_download(devices[0], {4096}),
        pg::measure_exchange(devices[0], devices.back(), {4097})}) {
    CHECK(std::isnormal(speed.bytes_per_second));
    CHECK(speed.latency > 0s);
  }
}
