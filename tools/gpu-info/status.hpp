// A card's condition and surroundings, for people and as JSON.
#pragma once

#include <polygpu/card_status.hpp>

#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"

/// These give fields to add to a device's own.
Json to_json(const polygpu::CardStatus& status);
Json to_json(const polygpu::Neighbours& neighbours);

/// Absent if the card does not list its NVLinks or xGMI links.
std::optional<int> count_links_up(const polygpu::CardStatus& status);
/// "none", or such as "power_limit, thermal".
std::string format_throttling(const std::optional<std::vector<polygpu::Throttle>>& reasons);
/// "gen 4 x16"
std::string format_pcie_link(std::optional<int> generation, std::optional<int> width);

void print_status_tables(const std::vector<polygpu::Device>& devices);
