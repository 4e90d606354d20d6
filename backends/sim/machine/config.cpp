#include "sim/machine/config.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <stdexcept>
#include <string>

#include "common/text.hpp"
#include "seam/observation.hpp"
#include "sim/machine/config_keys.hpp"

namespace polygpu::sim {
namespace {

// Sets of devices are kept as the bits of a 64-bit word.
constexpr int max_simulated_devices = 64;
constexpr int default_device_count = 4;

// An H100's, which polygpu-rewrite compiles for by default, unless a file has said otherwise.
constinit std::atomic<int> oldest_architecture = 90;

void set_memory(Config& config, const ConfigSetting& setting) {
  setting.for_each_device(config, [&](DeviceConfig& device, std::string_view size) {
    device.memory_bytes = text::to_bytes(size).value_or(0);
    if (device.memory_bytes == 0) setting.reject("a size such as 512MiB or 2GiB");
  });
}

void set_warp(Config& config, const ConfigSetting& setting) {
  setting.for_each_device(config, [&](DeviceConfig& device, std::string_view lanes) {
    if (lanes != "32" && lanes != "64") setting.reject("32 or 64");
    device.warp_size = lanes == "32" ? 32 : 64;
  });
}

void set_fill(Config& config, const ConfigSetting& setting) {
  const bool is_zero = setting.choice<bool>({"poison", "zero"});
  for (DeviceConfig& device : config.devices) device.fill = is_zero ? 0 : poison;
}

void set_speed(Config& config, const ConfigSetting& setting) {
  setting.for_each_device(config, [&](DeviceConfig& device, std::string_view speed) {
    device.speed = setting.number(speed, 0.01, 100.0, "a relative speed from 0.01 to 100");
  });
  const double fastest = std::ranges::max(config.devices, {}, &DeviceConfig::speed).speed;
  for (DeviceConfig& device : config.devices) device.speed /= fastest;
}

void set_vendor(Config& config, const ConfigSetting& setting) {
  config.vendor = setting.choice<Vendor>({"nvidia", "amd"});
  for (DeviceConfig& device : config.devices) device.warp_size = config.vendor == Vendor::amd ? 64 : 32;
}

void set_rocm(Config& config, const ConfigSetting& setting) {
  config.rocm = setting.choice<Rocm>({"6", "7"});
  if (!config.is_amd()) setting.reject("6 or 7, together with vendor=amd");
  config.aborts_on_kernel_fault = config.is_rocm_6();
}

void set_rdna(Config& config, const ConfigSetting& setting) {
  config.rdna = setting.choice<Rdna>({"2", "3", "4"});
  if (!config.is_amd()) setting.reject("2, 3 or 4, together with vendor=amd");
  for (DeviceConfig& device : config.devices) device.warp_size = 32;
}

template <LinkFault::Kind kind>
void add_link_faults(Config& config, const ConfigSetting& setting) {
  constexpr std::string_view form = "FROM:TO or FROM:TO@TRANSFERS for two different devices";
  for (const auto fault : text::split(setting.value, '/')) {
    const auto link_and_count = text::split(fault, '@');
    const auto ends = text::split(link_and_count[0], ':');
    if (link_and_count.size() > 2 || ends.size() != 2) setting.reject(form);
    const int from = setting.device(config, ends[0], form).number;
    const int to = setting.device(config, ends[1], form).number;
    if (from == to) setting.reject(form);
    config.link_faults.push_back(
        {kind, from, to, link_and_count.size() == 2 ? setting.count(link_and_count[1], 0, form) : 0});
  }
}

void set_allocation_fault(Config& config, const ConfigSetting& setting) {
  const bool persists = setting.value.ends_with('+');
  const auto digits = setting.value.substr(0, setting.value.size() - (persists ? 1 : 0));
  config.allocation_fault = {
      setting.count(digits, 1, "N (the Nth allocation, from 1) or N+ (all from then on)"), persists};
}

void add_losses(Config& config, const ConfigSetting& setting) {
  constexpr std::string_view form = "DEVICE@OPERATION, counting operations from 1";
  for (const auto loss : text::split(setting.value, '/')) {
    const auto parts = text::split(loss, '@');
    if (parts.size() != 2) setting.reject(form);
    setting.device(config, parts[0], form).lost_at_operation = setting.count(parts[1], 1, form);
  }
}

void set_leaks(Config& config, const ConfigSetting& setting) {
  config.lists_leaks = setting.choice<bool>({"ignore", "list"});
  if (config.lists_leaks && !backend::is_checking) setting.reject("ignore, in a build without POLYGPU_CHECK");
}

void set_device_count(Config& config, int count) {
  config.devices.clear();
  for (int number = 0; number < count; ++number) config.devices.emplace_back().number = number;
}

// Applied in this order, whatever the order in the text: later keys depend on the first two.
constexpr auto machine_keys = std::to_array<ConfigKey>({
    {"devices",
     [](Config& config, const ConfigSetting& setting) {
       set_device_count(config,
                        setting.number(setting.value, 0, max_simulated_devices, "a count from 0 to 64"));
     }},
    {"vendor", set_vendor},
    {"rocm", set_rocm},
    {"rdna", set_rdna},
    {"memory", set_memory},
    {"fill", set_fill},
    {"warp", set_warp},
    {"speed", set_speed},
    {"peer",
     [](Config& config, const ConfigSetting& setting) {
       config.peers = setting.choice<Peers>({"all", "pairs", "none"});
     }},
    {"max_peers",
     [](Config& config, const ConfigSetting& setting) {
       config.max_peers = setting.count(setting.value, 0, "a count");
     }},
    {"schedule",
     [](Config& config, const ConfigSetting& setting) {
       config.schedule = setting.choice<Schedule>({"threads", "lazy", "random"});
     }},
    {"seed",
     [](Config& config, const ConfigSetting& setting) {
       config.seed = setting.count(setting.value, 0, "a whole number");
     }},
    {"cores",
     [](Config& config, const ConfigSetting& setting) {
       config.cores = setting.count(setting.value, 1, "a count from 1");
     }},
    {"patience",
     [](Config& config, const ConfigSetting& setting) {
       constexpr std::uint64_t as_good_as_ever = UINT32_MAX;
       config.patience = std::chrono::seconds(
           std::min<std::uint64_t>(setting.count(setting.value, 1, "seconds, from 1"), as_good_as_ever));
     }},
    {"leaks", set_leaks},
    {"corrupt", add_link_faults<LinkFault::Kind::corrupt>},
    {"drop", add_link_faults<LinkFault::Kind::drop>},
    {"hang", add_link_faults<LinkFault::Kind::hang>},
    {"fail_alloc", set_allocation_fault},
    {"lose", add_losses},
    {"busy", [](Config& config,
                const ConfigSetting& setting) { setting.mark_devices(config, &DeviceConfig::busy, true); }},
    {"integrated",
     [](Config& config, const ConfigSetting& setting) {
       setting.mark_devices(config, &DeviceConfig::integrated, true);
     }},
    {"no_image",
     [](Config& config, const ConfigSetting& setting) {
       setting.mark_devices(config, &DeviceConfig::has_kernel_images, false);
     }},
    {"mig",
     [](Config& config, const ConfigSetting& setting) {
       setting.mark_devices(config, &DeviceConfig::is_mig_slice, true);
     }},
    {"name",
     [](Config& config, const ConfigSetting& setting) {
       setting.for_each_device(config, [](auto& device, auto name) { device.name = name; });
     }},
    {"driver",
     [](Config& config, const ConfigSetting& setting) {
       config.driver = setting.choice<Driver>({"ok", "missing", "old"});
     }},
    {"after_exit",
     [](Config& config, const ConfigSetting& setting) {
       config.after_exit = setting.choice<AfterExit>({"unloading", "abort"});
     }},
});

std::vector<ConfigKey> all_config_keys() {
  std::vector keys(machine_keys.begin(), machine_keys.end());
  keys.insert(keys.end(), card_fault_keys().begin(), card_fault_keys().end());
  return keys;
}

ConfigSetting parse_setting(std::string_view entry, const std::vector<ConfigKey>& config_keys) {
  const std::size_t equals = entry.find('=');
  const auto key = text::trim(entry.substr(0, equals));
  if (equals != std::string_view::npos && std::ranges::count(config_keys, key, &ConfigKey::name) != 0) {
    return {key, text::trim(entry.substr(equals + 1))};
  }
  std::vector<std::string_view> names(config_keys.size());
  std::ranges::transform(config_keys, names.begin(), &ConfigKey::name);
  throw std::invalid_argument(text::concat(
      "POLYGPU_SIM: '", entry, "' is not KEY=VALUE with one of the keys ", text::join(names, ", ")));
}

// Both vendors stop at the first entry that names no device. A repeat is dropped by AMD, and hides every
// device from CUDA.
std::vector<DeviceConfig> filter_visible_devices(const std::vector<DeviceConfig>& devices,
                                                 std::string_view list, Vendor vendor) {
  std::vector<DeviceConfig> kept;
  for (const auto entry : text::split(list, ',')) {
    const auto index = text::to_number<std::size_t>(entry);
    if (!index || *index >= devices.size()) break;
    if (std::ranges::count(kept, devices[*index].number, &DeviceConfig::number) == 0) {
      kept.push_back(devices[*index]);
    } else if (vendor == Vendor::nvidia) {
      return {};
    }
  }
  return kept;
}

}  // namespace

// polygpu-rewrite adds a call of this to a file that it compiled for an older GPU. It runs before the
// program's own constructors.
void note_architecture(int architecture) {
  oldest_architecture = std::min(oldest_architecture.load(), architecture);
}

Config parse_config(std::string_view settings) {
  const std::vector<ConfigKey> config_keys = all_config_keys();
  std::vector<ConfigSetting> given;
  for (const auto entry : text::split(settings, ',')) {
    if (!entry.empty()) given.push_back(parse_setting(entry, config_keys));
  }
  Config config;
  config.architecture = oldest_architecture;
  set_device_count(config, default_device_count);
  for (const ConfigKey& key : config_keys) {
    for (const ConfigSetting& setting : given) {
      if (setting.key == key.name) key.apply(config, setting);
    }
    if (config.devices.empty()) break;  // nothing is left to describe
  }
  return config;
}

std::vector<DeviceConfig> visible_devices(const Config& config) {
  std::vector<DeviceConfig> devices = config.devices;
  std::erase_if(devices, [](const DeviceConfig& device) { return device.faults.is_off_bus; });
  auto list = text::environment("CUDA_VISIBLE_DEVICES");
  if (config.vendor == Vendor::amd) {
    if (const auto first = text::environment("ROCR_VISIBLE_DEVICES"))
      devices = filter_visible_devices(devices, *first, config.vendor);
    if (const auto own = text::environment("HIP_VISIBLE_DEVICES")) list = own;
  }
  return list ? filter_visible_devices(devices, *list, config.vendor) : devices;
}

}  // namespace polygpu::sim
