// Lists the devices, and the routes that data takes between them.
#include <polygpu/link.hpp>
#include <polygpu/units.hpp>
#include <polygpu/version.hpp>

#include <algorithm>
#include <cstdio>
#include <map>
#include <vector>

#include "json.hpp"
#include "program.hpp"

namespace pg = polygpu;

namespace {

std::vector<pg::Link> find_links(const std::vector<pg::Device>& devices, bool probe) {
  std::vector<pg::Link> links;
  for (const pg::Device from : devices) {
    for (const pg::Device to : devices) {
      if (from != to) links.push_back(probe ? pg::probe_link(from, to) : pg::describe_link(from, to));
    }
  }
  return links;
}

void print_devices(const std::vector<pg::Device>& devices) {
  std::printf("polygpu %s, %s backend\n\n", std::string(pg::version()).c_str(),
              std::string(pg::backend_name()).c_str());
  std::printf("device  %-8s %10s %6s %5s  %s\n", "arch", "memory", "units", "warp", "name");
  for (const pg::Device device : devices) {
    const pg::DeviceProperties& facts = device.properties();
    std::printf("%6d  %-8s %10s %6d %5d  %s%s\n", device.index(), facts.architecture.c_str(),
                pg::format_bytes(facts.memory_bytes).c_str(), facts.compute_units, facts.warp_size,
                facts.name.c_str(), facts.integrated ? " (integrated)" : "");
  }
}

/// The matrix marks each link with a number for its reason, and the reasons follow.
void print_links(const std::vector<pg::Device>& devices, const std::vector<pg::Link>& links) {
  std::printf("\nfrom \\ to");
  for (const pg::Device to : devices) std::printf(" %7d", to.index());
  std::vector<std::string> reasons;
  auto link = links.begin();
  for (const pg::Device from : devices) {
    std::printf("\n%9d", from.index());
    for (const pg::Device to : devices) {
      if (from == to) {
        std::printf(" %7s", "-");
        continue;
      }
      auto reason = std::ranges::find(reasons, link->reason);
      if (reason == reasons.end()) reason = reasons.insert(reason, link->reason);
      std::printf(" %s%td", std::string(to_string(link->route)).c_str(), reason - reasons.begin() + 1);
      ++link;
    }
  }
  std::printf("\n\n");
  for (std::size_t number = 0; const std::string& reason : reasons)
    std::printf("%zu: %s\n", ++number, reason.c_str());
}

Json to_json(const std::vector<pg::Device>& devices, const std::vector<pg::Link>& links) {
  Json json{
      {"version", 1}, {"backend", pg::backend_name()}, {"devices", Json::array()}, {"links", Json::array()}};
  for (const pg::Device device : devices) {
    const pg::DeviceProperties& facts = device.properties();
    json["devices"].push_back({{"index", device.index()},
                               {"name", facts.name},
                               {"architecture", facts.architecture},
                               {"memory_bytes", facts.memory_bytes},
                               {"compute_units", facts.compute_units},
                               {"warp_size", facts.warp_size},
                               {"integrated", facts.integrated}});
  }
  for (const auto& [from, to, route, probed, reason] : links) {
    json["links"].push_back({{"from", from.index()},
                             {"to", to.index()},
                             {"route", to_string(route)},
                             {"probed", probed},
                             {"reason", reason}});
  }
  if (devices.empty()) json["error"] = pg::discover().problem;
  return json;
}

}  // namespace

int main(int argc, char** argv) {
  bool probe = false;
  Program program("gpu-info", "Lists the GPUs, and the routes that data takes between them.");
  program.flag("--probe", probe, "Try each link with real data, which starts the devices");
  return program.run(argc, argv, [&] {
    const std::vector<pg::Device> devices = program.chosen_devices();
    const std::vector<pg::Link> links = find_links(devices, probe);
    if (program.wants_json()) print_json(to_json(devices, links));
    if (devices.empty()) throw std::runtime_error("no GPU: " + pg::discover().problem);
    if (!program.wants_json()) print_devices(devices);
    if (!program.wants_json() && !links.empty()) print_links(devices, links);
    return 0;
  });
}
