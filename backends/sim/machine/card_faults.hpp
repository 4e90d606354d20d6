// What is wrong with a simulated card, in the ways that `gpu-info check` finds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

namespace polygpu::sim {

/// Relative to a sound memory or link.
inline constexpr double speed_of_slow_parts = 0.02;
/// Of the clock rate, and so of the speed of kernels.
inline constexpr double throttled_share = 0.25;
inline constexpr int full_pcie_width = 16;
inline constexpr int full_pcie_generation = 5;

enum class ThrottleFault : std::uint8_t { thermal, power_brake, hardware, power_limit, clock_setting };

struct CardFaults {
  bool is_off_bus = false;
  std::optional<std::string> job;  ///< The name of another process, which works on the card.

  std::optional<ThrottleFault> throttle;
  bool overheats = false;

  bool has_slow_memory = false;
  bool has_uncorrected_error = false;
  bool has_ecc_storm = false;
  bool has_pending_repair = false;
  bool has_failed_repair = false;
  std::optional<std::size_t> bad_cell;  ///< How many bytes of the memory come before it.
  std::optional<std::uint64_t> kernels_per_wrong_result;

  int pcie_width = full_pcie_width;
  int pcie_generation = full_pcie_generation;
  bool has_slow_pcie = false;
  bool has_flaky_pcie = false;

  std::set<int> slow_links_to;  ///< By the devices' numbers.
  bool has_link_down = false;
  bool has_flaky_links = false;

  /// Of copies to and from the host. Each generation doubles it.
  [[nodiscard]] double pcie_speed() const {
    const double by_link =
        1.0 * pcie_width / full_pcie_width / (1 << (full_pcie_generation - pcie_generation));
    return has_slow_pcie ? by_link * speed_of_slow_parts : by_link;
  }
};

}  // namespace polygpu::sim
