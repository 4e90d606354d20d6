// Turns NVML's answers into a CardStatus. `Library` has the members that POLYGPU_NVML_FUNCTIONS names, so
// that a test can play a card in trouble.
#pragma once

#include <polygpu/card_status.hpp>

#include <algorithm>
#include <optional>
#include <vector>

#include "cuda/nvml.hpp"

namespace polygpu::backend::nvml {

/// For a call whose last parameter is its answer.
template <class Answer, class Call, class... Arguments>
std::optional<Answer> ask(const Call& call, Arguments... arguments) {
  Answer answer{};
  return call(arguments..., &answer) ? std::optional(answer) : std::nullopt;
}

inline std::optional<double> scaled(std::optional<unsigned> value, double unit) {
  return value ? std::optional(*value * unit) : std::nullopt;
}

inline std::vector<Throttle> throttling_of(std::uint64_t bits) {
  std::vector<Throttle> reasons;
  // NVML sets the bit for the hardware together with either of those that explain it.
  if ((bits & (hardware_thermal_bit | power_brake_bit)) != 0) bits &= ~hardware_bit;
  bits &= ~idle_bit;
  const auto take = [&](std::uint64_t its_bits, Throttle reason) {
    if ((bits & its_bits) != 0) reasons.push_back(reason);
    bits &= ~its_bits;
  };
  take(power_limit_bit, Throttle::power_limit);
  take(software_thermal_bit | hardware_thermal_bit, Throttle::thermal);
  take(power_brake_bit, Throttle::power_brake);
  take(hardware_bit, Throttle::hardware);
  take(clock_setting_bits, Throttle::clock_setting);
  take(UINT64_MAX, Throttle::other);
  return reasons;
}

template <class Library>
CardStatus::Pcie read_pcie(const Library& library, Card card) {
  // A card that is not on PCIe, and some virtual machines, give 0.
  const auto number = [&](const auto& call) {
    const auto answer = ask<unsigned>(call, card);
    return answer && *answer > 0 ? std::optional(static_cast<int>(*answer)) : std::nullopt;
  };
  return {.generation = number(library.pcie_generation),
          .max_generation = number(library.max_pcie_generation),
          .width = number(library.pcie_width),
          .max_width = number(library.max_pcie_width),
          .replays = ask<unsigned>(library.pcie_replays, card)};
}

template <class Library>
CardStatus::Ecc read_ecc(const Library& library, Card card) {
  const auto count = [&](int kind, int period) {
    return ask<std::uint64_t>(library.ecc_errors, card, kind, period);
  };
  CardStatus::Ecc ecc{.corrected = count(corrected_errors, since_driver_load),
                      .uncorrected = count(uncorrected_errors, since_driver_load),
                      .lifetime_corrected = count(corrected_errors, over_lifetime),
                      .lifetime_uncorrected = count(uncorrected_errors, over_lifetime)};
  if (int mode = 0, after_reset = 0; library.ecc_mode(card, &mode, &after_reset)) ecc.is_enabled = mode != 0;
  return ecc;
}

/// Cards remap rows from Ampere on, and retire pages before that.
template <class Library>
CardStatus::Repairs read_repairs(const Library& library, Card card) {
  if (unsigned corrected = 0, uncorrected = 0, pending = 0, failed = 0;
      library.remapped_rows(card, &corrected, &uncorrected, &pending, &failed))
    return {.remapped_rows = corrected + uncorrected, .is_pending = pending != 0, .has_failed = failed != 0};
  CardStatus::Repairs repairs;
  for (const int cause : {retired_for_corrected_errors, retired_for_uncorrected_error}) {
    unsigned count = 0;
    std::uint64_t no_room = 0;
    const int code = library.retired_pages.code(card, cause, &count, &no_room);
    if (code == 0 || code == too_little_room)
      repairs.retired_pages = repairs.retired_pages.value_or(0) + count;
  }
  if (const auto pending = ask<int>(library.retirement_is_pending, card)) repairs.is_pending = *pending != 0;
  return repairs;
}

/// The sum of those fields that the card reports.
template <class Library, class Ids>
std::optional<std::uint64_t> sum_of_fields(const Library& library, Card card, const Ids& ids,
                                           unsigned scope) {
  std::vector<Field> fields;
  for (const unsigned id : ids) fields.push_back({.id = id, .scope = scope});
  if (!library.fields(card, static_cast<int>(fields.size()), fields.data())) return std::nullopt;
  std::optional<std::uint64_t> sum;
  for (const Field& field : fields) {
    if (field.result == 0)
      sum = sum.value_or(0) + (field.type == unsigned_type ? field.value & UINT32_MAX : field.value);
  }
  return sum;
}

template <class Library>
std::optional<CardStatus::Fabric> read_nvlinks(const Library& library, Card card) {
  CardStatus::Fabric fabric;
  const auto megabytes_per_second = sum_of_fields(library, card, std::array{nvlink_megabytes_per_second}, 0);
  for (unsigned number = 0; number < max_nvlinks; ++number) {
    const auto is_up = ask<int>(library.nvlink_is_up, card, number);
    if (!is_up) continue;
    FabricLink link{.number = static_cast<int>(number), .is_up = *is_up != 0};
    if (*is_up != 0) {
      if (megabytes_per_second > 0U)
        link.bytes_per_second = static_cast<double>(megabytes_per_second.value_or(0)) * 1e6;
      link.errors = sum_of_fields(library, card, nvlink_error_fields, number);
    }
    if (link.errors) fabric.errors = fabric.errors.value_or(0) + *link.errors;
    fabric.links.push_back(link);
  }
  return fabric.links.empty() ? std::nullopt : std::optional(fabric);
}

template <class Library>
CardStatus read_card_status(const Library& library, Card card) {
  const auto hertz = [&](const auto& call, int clock) {
    return scaled(ask<unsigned>(call, card, clock), 1e6);
  };
  const auto watts = [&](const auto& call) { return scaled(ask<unsigned>(call, card), 1e-3); };
  CardStatus status{.pcie = read_pcie(library, card),
                    .ecc = read_ecc(library, card),
                    .repairs = read_repairs(library, card),
                    .clocks = {.core_hertz = hertz(library.megahertz, core_clock),
                               .max_core_hertz = hertz(library.max_megahertz, core_clock),
                               .memory_hertz = hertz(library.megahertz, memory_clock),
                               .max_memory_hertz = hertz(library.max_megahertz, memory_clock)},
                    .power_limit_watts = watts(library.milliwatt_limit),
                    .default_power_limit_watts = watts(library.default_milliwatt_limit),
                    .fabric = read_nvlinks(library, card)};
  if (const auto bits = ask<std::uint64_t>(library.throttle_reasons, card))
    status.throttling = throttling_of(*bits);
  return status;
}

/// Asks until there was room for all, since processes may start meanwhile.
template <class Call>
std::optional<std::vector<Process>> read_process_list(const Call& call, Card card) {
  constexpr unsigned spare_room = 16;
  for (unsigned count = spare_room;; count += spare_room) {
    std::vector<Process> processes(count);
    const int code = call.code(card, &count, processes.data());
    if (code == too_little_room) continue;
    if (code != 0) return std::nullopt;
    processes.resize(count);
    return processes;
  }
}

template <class Library>
std::optional<std::vector<GpuProcess>> read_processes(const Library& library, Card card) {
  const auto computing = read_process_list(library.compute_processes, card);
  if (!computing) return std::nullopt;
  std::vector<GpuProcess> processes;
  const auto add = [&](const Process& process, bool is_graphics) {
    GpuProcess& added = processes.emplace_back(GpuProcess{.id = process.id, .is_graphics = is_graphics});
    if (process.memory_bytes != UINT64_MAX) added.memory_bytes = process.memory_bytes;
  };
  for (const Process& process : *computing) add(process, false);
  for (const Process& process :
       read_process_list(library.graphics_processes, card).value_or(std::vector<Process>())) {
    if (std::ranges::count(*computing, process.id, &Process::id) == 0) add(process, true);
  }
  return processes;
}

}  // namespace polygpu::backend::nvml
