// The seam's view of the machine: versions, wiring and sensors. None of it starts a device.
#pragma once

#include <polygpu/card_status.hpp>
#include <polygpu/detail/inventory.hpp>
#include <polygpu/link.hpp>
#include <polygpu/monitor.hpp>
#include <polygpu/system.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "seam/backend.hpp"

namespace polygpu::backend {

/// What the simulator knows of a card, even of one that its runtime hides.
struct SimulatedCard {
  std::string name;
  std::string uuid;  ///< As the runtime reports it.
  ComputeCapability compute_capability;
  int kilohertz;  ///< Of the cores and of the memory. It never varies.
  int memory_bus_bits;
  std::vector<std::string> linked_cards;  ///< The PCI addresses of those to which it has a direct link.
  std::string model{};                    ///< Its name, without the number that the usual one ends in.
  Neighbours neighbours{};
};

/// A card as a monitoring library lists it. Those have an order of their own, and also list cards that the
/// runtime hides, so a card is matched to a device by its UUID or its address.
struct MonitoredCard {
  std::string uuid;  ///< May be empty.
  std::string pci_address;
  std::function<DeviceReading()> read;
  /// The share of the last moment in which its memory was read or written. The function may be empty.
  std::function<std::optional<double>()> read_memory_utilization_percent{};
  std::optional<SimulatedCard> simulated{};
  std::function<CardStatus()> read_status{};
  /// In any order. A name that the library does not give is left empty.
  std::function<std::optional<std::vector<GpuProcess>>()> list_processes{};
};

/// The cards of every monitoring library that is installed. Where two know a card, the preferred one's comes
/// first.
std::vector<MonitoredCard> monitored_cards();

/// How Linux knows this vendor's GPUs.
struct BusIdentity {
  std::uint16_t pci_vendor;
  std::string_view driver;         ///< The kernel's module.
  const char* container_variable;  ///< With which the vendor's container runtime chooses cards.
  /// Finds the file by which a process opens the card at a PCI address. Absent if Linux hides that card's.
  std::optional<std::string> (*device_file)(const std::string& pci_address);
};

/// The vendor's identity on Linux's bus, or else the simulator's own cards.
std::variant<BusIdentity, std::vector<detail::BusCard>> pci_bus();

/// Between two different GPUs, if the vendor says.
std::optional<Wiring> read_wiring(Ordinal from, Ordinal to);

std::string driver_version();
std::string runtime_version();
std::vector<OptionalLibrary> monitoring_libraries();

/// In kilohertz, 0 if unknown.
void read_clocks(Ordinal device, int& core, int& memory) noexcept;
/// In bits, 0 if unknown.
int memory_bus_width(Ordinal device) noexcept;
/// How many float32 multiply-adds a compute unit can at least start in each cycle. 0 if unknown.
int float32_lanes_per_unit(const DeviceProperties& properties) noexcept;
/// Whether the build has code that the device can run. Unknown if its architectures are given by a keyword.
std::optional<bool> has_kernels_for(Ordinal device, const DeviceProperties& properties);

// For the vendor's own profilers.
void push_range(const char* name) noexcept;
void pop_range() noexcept;
/// A range that need not nest, and that any thread may stop.
enum class StartedRange : std::uint64_t {};
StartedRange start_range(const char* name) noexcept;
void stop_range(StartedRange range) noexcept;
void mark_moment(const char* name) noexcept;
/// The kernel's mangled name. Null if the runtime does not say.
const char* kernel_symbol(const detail::KernelEntry& kernel, Stream stream) noexcept;

}  // namespace polygpu::backend
