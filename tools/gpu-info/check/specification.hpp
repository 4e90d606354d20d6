// The speeds that a device's data sheet and the state of its links allow. A simulated one has none.
#pragma once

#include <polygpu/card_status.hpp>

#include "gpu-info/check/judge.hpp"

Rates specified_rates(polygpu::Device device, const CardHistory& history);
/// In bytes a second, for NVLink. Between cards on PCIe, too much depends on the bridges.
std::optional<double> specified_link_speed(const polygpu::Wiring& wiring, const polygpu::CardStatus& from);
