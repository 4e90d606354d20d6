// AMD SMI, ROCm SMI and ROCTX.
#include "seam/monitor.hpp"

#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "common/architectures.hpp"
#include "common/runtime.hpp"
#include "common/shared_library.hpp"
#include "hip/smi_status.hpp"

namespace polygpu::backend {
namespace {

using namespace smi;

/// Tries each name in the ROCm that we link, and then wherever the loader looks.
SharedLibrary open_rocm_library(std::initializer_list<std::string> names) {
  std::vector<std::string> paths;
  for (const std::string& name : names)
    paths.insert(paths.end(), {POLYGPU_VENDOR_LIBRARY_DIR "/" + name, name});
  return SharedLibrary(paths);
}

// Without the driver, both SMI libraries print complaints of their own as they start.
bool is_driver_loaded() { return std::ifstream("/sys/module/amdgpu/initstate").good(); }

#define POLYGPU_SMI_FIND(ours, theirs, parameters) OptionalCall<int parameters> ours{file, #theirs};

// Each of these three holds a loaded library's functions. They never change, so any thread may use them.
struct AmdSmi {
  // Its structures change from release to release, so only the one of the ROCm that we link is loaded.
  SharedLibrary file{{POLYGPU_VENDOR_LIBRARY_DIR "/libamd_smi.so"}};
  POLYGPU_AMD_SMI_FUNCTIONS(POLYGPU_SMI_FIND)
  bool is_ready = HIP_VERSION_MAJOR >= 6 && is_driver_loaded() && init(gpus_alone);
};

struct RocmSmi {
  SharedLibrary file = open_rocm_library({"librocm_smi64.so", "librocm_smi64.so.7", "librocm_smi64.so.6",
                                          "librocm_smi64.so.5", "librocm_smi64.so.1"});
  POLYGPU_ROCM_SMI_FUNCTIONS(POLYGPU_SMI_FIND)
  POLYGPU_NEWER_ROCM_SMI_FUNCTIONS(POLYGPU_SMI_FIND)
  bool is_ready = is_driver_loaded() && init(0U);
};

struct Roctx {
  SharedLibrary file = open_rocm_library(
      {"librocprofiler-sdk-roctx.so.1", "librocprofiler-sdk-roctx.so.0", "libroctx64.so.4"});
  int (*push)(const char*) = file.find<int(const char*)>("roctxRangePushA");
  int (*pop)() = file.find<int()>("roctxRangePop");
  std::uint64_t (*start)(const char*) = file.find<std::uint64_t(const char*)>("roctxRangeStartA");
  void (*stop)(std::uint64_t) = file.find<void(std::uint64_t)>("roctxRangeStop");
  void (*mark)(const char*) = file.find<void(const char*)>("roctxMarkA");
};

template <class Library>
const Library& loaded_library() {
  static const Library library;
  return library;
}

/// Both libraries have the bus (8 bits), the device (5) and the function (3) in the low 16 bits.
std::string format_pci_address(std::uint64_t domain, std::uint64_t low_bits) {
  std::array<char, 32> address{};
  const auto low = static_cast<unsigned>(low_bits);
  std::snprintf(address.data(), address.size(), "%04x:%02x:%02x.%x", static_cast<unsigned>(domain),
                low >> 8 & 0xff, low >> 3 & 0x1f, low & 7);
  return address.data();
}

template <class Library, class Card>
DeviceReading read_memory_and_temperature(const Library& library, Card card, double units_per_degree) {
  DeviceReading reading;
  if (std::uint64_t bytes = 0; library.memory_used(card, video_memory, &bytes))
    reading.memory_used_bytes = bytes;
  if (std::uint64_t bytes = 0; library.memory_total(card, video_memory, &bytes))
    reading.memory_total_bytes = bytes;
  // An MI300 has no sensor at the edge.
  for (const std::uint32_t sensor : {junction_sensor, edge_sensor}) {
    if (std::int64_t temperature = 0;
        library.temperature(card, sensor, present_temperature, &temperature) && temperature > 0)
      reading.temperature_celsius = static_cast<double>(temperature) / units_per_degree;
  }
  return reading;
}

// AMD SMI gives all ones, in 16 or 32 bits, for what a card does not report.
DeviceReading read_from_amd_smi(Handle card) {
  const auto& library = loaded_library<AmdSmi>();
  DeviceReading reading = read_memory_and_temperature(library, card, /*units_per_degree=*/1);
  if (Words usage{}; library.activity(card, &usage) && usage.at[0] <= 100)
    reading.utilization_percent = usage.at[0];
  // Power is the present watts and then the average: first up to ROCm 6.2, and after 8 bytes in ROCm 7. For
  // the releases between, ROCm SMI supplies it.
  constexpr std::size_t first = HIP_VERSION_MAJOR >= 7 ? 2 : 0;
  if (Words power{}; (HIP_VERSION_MAJOR >= 7 || HIP_VERSION_MINOR <= 2) && library.power(card, &power)) {
    for (const std::uint32_t watts : {power.at[first + 1], power.at[first]}) {
      if (watts > 0 && watts < UINT16_MAX) reading.power_watts = watts;
    }
  }
  return reading;
}

DeviceReading read_from_rocm_smi(std::uint32_t card) {
  const auto& library = loaded_library<RocmSmi>();
  DeviceReading reading = read_memory_and_temperature(library, card, /*units_per_degree=*/1e3);
  if (std::uint32_t percent = 0; library.busy_percent(card, &percent)) reading.utilization_percent = percent;
  if (std::uint64_t power = 0;
      library.present_microwatts(card, &power) || library.average_microwatts(card, 0U, &power))
    reading.power_watts = static_cast<double>(power) / 1e6;
  return reading;
}

std::optional<double> read_memory_activity_from_amd_smi(Handle card) {
  if (Words usage{}; loaded_library<AmdSmi>().activity(card, &usage) && usage.at[1] <= 100)
    return usage.at[1];
  return std::nullopt;
}

std::optional<double> read_memory_activity_from_rocm_smi(std::uint32_t card) {
  if (std::uint32_t percent = 0; loaded_library<RocmSmi>().memory_busy_percent(card, &percent))
    return percent;
  return std::nullopt;
}

/// The driver's table of the card's state. Empty if it has none.
std::string read_metrics_table(const std::string& pci_address) {
  std::ifstream file("/sys/bus/pci/devices/" + pci_address + "/gpu_metrics", std::ios::binary);
  std::ostringstream table;
  table << file.rdbuf();
  return table.str();
}

MonitoredCard amd_smi_card(Handle card, const std::string& address) {
  constexpr Release release{HIP_VERSION_MAJOR, HIP_VERSION_MINOR};
  const auto& library = loaded_library<AmdSmi>();
  return {
      .uuid = "",
      .pci_address = address,
      .read = [card] { return read_from_amd_smi(card); },
      .read_memory_utilization_percent = [card] { return read_memory_activity_from_amd_smi(card); },
      .read_status =
          [=, &library] { return read_amd_smi_status(library, card, release, read_metrics_table(address)); },
      .list_processes = [=, &library] { return read_amd_smi_processes(library, card, release); }};
}

MonitoredCard rocm_smi_card(std::uint32_t card, const std::string& address) {
  const auto& library = loaded_library<RocmSmi>();
  return {.uuid = "",
          .pci_address = address,
          .read = [card] { return read_from_rocm_smi(card); },
          .read_memory_utilization_percent = [card] { return read_memory_activity_from_rocm_smi(card); },
          .read_status =
              [=, &library] { return read_rocm_smi_status(library, card, read_metrics_table(address)); },
          .list_processes = [=, &library] { return read_rocm_smi_processes(library, card); }};
}

std::optional<std::string> amd_device_file(const std::string& pci_address) {
  std::error_code missing;
  for (const auto& entry :
       std::filesystem::directory_iterator("/sys/bus/pci/devices/" + pci_address + "/drm", missing)) {
    if (const std::string name = entry.path().filename(); name.starts_with("renderD"))
      return "/dev/dri/" + name;
  }
  return std::nullopt;
}

/// For AMD SMI's calls that first give a count, and then the handles.
template <class List>
std::vector<Handle> handles_from(List list) {
  std::uint32_t count = 0;
  if (!list(&count, nullptr)) return {};
  std::vector<Handle> handles(count);
  if (!list(&count, handles.data())) return {};
  handles.resize(count);
  return handles;
}

}  // namespace

// A PCI address has its domain from bit 16 in AMD SMI, and from bit 32 in ROCm SMI.
std::vector<MonitoredCard> monitored_cards() {
  std::vector<MonitoredCard> cards;
  if (const auto& library = loaded_library<AmdSmi>(); library.is_ready) {
    for (Handle socket : handles_from(library.sockets)) {
      for (Handle card : handles_from([&](auto... list) { return library.processors(socket, list...); })) {
        if (std::uint64_t bits = 0; library.address(card, &bits))
          cards.push_back(amd_smi_card(card, format_pci_address(bits >> 16, bits)));
      }
    }
  }
  if (const auto& library = loaded_library<RocmSmi>(); library.is_ready) {
    std::uint32_t count = 0;
    library.count(&count);
    for (std::uint32_t card = 0; card < count; ++card) {
      if (std::uint64_t bits = 0; library.address(card, &bits))
        cards.push_back(rocm_smi_card(card, format_pci_address(bits >> 32, bits)));
    }
  }
  return cards;
}

std::variant<BusIdentity, std::vector<detail::BusCard>> pci_bus() {
  return BusIdentity{.pci_vendor = 0x1002,
                     .driver = "amdgpu",
                     .container_variable = "AMD_VISIBLE_DEVICES",
                     .device_file = amd_device_file};
}

// Newer cards can do two or four times as much, but only with instructions that work on pairs.
int float32_lanes_per_unit(const DeviceProperties&) noexcept { return 64; }

std::optional<Wiring> read_wiring(Ordinal from, Ordinal to) {
  constexpr std::uint32_t xgmi = 4;  // HSA's code for that type of link
  std::uint32_t type = 0;
  std::uint32_t hops = 0;
  if (!status_of(hipExtGetLinkTypeAndHopCount(static_cast<int>(from), static_cast<int>(to), &type, &hops))
           .ok())
    return std::nullopt;
  return Wiring{type == xgmi ? Interconnect::xgmi : Interconnect::pcie, static_cast<int>(hops)};
}

// The driver in Linux's own tree has no version but the kernel's.
std::string driver_version() {
  std::string version;
  if (std::ifstream("/sys/module/amdgpu/version") >> version) return version;
  if (is_driver_loaded() && std::ifstream("/proc/sys/kernel/osrelease") >> version) return "Linux " + version;
  return "";
}

std::string runtime_version() { return text::concat("HIP ", HIP_VERSION_MAJOR, '.', HIP_VERSION_MINOR); }

std::vector<OptionalLibrary> monitoring_libraries() {
  return {{"AMD SMI", loaded_library<AmdSmi>().is_ready},
          {"ROCm SMI", loaded_library<RocmSmi>().is_ready},
          {"ROCTX", loaded_library<Roctx>().push != nullptr}};
}

std::optional<bool> has_kernels_for(Ordinal, const DeviceProperties& properties) {
  return covers_amd(POLYGPU_ARCHITECTURES, properties.architecture);
}

void push_range(const char* name) noexcept {
  if (loaded_library<Roctx>().push != nullptr) loaded_library<Roctx>().push(name);
}

void pop_range() noexcept {
  if (loaded_library<Roctx>().pop != nullptr) loaded_library<Roctx>().pop();
}

StartedRange start_range(const char* name) noexcept {
  return StartedRange{loaded_library<Roctx>().start != nullptr ? loaded_library<Roctx>().start(name) : 0};
}

void stop_range(StartedRange range) noexcept {
  if (loaded_library<Roctx>().stop != nullptr)
    loaded_library<Roctx>().stop(static_cast<std::uint64_t>(range));
}

void mark_moment(const char* name) noexcept {
  if (loaded_library<Roctx>().mark != nullptr) loaded_library<Roctx>().mark(name);
}

const char* kernel_symbol(const detail::KernelEntry& kernel, Stream stream) noexcept {
  return hipKernelNameRefByPtr(kernel.function, native(stream));
}

}  // namespace polygpu::backend
