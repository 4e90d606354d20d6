#include "status.hpp"

#include <algorithm>

#include "commands.hpp"
#include "terminal.hpp"

namespace {

using Table = std::vector<std::vector<std::string>>;

std::vector<std::string> names_of(const std::vector<pg::Throttle>& reasons) {
  std::vector<std::string> names;
  for (const pg::Throttle reason : reasons) names.emplace_back(to_string(reason));
  return names;
}

Json fabric_json(const pg::CardStatus::Fabric& fabric) {
  Json json{{"interconnect", to_string(fabric.interconnect)},
            {"errors", or_null(fabric.errors)},
            {"links", Json::array()}};
  for (const pg::FabricLink& link : fabric.links) {
    json["links"].push_back({{"number", link.number},
                             {"up", or_null(link.is_up)},
                             {"bytes_per_second", or_null(link.bytes_per_second)},
                             {"errors", or_null(link.errors)}});
  }
  return json;
}

/// "0-15, 32-47"
std::string format_cpu_ranges(const std::vector<int>& cpus) {
  std::vector<std::string> ranges;
  for (auto first = cpus.begin(); first != cpus.end();) {
    auto last = first;
    while (last + 1 != cpus.end() && last[1] == *last + 1) ++last;
    ranges.push_back(std::to_string(*first) + (last == first ? "" : "-" + std::to_string(*last)));
    first = last + 1;
  }
  return joined(ranges, ",");
}

std::string format_fabric(const pg::CardStatus& status) {
  if (!status.fabric) return "n/a";
  return std::string(to_string(status.fabric->interconnect)) + ": " + format_count(count_links_up(status)) +
         (status.fabric->links.empty() ? "" : " of " + std::to_string(status.fabric->links.size())) +
         " up, " + format_count(status.fabric->errors) + " errors";
}

std::string format_repair_state(const pg::CardStatus::Repairs& repairs) {
  if (repairs.has_failed == true) return "failed";
  if (!repairs.is_pending) return "n/a";
  return *repairs.is_pending ? "pending" : "none due";
}

std::string format_ecc_mode(std::optional<bool> is_enabled) {
  if (!is_enabled) return "n/a";
  return *is_enabled ? "on" : "off";
}

}  // namespace

Json to_json(const pg::CardStatus& status) {
  const auto& [pcie, ecc, repairs, clocks, throttling, limit, default_limit, fabric] = status;
  return {{"pcie",
           {{"generation", or_null(pcie.generation)},
            {"max_generation", or_null(pcie.max_generation)},
            {"slot_generation", or_null(pcie.slot_generation)},
            {"width", or_null(pcie.width)},
            {"max_width", or_null(pcie.max_width)},
            {"slot_width", or_null(pcie.slot_width)},
            {"replays", or_null(pcie.replays)}}},
          {"ecc",
           {{"enabled", or_null(ecc.is_enabled)},
            {"corrected", or_null(ecc.corrected)},
            {"uncorrected", or_null(ecc.uncorrected)},
            {"lifetime_corrected", or_null(ecc.lifetime_corrected)},
            {"lifetime_uncorrected", or_null(ecc.lifetime_uncorrected)}}},
          {"repairs",
           {{"retired_pages", or_null(repairs.retired_pages)},
            {"remapped_rows", or_null(repairs.remapped_rows)},
            {"pending", or_null(repairs.is_pending)},
            {"failed", or_null(repairs.has_failed)}}},
          {"clocks",
           {{"core_hertz", or_null(clocks.core_hertz)},
            {"max_core_hertz", or_null(clocks.max_core_hertz)},
            {"memory_hertz", or_null(clocks.memory_hertz)},
            {"max_memory_hertz", or_null(clocks.max_memory_hertz)}}},
          {"throttling", throttling ? Json(names_of(*throttling)) : Json()},
          {"power_limit_watts", or_null(limit)},
          {"default_power_limit_watts", or_null(default_limit)},
          {"fabric", fabric ? fabric_json(*fabric) : Json()}};
}

Json to_json(const pg::Neighbours& neighbours) {
  return {{"cpus", or_null(neighbours.cpus)}, {"network_cards", or_null(neighbours.network_cards)}};
}

std::optional<int> count_links_up(const pg::CardStatus& status) {
  if (!status.fabric || status.fabric->links.empty()) return std::nullopt;
  return static_cast<int>(std::ranges::count(status.fabric->links, true, &pg::FabricLink::is_up));
}

std::string format_throttling(const std::optional<std::vector<pg::Throttle>>& reasons) {
  if (!reasons) return "n/a";
  return reasons->empty() ? "none" : joined(names_of(*reasons));
}

std::string format_pcie_link(std::optional<int> generation, std::optional<int> width) {
  if (!generation && !width) return "n/a";
  return "gen " + format_count(generation) + (width ? " x" : " ") + format_count(width);
}

void print_status_tables(const std::vector<pg::Device>& devices) {
  Table clocks{{"device", "clock now", "memory clock now", "power limit", "throttling"}};
  Table memory{{"device", "ECC", "corrected", "uncorrected", "retired pages", "remapped rows", "repair"}};
  Table links{{"device", "PCIe now", "at most", "replays", "links to other GPUs"}};
  Table places{{"device", "nearest CPUs", "nearest network cards"}};
  for (const pg::Device device : devices) {
    const std::string index = std::to_string(device.index());
    const pg::CardStatus status = pg::read_status(device);
    const auto [cpus, network_cards] = pg::find_neighbours(device);
    clocks.push_back(
        {index, format_megahertz(status.clocks.core_hertz), format_megahertz(status.clocks.memory_hertz),
         format_number(status.power_limit_watts, 0, " W"), format_throttling(status.throttling)});
    memory.push_back({index, format_ecc_mode(status.ecc.is_enabled), format_count(status.ecc.corrected),
                      format_count(status.ecc.uncorrected), format_count(status.repairs.retired_pages),
                      format_count(status.repairs.remapped_rows), format_repair_state(status.repairs)});
    links.push_back({index, format_pcie_link(status.pcie.generation, status.pcie.width),
                     format_pcie_link(status.pcie.max_generation, status.pcie.max_width),
                     format_count(status.pcie.replays), format_fabric(status)});
    constexpr std::size_t cpu_columns = 40;  // Some machines give each node every other CPU.
    places.push_back({index, cpus ? printable(format_cpu_ranges(*cpus), cpu_columns) : "n/a",
                      network_cards ? joined(*network_cards) : "n/a"});
  }
  for (const Table& table : {clocks, memory, links, places}) {
    std::printf("\n");
    print_table(table);
  }
}
