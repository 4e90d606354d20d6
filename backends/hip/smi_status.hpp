// Turns the answers of AMD SMI and ROCm SMI into a CardStatus. `Library` has the members that smi.hpp names,
// so that a test can play a card in trouble. PCIe's generation and width are left to Linux.
#pragma once

#include <polygpu/card_status.hpp>

#include <algorithm>
#include <compare>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "hip/smi.hpp"

namespace polygpu::backend::smi {

/// Of ROCm, which decides the form of AMD SMI's structures.
struct Release {
  int major, minor;
  friend auto operator<=>(const Release&, const Release&) = default;
};

/// The libraries give 0, or all ones in 16 or 32 bits, for a rate that the card does not report.
inline std::optional<double> hertz_of(std::uint32_t megahertz) {
  return megahertz > 0 && megahertz < UINT16_MAX ? std::optional(megahertz * 1e6) : std::nullopt;
}

inline std::optional<double> watts_of(std::uint64_t microwatts) {
  constexpr std::uint64_t one_watt = 1'000'000;
  const bool is_reported = microwatts >= one_watt && microwatts != UINT64_MAX;
  return is_reported ? std::optional(static_cast<double>(microwatts) / one_watt) : std::nullopt;
}

/// Clocks and throttling from version 1.3 of the driver's `gpu_metrics`, which the MI100, the MI200 and the
/// Radeons have. The libraries only copy it, into a structure that differs from release to release.
inline CardStatus status_in_metrics_table(std::string_view table) {
  struct Metrics {
    std::uint16_t bytes;
    std::uint8_t major, minor;
    std::uint16_t edge_celsius, hotspot_celsius;
    std::uint16_t averages[23];
    std::uint16_t core_megahertz, soc_megahertz, memory_megahertz;
    std::uint16_t others[26];
    std::uint64_t throttlers;
  } metrics{};
  static_assert(sizeof metrics == 120);
  if (table.size() < sizeof metrics) return {};
  std::memcpy(&metrics, table.data(), sizeof metrics);
  if (metrics.major != 1 || metrics.minor != 3) return {};
  CardStatus status{.clocks = {.core_hertz = hertz_of(metrics.core_megahertz),
                               .memory_hertz = hertz_of(metrics.memory_megahertz)}};
  if (metrics.throttlers == UINT64_MAX) return status;

  // RDNA 3 and 4 set the bit for the hotspot even when they are cold. It limits them from about 110 degrees.
  constexpr std::uint64_t hotspot_bit = std::uint64_t{1} << 36;
  constexpr std::uint16_t hot_celsius = 100;
  if (metrics.hotspot_celsius < hot_celsius) metrics.throttlers &= ~hotspot_bit;
  auto& reasons = status.throttling.emplace();
  // The low half is for power and current, the next 16 bits for temperatures.
  if ((metrics.throttlers & UINT32_MAX) != 0) reasons.push_back(Throttle::power_limit);
  if ((metrics.throttlers >> 32 & UINT16_MAX) != 0) reasons.push_back(Throttle::thermal);
  if (metrics.throttlers >> 48 != 0) reasons.push_back(Throttle::other);
  return status;
}

/// The MI300 and later cards report their throttling only so.
inline std::optional<std::vector<Throttle>> throttling_of(const Violations& active) {
  if (active.power > 1) return std::nullopt;
  std::vector<Throttle> reasons;
  if (active.power == 1) reasons.push_back(Throttle::power_limit);
  if (active.hot_processor == 1 || active.hot_socket == 1 || active.hot_regulator == 1 ||
      active.hot_memory == 1)
    reasons.push_back(Throttle::thermal);
  return reasons;
}

/// Sums up block by block. AMD SMI's own total is 0 for a card that counts nothing, and takes in xGMI's. The
/// call for xGMI's error status is no use either: reading that clears it, for all other monitors too.
template <class Library, class Card>
void read_error_counts(const Library& library, Card card, CardStatus& status) {
  if (std::uint64_t replays = 0; library.pcie_replays(card, &replays)) status.pcie.replays = replays;
  std::uint64_t blocks = 0;
  if (!library.blocks_with_ecc(card, &blocks)) return;
  status.ecc.is_enabled = (blocks & memory_block) != 0;
  for (std::uint64_t block = 1; block <= UINT32_MAX; block *= 2) {
    ErrorCount count{};
    if ((blocks & block) == 0 || !library.errors(card, block, &count)) continue;
    if (block == xgmi_block) {
      status.fabric = {.interconnect = Interconnect::xgmi, .errors = count.corrected + count.uncorrected};
      continue;
    }
    status.ecc.corrected = status.ecc.corrected.value_or(0) + count.corrected;
    status.ecc.uncorrected = status.ecc.uncorrected.value_or(0) + count.uncorrected;
  }
}

template <class Library, class Card>
CardStatus::Repairs read_bad_pages(const Library& library, Card card) {
  std::uint32_t count = 0;
  if (!library.bad_pages(card, &count, nullptr)) return {};
  std::vector<BadPage> pages(count);
  if (count > 0 && !library.bad_pages(card, &count, pages.data())) return {.retired_pages = pages.size()};
  return {.retired_pages = pages.size(),
          .is_pending = std::ranges::count(pages, page_is_pending, &BadPage::state) > 0,
          .has_failed = std::ranges::count(pages, page_cannot_be_retired, &BadPage::state) > 0};
}

template <class Library>
CardStatus read_rocm_smi_status(const Library& library, std::uint32_t card, std::string_view metrics_table) {
  CardStatus status = status_in_metrics_table(metrics_table);
  read_error_counts(library, card, status);
  status.repairs = read_bad_pages(library, card);
  if (std::uint64_t limit = 0; library.microwatt_limit(card, 0U, &limit))
    status.power_limit_watts = watts_of(limit);
  if (std::uint64_t limit = 0; library.default_microwatt_limit(card, &limit))
    status.default_power_limit_watts = watts_of(limit);
  return status;
}

template <class Library>
void read_xgmi_links(const Library& library, Handle card, CardStatus& status) {
  XgmiLinks links{};
  if (!library.xgmi_links(card, &links)) return;
  for (std::uint32_t number = 0; number < std::min(links.count, max_xgmi_links); ++number) {
    // The others are disabled, as is the one that would lead from a card to itself.
    const std::uint32_t state = links.states[number];
    if (state != link_is_up && state != link_is_down) continue;
    if (!status.fabric) status.fabric = {.interconnect = Interconnect::xgmi};
    status.fabric->links.push_back({.number = static_cast<int>(number), .is_up = state == link_is_up});
  }
}

template <class Library>
CardStatus read_amd_smi_status(const Library& library, Handle card, Release release,
                               std::string_view metrics_table) {
  CardStatus status = status_in_metrics_table(metrics_table);
  read_error_counts(library, card, status);
  status.repairs = read_bad_pages(library, card);
  if (ClockRates core{}; library.clock(card, core_clock, &core)) {
    status.clocks.core_hertz = hertz_of(core.megahertz);
    status.clocks.max_core_hertz = hertz_of(core.most_megahertz);
  }
  if (ClockRates memory{}; library.clock(card, memory_clock, &memory)) {
    status.clocks.memory_hertz = hertz_of(memory.megahertz);
    status.clocks.max_memory_hertz = hertz_of(memory.most_megahertz);
  }
  if (PowerLimits limits{}; library.power_limits(card, 0U, &limits)) {
    status.power_limit_watts = watts_of(limits.microwatts);
    status.default_power_limit_watts = watts_of(limits.default_microwatts);
  }
  if (release < Release{6, 4}) return status;
  read_xgmi_links(library, card, status);
  // That call takes a tenth of a second, so it is the last resort.
  if (Violations active{}; !status.throttling && library.violations(card, &active))
    status.throttling = throttling_of(active);
  return status;
}

/// For processes that start between the call that counts them and the one that lists them.
inline constexpr std::uint32_t spare_process_room = 16;

template <class Library>
std::optional<std::vector<GpuProcess>> read_amd_smi_processes(const Library& library, Handle card,
                                                              Release release) {
  std::uint32_t count = 0;
  if (release.major < 7 || !library.processes(card, &count, nullptr)) return std::nullopt;
  count += spare_process_room;
  std::vector<AmdSmiProcess> entries(count);
  if (!library.processes(card, &count, entries.data())) return std::nullopt;
  entries.resize(std::min<std::size_t>(count, entries.size()));
  std::vector<GpuProcess> processes;
  for (const AmdSmiProcess& entry : entries)
    processes.push_back({.id = entry.id, .memory_bytes = entry.memory_bytes});
  return processes;
}

template <class Library>
std::optional<std::vector<GpuProcess>> read_rocm_smi_processes(const Library& library, std::uint32_t card) {
  std::uint32_t count = 0;
  if (!library.processes(nullptr, &count)) return std::nullopt;
  count += spare_process_room;
  std::vector<RocmSmiProcess> entries(count);
  if (!library.processes(entries.data(), &count)) return std::nullopt;
  entries.resize(std::min<std::size_t>(count, entries.size()));
  std::vector<GpuProcess> processes;
  for (const RocmSmiProcess& entry : entries) {
    constexpr std::uint32_t most_cards = 256;
    std::vector<std::uint32_t> cards(most_cards);
    std::uint32_t used = most_cards;
    if (!library.cards_of_process(entry.id, cards.data(), &used)) continue;
    cards.resize(used);
    if (std::ranges::count(cards, card) == 0) continue;
    GpuProcess& process = processes.emplace_back(GpuProcess{.id = entry.id});
    if (RocmSmiProcess here{}; library.process_on_card(entry.id, card, &here))
      process.memory_bytes = here.memory_bytes;
  }
  return processes;
}

}  // namespace polygpu::backend::smi
