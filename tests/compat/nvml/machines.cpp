// Prints what NVML says of the simulated machine. With a folder as its argument, it reads that as sysfs
// instead.
#include <unistd.h>

#include <array>
#include <atomic>
#include <thread>

#include "compat/nvml/cards.hpp"
#include "succeed.hpp"

namespace {

nvmlDevice_t card_at(unsigned index) {
  nvmlDevice_t card = nullptr;
  SUCCEED(nvmlDeviceGetHandleByIndex(index, &card));
  return card;
}

void show_links(nvmlDevice_t card, unsigned count) {
  std::string peers, links;
  for (unsigned index = 0; index < count; ++index) {
    nvmlGpuP2PStatus_t status{};
    SUCCEED(nvmlDeviceGetP2PStatus(card, card_at(index), NVML_P2P_CAPS_INDEX_NVLINK, &status));
    peers += status == NVML_P2P_STATUS_OK ? '+' : '-';
  }
  nvmlPciInfo_t end{};
  for (unsigned link = 0; nvmlDeviceGetNvLinkRemotePciInfo(card, link, &end) == NVML_SUCCESS; ++link)
    links += end.busId;
  unsigned near = 0;
  SUCCEED(nvmlDeviceGetTopologyNearestGpus(card, NVML_TOPOLOGY_SINGLE, &near, nullptr));
  show("  peers, links and neighbours", peers, '[' + links + ']', near);
}

void show_card(nvmlDevice_t card) {
  std::array<char, NVML_DEVICE_UUID_V2_BUFFER_SIZE> name{}, uuid{};
  nvmlMemory_t memory{};
  unsigned slices = 0, megahertz = 0, celsius = 0;
  nvmlDevice_t by_uuid = nullptr;
  SUCCEED(nvmlDeviceGetName(card, name.data(), name.size()));
  SUCCEED(nvmlDeviceGetUUID(card, uuid.data(), uuid.size()));
  SUCCEED(nvmlDeviceGetHandleByUUID(uuid.data(), &by_uuid));
  SUCCEED(nvmlDeviceGetClockInfo(card, NVML_CLOCK_SM, &megahertz));
  const nvmlReturn_t has_memory = nvmlDeviceGetMemoryInfo(card, &memory);
  show(name.data(), uuid.data(), by_uuid == card, has_memory, memory.total >> 20, megahertz,
       nvmlDeviceGetTemperature(card, NVML_TEMPERATURE_GPU, &celsius));
  SUCCEED(nvmlDeviceGetMaxMigDeviceCount(card, &slices));
  for (unsigned index = 0; index < slices; ++index) {
    nvmlDevice_t slice = nullptr;
    SUCCEED(nvmlDeviceGetMigDeviceHandleByIndex(card, index, &slice));
    show_card(slice);
  }
}

void show_use(unsigned index) {
  nvmlUtilization_t utilization{};
  nvmlProcessInfo_t process{};
  nvmlSample_t sample{};
  nvmlValueType_t type{};
  unsigned processes = 1, samples = 1;
  const nvmlReturn_t result = nvmlDeviceGetUtilizationRates(card_at(index), &utilization);
  if (result != NVML_SUCCESS) return show("  use", index, nvmlErrorString(result));
  SUCCEED(nvmlDeviceGetSamples(card_at(index), NVML_GPU_UTILIZATION_SAMPLES, 0, &type, &samples, &sample));
  SUCCEED(nvmlDeviceGetComputeRunningProcesses(card_at(index), &processes, &process));
  show("  use", index, utilization.gpu, utilization.memory, sample.sampleValue.uiVal, processes,
       static_cast<pid_t>(process.pid) == getpid(), process.usedGpuMemory);
}

/// Programs ask NVML first, and then choose their card by hiding the others.
void show_work_on_last_card(unsigned count) {
  setenv("CUDA_VISIBLE_DEVICES", std::to_string(count - 1).c_str(), 1);
  const Results<char> allocation(1 << 20);
  std::atomic<bool> may_end = false;
  const auto wait = [](void* flag) {
    while (!*static_cast<std::atomic<bool>*>(flag)) std::this_thread::yield();
  };
  // The fill behind it stays in the stream's queue.
  CHECK(cudaLaunchHostFunc(nullptr, wait, &may_end));
  CHECK(cudaMemsetAsync(allocation, 0, 1));
  show_use(0);
  show_use(count - 1);
  may_end = true;
  CHECK(cudaDeviceSynchronize());
  show_use(count - 1);
}

/// The cards are on the buses from 0x0a on.
void show_sysfs(const char* sysfs) {
  using polygpu::detail::PciFolder;
  constexpr unsigned absent = 999;
  const PciFolder card({0, 0x0a, 0, 0}, sysfs);
  std::string processors;
  const std::vector<bool> is_local = card.local_processors().value_or(std::vector<bool>());
  for (std::size_t at = 0; at < is_local.size(); ++at)
    processors += is_local[at] ? std::to_string(at) + ',' : "";
  show("product and processors", card.product() == 0x74a11002U, card.subsystem().value_or(absent),
       processors);
  for (const auto link : {PciFolder::Link::current, PciFolder::Link::fastest})
    show("lanes and generation", card.lanes(link).value_or(absent), card.generation(link).value_or(absent));
  for (unsigned bus = 0x0b; bus <= 0x10; ++bus) {
    const PciFolder other({0, bus, 0, 0}, sysfs);
    const auto level = card.common_ancestor(other);
    show("node and ancestor", other.numa_node().value_or(absent),
         level ? static_cast<unsigned>(polygpu::port::nvml::topology_level_of(*level)) : absent);
  }
}

}  // namespace

int main(int argument_count, char** arguments) {
  if (argument_count > 1) {
    show_sysfs(arguments[1]);
    return 0;
  }
  if (const nvmlReturn_t result = nvmlInit(); result != NVML_SUCCESS) {
    show("no start", nvmlErrorString(result));
    return 0;
  }
  unsigned count = 0;
  SUCCEED(nvmlDeviceGetCount(&count));
  for (unsigned index = 0; index < count; ++index) {
    show_card(card_at(index));
    show_links(card_at(index), count);
  }
  show_work_on_last_card(count);
}
