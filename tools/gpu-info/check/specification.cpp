#include "gpu-info/check/specification.hpp"

#include <algorithm>
#include <climits>

#include "gpu-info/commands.hpp"

namespace {

/// In one direction, by generation from 1, after the cost of the line code.
constexpr std::array bytes_per_second_of_a_lane{0.25e9, 0.5e9, 0.985e9, 1.969e9, 3.938e9, 7.563e9};

std::optional<double> pcie_bytes_per_second(const CardHistory& history) {
  if (!history.best_generation || !history.best_width) return std::nullopt;
  const auto generation = static_cast<std::size_t>(
      std::min(*history.best_generation, history.last.pcie.slot_generation.value_or(INT_MAX)));
  const int lanes = std::min(*history.best_width, history.last.pcie.slot_width.value_or(INT_MAX));
  if (generation > bytes_per_second_of_a_lane.size()) return std::nullopt;
  return lanes * bytes_per_second_of_a_lane.at(generation - 1);
}

}  // namespace

Rates specified_rates(pg::Device device, const CardHistory& history) {
  if (is_simulated()) return {};
  const auto [model, operations, bytes] = pg::detail::specification_of(device);
  Rates rates;
  if (operations) rates[Rate::arithmetic] = *operations;
  if (bytes) rates[Rate::memory] = *bytes;
  // An integrated GPU's link is only there for show.
  if (const auto pcie = pcie_bytes_per_second(history); pcie && !device.properties().integrated)
    rates[Rate::upload] = rates[Rate::download] = *pcie;
  return rates;
}

// A switch lets all links carry one copy. Otherwise at least one of them leads to the other card.
std::optional<double> specified_link_speed(const pg::Wiring& wiring, const pg::CardStatus& from) {
  if (wiring.interconnect != pg::Interconnect::nvlink || !from.fabric) return std::nullopt;
  std::optional<double> speed;
  for (const pg::FabricLink& link : from.fabric->links) {
    if (link.bytes_per_second) speed = *link.bytes_per_second + (wiring.hops > 1 ? speed.value_or(0) : 0);
  }
  return speed;
}
