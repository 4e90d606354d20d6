// The machine that a program runs on, with its fault.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "dice.hpp"

namespace random_programs {

/// Devices by their number, which counts from 0 among those that the program may use.
using Devices = std::vector<std::size_t>;

struct Fault {
  enum class Kind : std::uint8_t { none, lose, hang, corrupt, drop, fail_one_allocation, fail_allocations };

  Kind kind = Kind::none;
  std::size_t gpu = 0;   ///< The one that is lost, or where the bad link starts.
  std::size_t peer = 0;  ///< Where the bad link ends.
  std::size_t when = 0;  ///< The N of POLYGPU_SIM's `lose=D@N`, `hang=A:B@N` and `fail_alloc=N`.

  [[nodiscard]] bool is_on_a_link() const {
    return kind == Kind::hang || kind == Kind::corrupt || kind == Kind::drop;
  }
  [[nodiscard]] bool causes_errors() const {
    return kind != Kind::none && kind != Kind::corrupt && kind != Kind::drop;
  }
  /// The same fault, one call sooner if it can be.
  [[nodiscard]] Fault sooner() const;
};

struct Machine {
  [[nodiscard]] std::size_t devices() const { return gpus * partitions; }
  [[nodiscard]] bool will_be_lost(std::size_t device) const {
    return fault.kind == Fault::Kind::lose && device / partitions == fault.gpu;
  }
  [[nodiscard]] Devices healthy_devices() const;
  /// Those that the fault names.
  [[nodiscard]] Devices devices_at_fault() const;
  /// The environment variables that make this machine. There are none for one that was given.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> variables() const;

  std::size_t gpus = 1;
  std::size_t partitions = 1;
  bool peer_access = true;
  std::string simulated{};  ///< POLYGPU_SIM without the fault. Empty for a machine that was given.
  Fault fault{};
};

/// `steps` is the length of the program, within which the fault should strike.
Machine choose_simulated_machine(Dice& dice, std::size_t steps);

}  // namespace random_programs
