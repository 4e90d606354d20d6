#include <array>
#include <bit>

#include "sim/machine/config_keys.hpp"

namespace polygpu::sim {
namespace {

// Rare enough that a quick check does not meet it.
constexpr std::uint64_t usual_kernels_per_wrong_result = 300;
// What another process's job leaves to this one's kernels.
constexpr double share_beside_a_job = 0.1;

/// Calls set(device, detail) for each DEVICE or DEVICE@DETAIL. `detail` is a setting of the same key.
template <class Set>
void for_each_faulty_card(Config& config, const ConfigSetting& setting, std::string_view form, Set set) {
  for (const auto fault : text::split(setting.value, '/')) {
    const std::size_t at = fault.find('@');
    std::optional<ConfigSetting> detail;
    if (at != std::string_view::npos) detail = {setting.key, fault.substr(at + 1)};
    set(setting.device(config, fault.substr(0, at), form), detail);
  }
}

template <bool CardFaults::* fault>
void mark_faulty_cards(Config& config, const ConfigSetting& setting) {
  for (const auto digits : text::split(setting.value, '/'))
    setting.device(config, digits, "DEVICE or DEVICE/DEVICE/...").faults.*fault = true;
}

void add_jobs(Config& config, const ConfigSetting& setting) {
  for_each_faulty_card(config, setting, "DEVICE or DEVICE@NAME", [](DeviceConfig& device, auto name) {
    if (!device.faults.job) device.speed *= share_beside_a_job;
    device.faults.job = name ? name->value : "train.py";
  });
}

void add_throttling(Config& config, const ConfigSetting& setting) {
  const auto throttle = [](DeviceConfig& device, const std::optional<ConfigSetting>& reason) {
    if (!device.faults.throttle) device.speed *= throttled_share;
    device.faults.throttle = reason ? reason->choice<ThrottleFault>({"thermal", "power_brake", "hardware",
                                                                     "power_limit", "clock_setting"})
                                    : ThrottleFault::thermal;
  };
  for_each_faulty_card(config, setting, "DEVICE or DEVICE@REASON", throttle);
}

void add_bad_cells(Config& config, const ConfigSetting& setting) {
  constexpr std::string_view form = "DEVICE or DEVICE@OFFSET";
  for_each_faulty_card(config, setting, form, [&](DeviceConfig& device, auto offset) {
    device.faults.bad_cell = offset ? text::to_bytes(offset->value) : device.memory_bytes / 4 * 3;
    if (device.faults.bad_cell.value_or(SIZE_MAX) >= device.memory_bytes)
      setting.reject(text::concat(form, ", with an offset such as 100MiB that lies in the device's memory"));
  });
}

void add_bad_math(Config& config, const ConfigSetting& setting) {
  constexpr std::string_view form = "DEVICE or DEVICE@KERNELS, from 1";
  for_each_faulty_card(config, setting, form, [&](DeviceConfig& device, auto kernels) {
    device.faults.kernels_per_wrong_result =
        kernels ? setting.count(kernels->value, 1, form) : usual_kernels_per_wrong_result;
  });
}

void set_pcie_width(Config& config, const ConfigSetting& setting) {
  constexpr std::string_view allowed = "1, 2, 4, 8 or 16";
  setting.for_each_device(config, [&](DeviceConfig& device, std::string_view lanes) {
    device.faults.pcie_width = setting.number(lanes, 1, full_pcie_width, allowed);
    if (!std::has_single_bit(static_cast<unsigned>(device.faults.pcie_width))) setting.reject(allowed);
  });
}

void set_pcie_generation(Config& config, const ConfigSetting& setting) {
  setting.for_each_device(config, [&](DeviceConfig& device, std::string_view generation) {
    device.faults.pcie_generation =
        setting.number(generation, 1, full_pcie_generation, "a generation from 1 to 5");
  });
}

void add_slow_links(Config& config, const ConfigSetting& setting) {
  constexpr std::string_view form = "FROM:TO for two different devices";
  for (const auto link : text::split(setting.value, '/')) {
    const auto ends = text::split(link, ':');
    if (ends.size() != 2) setting.reject(form);
    DeviceConfig& from = setting.device(config, ends[0], form);
    const int to = setting.device(config, ends[1], form).number;
    if (from.number == to) setting.reject(form);
    from.faults.slow_links_to.insert(to);
  }
}

constexpr auto keys_for_card_faults = std::to_array<ConfigKey>({
    {"off_bus", mark_faulty_cards<&CardFaults::is_off_bus>},
    {"job", add_jobs},
    {"throttle", add_throttling},
    {"overheat", mark_faulty_cards<&CardFaults::overheats>},
    {"slow_memory", mark_faulty_cards<&CardFaults::has_slow_memory>},
    {"ecc", mark_faulty_cards<&CardFaults::has_uncorrected_error>},
    {"ecc_storm", mark_faulty_cards<&CardFaults::has_ecc_storm>},
    {"repair_pending", mark_faulty_cards<&CardFaults::has_pending_repair>},
    {"repair_failed", mark_faulty_cards<&CardFaults::has_failed_repair>},
    {"bad_cell", add_bad_cells},
    {"bad_math", add_bad_math},
    {"pcie_width", set_pcie_width},
    {"pcie_generation", set_pcie_generation},
    {"slow_pcie", mark_faulty_cards<&CardFaults::has_slow_pcie>},
    {"flaky_pcie", mark_faulty_cards<&CardFaults::has_flaky_pcie>},
    {"slow_link", add_slow_links},
    {"link_down", mark_faulty_cards<&CardFaults::has_link_down>},
    {"flaky_links", mark_faulty_cards<&CardFaults::has_flaky_links>},
});

}  // namespace

std::span<const ConfigKey> card_fault_keys() { return keys_for_card_faults; }

}  // namespace polygpu::sim
