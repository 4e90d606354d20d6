// What a simulated card tells its monitor. None of it starts the runtime.
#pragma once

#include <polygpu/card_status.hpp>
#include <polygpu/monitor.hpp>

#include "sim/machine/config.hpp"

namespace polygpu::sim {

/// A card draws no power, and has a temperature only if that is its fault. Its cores and its memory are fully
/// used while it has work queued.
DeviceReading read_card_sensors(const DeviceConfig& card);
CardStatus read_card_status(const DeviceConfig& card, const Config& machine);
std::vector<GpuProcess> list_card_processes(const DeviceConfig& card);
/// Each pair of cards has 8 CPUs and a network card, none of which the host really has.
Neighbours neighbours_of_card(const DeviceConfig& card);

}  // namespace polygpu::sim
