// The simulated machine, as POLYGPU_SIM describes it.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/machine/card_faults.hpp"

namespace polygpu::sim {

enum class Vendor : std::uint8_t { nvidia, amd };
enum class Rocm : std::uint8_t { six, seven };
enum class Rdna : std::uint8_t { two, three, four };
enum class Peers : std::uint8_t { all, pairs, none };
enum class Schedule : std::uint8_t { threads, lazy, random };
enum class Driver : std::uint8_t { ok, missing, old };
enum class AfterExit : std::uint8_t { unloading, abort };

/// Fresh memory is NaN as any floating type and -1 as an integer, so reading it rarely goes unnoticed.
inline constexpr int poison = 0xff;

struct DeviceConfig {
  int number = 0;  ///< Its place in the machine, which visibility variables do not change.
  std::size_t memory_bytes = std::size_t{512} << 20;
  int warp_size = 32;
  int fill = poison;  ///< The byte that fresh memory holds. It is the same on every device.
  double speed = 1;   ///< Relative to the fastest device.
  bool busy = false;  ///< Held by another process, so that it cannot be started.
  bool integrated = false;
  bool has_kernel_images = true;
  bool is_mig_slice = false;
  std::string name;  ///< Empty for the usual one.
  std::optional<std::uint64_t> lost_at_operation;
  CardFaults faults;

  /// What the job of another process has taken.
  [[nodiscard]] std::size_t job_bytes() const { return faults.job ? memory_bytes / 2 : 0; }
};

struct LinkFault {
  enum class Kind : std::uint8_t { corrupt, drop, hang };
  Kind kind;
  int from;
  int to;
  std::uint64_t sound_transfers;  ///< How many more get through before the fault begins.
};

struct AllocationFault {
  std::uint64_t first;  ///< The allocation that fails, counted from 1 over the whole machine.
  bool persists;        ///< Whether all later ones fail too.
};

/// A member's initial value is the default of its key.
struct Config {
  std::vector<DeviceConfig> devices;
  /// The compute capability, as 10 * major + minor. It is no key: it is what the program was compiled for.
  int architecture = 0;
  Vendor vendor = Vendor::nvidia;
  Rocm rocm = Rocm::six;    ///< Whose rules AMD's devices follow, where the releases differ.
  Rdna rdna = Rdna::three;  ///< Whose matrix cores AMD's devices with 32 lanes have.
  /// As ROCm 6 does, but only where that was asked for by name: programs for `vendor=amd` count on an error.
  bool aborts_on_kernel_fault = false;
  std::size_t hardware_queues = 4;  ///< Those of an AMD device, as GPU_MAX_HW_QUEUES says.
  Peers peers = Peers::all;
  std::size_t max_peers = 64;
  Schedule schedule = Schedule::threads;
  std::uint64_t seed = 1;
  std::size_t cores = SIZE_MAX;      ///< The most that one kernel may use.
  std::chrono::seconds patience{5};  ///< How long the machine may stand still before that is a deadlock.
  bool lists_leaks = false;
  Driver driver = Driver::ok;
  AfterExit after_exit = AfterExit::unloading;
  std::vector<LinkFault> link_faults;
  std::optional<AllocationFault> allocation_fault;

  [[nodiscard]] bool is_amd() const { return vendor == Vendor::amd; }
  [[nodiscard]] bool is_rocm_6() const { return is_amd() && rocm == Rocm::six; }
  [[nodiscard]] bool is_rocm_7() const { return is_amd() && rocm == Rocm::seven; }

  [[nodiscard]] bool has_direct_link(const DeviceConfig& one, const DeviceConfig& other) const {
    if (one.number == other.number || peers == Peers::none) return false;
    return peers == Peers::all ||
           one.number / 2 == other.number / 2;  // the pairs are 0 and 1, 2 and 3, and so on
  }
};

/// Throws std::invalid_argument with a message that names the setting and what is allowed.
Config parse_config(std::string_view settings);

/// The devices that the vendor's visibility variables leave, in the order that they give.
std::vector<DeviceConfig> visible_devices(const Config& config);

}  // namespace polygpu::sim
