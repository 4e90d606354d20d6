#include <polygpu/card_status.hpp>

#include "commands.hpp"
#include "terminal.hpp"

namespace {

Json processes_json(const std::vector<pg::GpuProcess>& processes) {
  Json list = Json::array();
  for (const pg::GpuProcess& process : processes) {
    list.push_back({{"id", process.id},
                    {"name", text_or_null(process.name)},
                    {"memory_bytes", or_null(process.memory_bytes)},
                    {"graphics", process.is_graphics}});
  }
  return list;
}

void print_processes(const std::vector<pg::Device>& devices) {
  std::vector<std::vector<std::string>> rows{{"device", "process", "kind", "memory", "name"}};
  for (const pg::Device device : devices) {
    const std::string index = std::to_string(device.index());
    const auto processes = pg::list_processes(device);
    if (!processes || processes->empty()) rows.push_back({index, processes ? "none" : "n/a", "-", "-", "-"});
    for (const pg::GpuProcess& process : processes.value_or(std::vector<pg::GpuProcess>())) {
      rows.push_back({index, std::to_string(process.id), process.is_graphics ? "graphics" : "compute",
                      format_size(process.memory_bytes), process.name.empty() ? "n/a" : process.name});
    }
  }
  print_table(rows);
}

}  // namespace

Action processes_command(Program& program) {
  return [&program] {
    Json report = new_report();
    report["devices"] = Json::array();
    const std::vector<pg::Device> devices = require_devices(program, report);
    if (!program.wants_json()) {
      print_processes(devices);
      return 0;
    }
    for (const pg::Device device : devices) {
      const auto processes = pg::list_processes(device);
      report["devices"].push_back({{"index", device.index()},
                                   {"name", device.properties().name},
                                   {"processes", processes ? processes_json(*processes) : Json()}});
    }
    print_json(report);
    return 0;
  };
}
