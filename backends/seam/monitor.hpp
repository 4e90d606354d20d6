// The seam's view of the machine: versions, wiring and sensors. None of it starts a device.
#pragma once

#include <polygpu/link.hpp>
#include <polygpu/monitor.hpp>
#include <polygpu/system.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "seam/backend.hpp"

namespace polygpu::backend {

/// A card as a monitoring library lists it: in its own order, and whatever the runtime hides.
struct MonitoredCard {
  std::string uuid;  ///< May be empty.
  std::string pci_address;
  std::function<DeviceReading()> read;
};

/// Where two libraries know a card, the preferred one comes first. Empty if there is none.
std::vector<MonitoredCard> monitored_cards();

/// Between two different GPUs, if the vendor says.
std::optional<Wiring> read_wiring(Ordinal from, Ordinal to);

std::string driver_version();
std::string runtime_version();
std::vector<OptionalLibrary> monitoring_libraries();

/// In kilohertz, 0 if unknown.
void read_clocks(Ordinal device, int& core, int& memory) noexcept;
/// Unknown if the build's architectures are given by a keyword.
std::optional<bool> has_kernels_for(Ordinal device, const DeviceProperties& properties);

// For the vendor's own profilers.
void push_range(const char* name) noexcept;
void pop_range() noexcept;
/// As the linker has it. Null if the runtime does not say.
const char* kernel_symbol(const detail::KernelEntry& kernel, Stream stream) noexcept;

}  // namespace polygpu::backend
