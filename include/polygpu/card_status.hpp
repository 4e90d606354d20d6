// The condition of a GPU's card, who uses it, and what is near it. Nothing here starts a device.
#pragma once

#include <polygpu/device.hpp>
#include <polygpu/link.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace polygpu {

/// Why a GPU runs below its highest clock rate. Having no work is not counted as a reason.
enum class Throttle : std::uint8_t {
  power_limit,    ///< It draws all the power that it may. That is usual under heavy work.
  thermal,        ///< It or its memory is too hot.
  power_brake,    ///< The machine has told it to slow down, as when a power supply fails.
  hardware,       ///< Its own protection has cut the clock, and does not say why.
  clock_setting,  ///< Someone has set a lower clock rate, or tied it to that of other GPUs or a display.
  other,          ///< The card says that it is throttled, but not why.
};

/// "power_limit", and so on.
std::string_view to_string(Throttle reason) noexcept;

/// One of a card's NVLink or xGMI links. Several may lead to the same GPU or switch.
struct FabricLink {
  int number = 0;  ///< The vendor's.
  std::optional<bool> is_up{};
  std::optional<double> bytes_per_second{};  ///< In one direction.
  std::optional<std::uint64_t> errors{};     ///< Bad checksums, replays and recoveries, together.
};

/// A value that the card does not report is absent. A partition or a MIG slice has its whole card's values.
/// Counts start when the driver is loaded or the card is reset, unless they are for its lifetime.
struct CardStatus {
  struct Pcie {
    std::optional<int> generation{};  ///< An idle card may lower this, and the width, to save power.
    std::optional<int> max_generation{};
    std::optional<int> width{};  ///< In lanes.
    std::optional<int> max_width{};
    /// The most that the slot and every bridge between it and the CPU allow.
    std::optional<int> slot_generation{};
    std::optional<int> slot_width{};
    std::optional<std::uint64_t> replays{};  ///< Packets that had to be sent again.
  };
  struct Ecc {
    std::optional<bool> is_enabled{};
    std::optional<std::uint64_t> corrected{};
    std::optional<std::uint64_t> uncorrected{};
    std::optional<std::uint64_t> lifetime_corrected{};
    std::optional<std::uint64_t> lifetime_uncorrected{};
  };
  /// Memory that was found to be bad. A card either retires its pages or remaps its rows to spare ones.
  struct Repairs {
    std::optional<std::uint64_t> retired_pages{};
    std::optional<std::uint64_t> remapped_rows{};
    std::optional<bool> is_pending{};  ///< Bad memory stays in use until the card is reset.
    std::optional<bool> has_failed{};  ///< Bad memory could not be taken out of use.
  };
  struct Clocks {
    std::optional<double> core_hertz{};
    std::optional<double> max_core_hertz{};
    std::optional<double> memory_hertz{};
    std::optional<double> max_memory_hertz{};
  };
  struct Fabric {
    Interconnect interconnect = Interconnect::nvlink;
    std::vector<FabricLink> links{};
    std::optional<std::uint64_t> errors{};  ///< Of all links together. AMD counts them only so.
  };

  Pcie pcie{};
  Ecc ecc{};
  Repairs repairs{};
  Clocks clocks{};
  std::optional<std::vector<Throttle>> throttling{};  ///< Empty if the card is not throttled.
  std::optional<double> power_limit_watts{};
  std::optional<double> default_power_limit_watts{};
  std::optional<Fabric> fabric{};  ///< Absent for a card with neither NVLink nor xGMI.
};

/// Asks NVML, or AMD SMI and ROCm SMI, and Linux for what those do not say of PCIe.
CardStatus read_status(Device device);

struct GpuProcess {
  std::int64_t id = 0;  ///< As the driver gives it, which in a container may be the host's number.
  std::string name{};   ///< Empty if unknown.
  std::optional<std::size_t> memory_bytes{};
  bool is_graphics = false;  ///< It only draws, as a display server does, and runs no kernels.
};

/// The processes that have the device open, this one included, by rising id. Absent if the driver does not
/// say.
std::optional<std::vector<GpuProcess>> list_processes(Device device);

/// What a program should use together with a GPU. A value that Linux does not report is absent.
struct Neighbours {
  std::optional<std::vector<int>> cpus{};  ///< Rising.
  /// The names of those with the shortest path to the GPU, such as "mlx5_0" or "eth0".
  std::optional<std::vector<std::string>> network_cards{};
};

Neighbours find_neighbours(Device device);

}  // namespace polygpu
