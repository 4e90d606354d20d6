#include <polygpu/system.hpp>
#include <polygpu/units.hpp>
#include <polygpu/version.hpp>

#include "commands.hpp"
#include "status.hpp"
#include "terminal.hpp"

namespace {

void print_system(const pg::SystemDetails& system) {
  std::printf("polygpu %s, %s backend\n", std::string(pg::version()).c_str(),
              std::string(pg::backend_name()).c_str());
  print_wrapped("driver:   ", system.driver_version.empty() ? "n/a" : system.driver_version);
  print_wrapped("runtime:  ", system.runtime_version);
  for (const bool found : {true, false}) {
    std::string names;
    for (const pg::OptionalLibrary& library : system.libraries) {
      if (library.found == found) names += (names.empty() ? "" : ", ") + library.name;
    }
    if (!names.empty()) print_wrapped(found ? "found:    " : "not found:", names);
  }
  for (const auto& [name, value] : system.variables) print_wrapped("set:      ", name + "='" + value + "'");
}

std::string yes_or_no(std::optional<bool> answer) {
  if (!answer) return "n/a";
  return *answer ? "yes" : coloured("no", Colour::red);
}

void print_devices(const std::vector<pg::Device>& devices) {
  constexpr std::size_t name_columns = 42;  // what is left of the line
  std::printf("\ndevice  %-7s %9s %5s %4s  %s\n", "arch", "memory", "units", "warp", "name");
  for (const pg::Device device : devices) {
    const pg::DeviceProperties& facts = device.properties();
    std::printf("%6d  %-7s %9s %5d %4d  %s\n", device.index(), facts.architecture.c_str(),
                pg::format_bytes(facts.memory_bytes).c_str(), facts.compute_units, facts.warp_size,
                printable(facts.name + (facts.integrated ? " (integrated)" : ""), name_columns).c_str());
  }
  std::printf("\ndevice  %-13s %4s %9s %13s  %s\n", "PCI address", "NUMA", "clock", "memory clock",
              "kernels in this build");
  for (const pg::Device device : devices) {
    const auto [clock, memory_clock, numa_node, has_kernels] = pg::describe_device(device);
    const std::string kernels = yes_or_no(has_kernels);
    std::printf("%6d  %-13s %4s %9s %13s  %s\n", device.index(), device.properties().pci_address.c_str(),
                format_number(numa_node, 0).c_str(), format_megahertz(clock).c_str(),
                format_megahertz(memory_clock).c_str(), kernels.c_str());
  }
  std::printf("\ndevice  UUID\n");
  for (const pg::Device device : devices)
    std::printf("%6d  %s\n", device.index(),
                device.properties().uuid.empty() ? "n/a" : device.properties().uuid.c_str());
}

}  // namespace

Json to_json(pg::Device device) {
  const pg::DeviceProperties& facts = device.properties();
  const pg::DeviceDetails details = pg::describe_device(device);
  Json json{{"index", device.index()},
            {"name", facts.name},
            {"architecture", facts.architecture},
            {"uuid", text_or_null(facts.uuid)},
            {"pci_address", text_or_null(facts.pci_address)},
            {"memory_bytes", facts.memory_bytes},
            {"compute_units", facts.compute_units},
            {"warp_size", facts.warp_size},
            {"integrated", facts.integrated},
            {"clock_hertz", or_null(details.clock_hertz)},
            {"memory_clock_hertz", or_null(details.memory_clock_hertz)},
            {"numa_node", or_null(details.numa_node)},
            {"has_kernels", or_null(details.has_kernels)}};
  json.update(to_json(pg::find_neighbours(device)));
  json.update(to_json(pg::read_status(device)));
  return json;
}

Action list_command(Program& program) {
  return [&program] {
    const pg::SystemDetails system = pg::describe_system();
    Json report = new_report();
    report.update({{"driver_version", text_or_null(system.driver_version)},
                   {"runtime_version", system.runtime_version},
                   {"libraries", Json::object()},
                   {"variables", Json::object()},
                   {"devices", Json::array()},
                   {"links", Json::array()}});
    for (const auto& [name, found] : system.libraries) report["libraries"][name] = found;
    for (const auto& [name, value] : system.variables) report["variables"][name] = value;
    const std::vector<pg::Device> devices = require_devices(program, report);
    const std::vector<pg::Link> links = links_among(devices, pg::describe_link);
    if (program.wants_json()) {
      for (const pg::Device device : devices) report["devices"].push_back(to_json(device));
      for (const pg::Link& link : links) report["links"].push_back(to_json(link));
      print_json(report);
    } else {
      print_system(system);
      print_devices(devices);
      print_status_tables(devices);
      if (!links.empty()) print_link_matrix(devices, links);
    }
    return 0;
  };
}
