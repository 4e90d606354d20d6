// NVML and NVTX. Shared with the hip backend on an NVIDIA GPU.
#include "seam/monitor.hpp"

#include <cuda_runtime_api.h>

#include <array>
#include <fstream>

#include "common/architectures.hpp"
#include "common/shared_library.hpp"
#include "cuda/nvml_status.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace polygpu::backend {
namespace {

using namespace nvml;

/// The loaded library's functions. It never changes, so any thread may use it.
struct Nvml {
  SharedLibrary file{{"libnvidia-ml.so.1"}};
#define POLYGPU_NVML_FIND(ours, theirs, parameters) OptionalCall<int parameters> ours{file, #theirs};
  POLYGPU_NVML_FUNCTIONS(POLYGPU_NVML_FIND)
  bool is_ready = init();
};

const Nvml& nvml_library() {
  static const Nvml loaded;
  return loaded;
}

DeviceReading read_nvml_card(Card card) {
  DeviceReading reading;
  if (Utilization rates{}; nvml_library().utilization(card, &rates)) reading.utilization_percent = rates.gpu;
  if (Memory memory; nvml_library().memory(card, &memory)) {
    reading.memory_used_bytes = memory.used;
    reading.memory_total_bytes = memory.total;
  }
  if (unsigned degrees = 0; nvml_library().temperature(card, gpu_sensor, &degrees))
    reading.temperature_celsius = degrees;
  if (unsigned power = 0; nvml_library().milliwatts(card, &power)) reading.power_watts = power / 1e3;
  return reading;
}

MonitoredCard monitored_card_of(Card card) {
  std::array<char, uuid_buffer_bytes> uuid{};
  PciInfo place{};
  nvml_library().uuid(card, uuid.data(), static_cast<unsigned>(uuid.size()));
  nvml_library().pci_info(card, &place);
  Card whole = card;
  if (Card parent = nullptr; nvml_library().whole_card(card, &parent)) whole = parent;
  return {.uuid = uuid.data(),
          .pci_address = place.address,
          .read = [card] { return read_nvml_card(card); },
          .read_status = [whole] { return read_card_status(nvml_library(), whole); },
          .list_processes = [card] { return read_processes(nvml_library(), card); }};
}

Card nvml_card_of(Ordinal device) {
  std::array<char, 32> address{};
  Card card = nullptr;
  if (cudaDeviceGetPCIBusId(address.data(), address.size(), static_cast<int>(device)) == cudaSuccess)
    nvml_library().by_address(address.data(), &card);
  return card;
}

std::optional<std::string> nvidia_device_file(const std::string& pci_address) {
  std::ifstream information("/proc/driver/nvidia/gpus/" + pci_address + "/information");
  constexpr std::string_view label = "Device Minor:";
  for (std::string line; std::getline(information, line);) {
    if (line.starts_with(label)) return text::concat("/dev/nvidia", text::trim(line.substr(label.size())));
  }
  return std::nullopt;
}

/// CUDA writes a version as 1000 * major + 10 * minor.
std::string format_cuda_version(int version) {
  return text::concat(version / 1000, '.', version % 1000 / 10);
}

}  // namespace

std::vector<MonitoredCard> monitored_cards() {
  std::vector<MonitoredCard> cards;
  unsigned count = 0;
  nvml_library().count(&count);
  for (unsigned index = 0; index < count; ++index) {
    Card card = nullptr;
    if (!nvml_library().by_index(index, &card)) continue;
    cards.push_back(monitored_card_of(card));
    unsigned slices = 0;
    nvml_library().max_slices(card, &slices);
    for (unsigned number = 0; number < slices; ++number) {
      if (Card slice = nullptr; nvml_library().slice(card, number, &slice))
        cards.push_back(monitored_card_of(slice));
    }
  }
  return cards;
}

std::variant<BusIdentity, std::vector<detail::BusCard>> pci_bus() {
  return BusIdentity{.pci_vendor = 0x10de,
                     .driver = "nvidia",
                     .container_variable = "NVIDIA_VISIBLE_DEVICES",
                     .device_file = nvidia_device_file};
}

// From the table of instruction throughput in CUDA's programming guide.
int float32_lanes_per_unit(const DeviceProperties& properties) noexcept {
  const auto [major, minor] = properties.compute_capability;
  return major > 8 || (major == 8 && minor > 0) ? 128 : 64;
}

std::optional<Wiring> read_wiring(Ordinal from, Ordinal to) {
  Card source = nvml_card_of(from);
  Card target = nvml_card_of(to);
  int problem = 0;
  if (source == nullptr || target == nullptr ||
      !nvml_library().peer_status(source, target, nvlink_capability, &problem) || problem != 0)
    return std::nullopt;
  for (unsigned link = 0; link < max_nvlinks; ++link) {
    if (int end = 0; nvml_library().other_end(source, link, &end) && end == switch_at_other_end)
      return Wiring{Interconnect::nvlink, 2};  // two hops: to the switch, and from it
  }
  return Wiring{Interconnect::nvlink, 1};
}

std::string driver_version() {
  std::array<char, version_buffer_bytes> reported{};
  if (nvml_library().driver_version(reported.data(), static_cast<unsigned>(reported.size())))
    return reported.data();
  int version = 0;
  if (cudaDriverGetVersion(&version) != cudaSuccess || version <= 0) return "";
  return "for CUDA " + format_cuda_version(version);
}

std::string runtime_version() { return "CUDA " + format_cuda_version(CUDART_VERSION); }

std::vector<OptionalLibrary> monitoring_libraries() {
#ifdef NVTX_VERSION
  return {{"NVML", nvml_library().is_ready}, {"NVTX", true}};
#else
  return {{"NVML", nvml_library().is_ready}, {"NVTX", false}};
#endif
}

std::optional<bool> has_kernels_for(Ordinal, const DeviceProperties& properties) {
  return covers_nvidia(POLYGPU_ARCHITECTURES,
                       properties.compute_capability.major * 10 + properties.compute_capability.minor);
}

#ifdef NVTX_VERSION
void push_range(const char* name) noexcept { nvtxRangePushA(name); }
void pop_range() noexcept { nvtxRangePop(); }
StartedRange start_range(const char* name) noexcept { return StartedRange{nvtxRangeStartA(name)}; }
void stop_range(StartedRange range) noexcept { nvtxRangeEnd(static_cast<nvtxRangeId_t>(range)); }
void mark_moment(const char* name) noexcept { nvtxMarkA(name); }
#else
void push_range(const char*) noexcept {}
void pop_range() noexcept {}
StartedRange start_range(const char*) noexcept { return {}; }
void stop_range(StartedRange) noexcept {}
void mark_moment(const char*) noexcept {}
#endif

const char* kernel_symbol([[maybe_unused]] const detail::KernelEntry& kernel, Stream) noexcept {
  const char* symbol = nullptr;
#if CUDART_VERSION >= 12030
  if (cudaFuncGetName(&symbol, kernel.function) != cudaSuccess) static_cast<void>(cudaGetLastError());
#endif
  return symbol;
}

}  // namespace polygpu::backend
