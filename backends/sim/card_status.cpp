#include "sim/card_status.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/text.hpp"
#include "sim/machine/machine.hpp"

namespace polygpu::sim {
namespace {

// A card that overheats gets warmer with each kernel, until it throttles.
constexpr double cool_celsius = 40;
constexpr double throttling_celsius = 90;
constexpr double kernels_per_degree = 6;
// A flaky part has so many errors in each copy or kernel.
constexpr std::uint64_t errors_per_operation = 25;
constexpr int links_to_each_peer = 2;
constexpr double simulated_limit_watts = 300;
// Above any that Linux gives out.
constexpr std::int64_t first_job_id = 5'000'000;

/// What this process has done with a card.
struct CardUse {
  bool is_started = false;
  bool has_work = false;
  std::size_t memory_bytes = 0;
  std::uint64_t operations = 0;
  std::uint64_t kernels = 0;
};

CardUse use_of_card(const DeviceConfig& card) {
  Machine* machine = Machine::if_made();
  if (machine == nullptr) return {};
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(machine->mutex);
  for (const Device& device : machine->devices) {
    if (device.config.number != card.number) continue;
    const auto has_work = [&](const auto& stream) {
      return &stream->device == &device && !stream->queue.empty();
    };
    return {.is_started = device.started,
            .has_work = std::ranges::any_of(machine->engine.streams(), has_work),
            .memory_bytes = card.memory_bytes - card.job_bytes() - device.free_bytes(),
            .operations = device.operations,
            .kernels = device.kernels};
  }
  return {};
}

std::optional<double> temperature_of_card(const CardFaults& faults, const CardUse& use) {
  if (faults.throttle == ThrottleFault::thermal) return throttling_celsius;
  if (!faults.overheats) return std::nullopt;
  return std::min(throttling_celsius,
                  cool_celsius + std::floor(static_cast<double>(use.kernels) / kernels_per_degree));
}

std::vector<Throttle> throttling_of_card(const CardFaults& faults, const CardUse& use) {
  // In the order of ThrottleFault.
  constexpr std::array reasons{Throttle::thermal, Throttle::power_brake, Throttle::hardware,
                               Throttle::power_limit, Throttle::clock_setting};
  if (faults.throttle) return {reasons.at(static_cast<std::size_t>(*faults.throttle))};
  if (temperature_of_card(faults, use) == throttling_celsius) return {Throttle::thermal};
  return {};
}

std::uint64_t errors_so_far(bool is_flaky, const CardUse& use) {
  return is_flaky ? use.operations * errors_per_operation : 0;
}

std::optional<CardStatus::Fabric> fabric_of_card(const DeviceConfig& card, const Config& machine,
                                                 const CardUse& use) {
  const auto peers = std::ranges::count_if(
      machine.devices, [&](const DeviceConfig& other) { return machine.has_direct_link(card, other); });
  if (peers == 0) return std::nullopt;
  CardStatus::Fabric fabric{.interconnect = machine.is_amd() ? Interconnect::xgmi : Interconnect::nvlink,
                            .errors = errors_so_far(card.faults.has_flaky_links, use)};
  for (int number = 0; number < peers * links_to_each_peer; ++number) {
    FabricLink& link = fabric.links.emplace_back(FabricLink{.number = number, .is_up = true});
    if (!machine.is_amd()) link.errors = 0;
  }
  if (!machine.is_amd()) fabric.links.front().errors = fabric.errors;
  if (card.faults.has_link_down) fabric.links.back() = {.number = fabric.links.back().number, .is_up = false};
  return fabric;
}

}  // namespace

DeviceReading read_card_sensors(const DeviceConfig& card) {
  const CardUse use = use_of_card(card);
  DeviceReading reading{.memory_used_bytes = use.memory_bytes + card.job_bytes(),
                        .memory_total_bytes = card.memory_bytes,
                        .temperature_celsius = temperature_of_card(card.faults, use)};
  if (!card.is_mig_slice) reading.utilization_percent = use.has_work || card.faults.job ? 100 : 0;
  return reading;
}

CardStatus read_card_status(const DeviceConfig& card, const Config& machine) {
  const CardFaults& faults = card.faults;
  const CardUse use = use_of_card(card);
  const double hertz = properties_of(card, machine).clockRate * 1e3;
  const std::vector<Throttle> throttling = throttling_of_card(faults, use);
  CardStatus status{.clocks = {.core_hertz = throttling.empty() ? hertz : hertz * throttled_share,
                               .max_core_hertz = hertz,
                               .memory_hertz = hertz,
                               .max_memory_hertz = hertz},
                    .throttling = throttling,
                    .fabric = fabric_of_card(card, machine, use)};
  // An integrated GPU has no slot, no memory and no power supply of its own.
  if (card.integrated) return status;
  status.default_power_limit_watts = simulated_limit_watts;
  status.power_limit_watts =
      simulated_limit_watts * (faults.throttle == ThrottleFault::power_limit ? throttled_share : 1);
  status.pcie = {.generation = faults.pcie_generation,
                 .max_generation = full_pcie_generation,
                 .width = faults.pcie_width,
                 .max_width = full_pcie_width,
                 .slot_generation = full_pcie_generation,
                 .slot_width = full_pcie_width,
                 .replays = errors_so_far(faults.has_flaky_pcie, use)};
  status.ecc = {.is_enabled = true,
                .corrected = errors_so_far(faults.has_ecc_storm, use),
                .uncorrected = faults.has_uncorrected_error ? 1 : 0};
  status.repairs = {.is_pending = faults.has_pending_repair, .has_failed = faults.has_failed_repair};
  const std::uint64_t repairs = faults.has_pending_repair || faults.has_failed_repair ? 1 : 0;
  if (machine.is_amd()) {
    status.repairs.retired_pages = repairs;
  } else {
    status.repairs.remapped_rows = repairs;
    status.ecc.lifetime_corrected = status.ecc.corrected;
    status.ecc.lifetime_uncorrected = status.ecc.uncorrected;
  }
  return status;
}

std::vector<GpuProcess> list_card_processes(const DeviceConfig& card) {
  std::vector<GpuProcess> processes;
  if (const CardUse use = use_of_card(card); use.is_started)
    processes.push_back({.id = getpid(), .memory_bytes = use.memory_bytes});
  const std::int64_t job_id = first_job_id + card.number;
  if (card.faults.job) {
    processes.push_back({.id = job_id, .name = *card.faults.job, .memory_bytes = card.job_bytes()});
  } else if (card.busy) {
    processes.push_back({.id = job_id});
  }
  return processes;
}

Neighbours neighbours_of_card(const DeviceConfig& card) {
  constexpr int cpus_of_a_pair = 8;
  const int pair = card.number / 2;
  std::vector<int> cpus(cpus_of_a_pair);
  std::iota(cpus.begin(), cpus.end(), pair * cpus_of_a_pair);
  return {.cpus = cpus, .network_cards = std::vector{text::concat("sim", pair)}};
}

}  // namespace polygpu::sim
