#include <polygpu/card_status.hpp>

#include <algorithm>

#include "gpu-info/commands.hpp"
#include "gpu-info/status.hpp"
#include "gpu-info/terminal.hpp"
#include "gpu-info/watch/views.hpp"

namespace {

std::string prometheus_label(const char* name, const std::string& value) {
  std::string label = std::string(name) + "=\"";
  for (const char letter : printable(value)) {
    if (letter == '"' || letter == '\\') label += '\\';
    label += letter;
  }
  return label + '"';
}

/// Collects samples, since the format wants all those of one metric together.
class PrometheusPage {
 public:
  /// Prometheus's custom makes a metric a counter if its name ends in _total.
  template <class Number>
  void add(const std::string& name, const char* help, const std::string& labels,
           std::optional<Number> value) {
    if (!value) return;
    const std::string metric = "polygpu_" + name;
    auto family = std::ranges::find(families_, metric, &Family::metric);
    if (family == families_.end()) {
      const char* type = name.ends_with("_total") ? " counter\n" : " gauge\n";
      family =
          families_.insert(family, {metric, "# HELP " + metric + ' ' + help + "\n# TYPE " + metric + type});
    }
    // The unary plus turns a bool into a number.
    family->text += metric + '{' + labels + "} " + Json(+*value).dump() + '\n';
  }

  [[nodiscard]] std::string text() const {
    std::string page;
    for (const Family& family : families_) page += family.text;
    return page;
  }

 private:
  struct Family {
    std::string metric, text;
  };
  std::vector<Family> families_;
};

void add_sensor_metrics(PrometheusPage& page, const std::string& labels, const pg::DeviceReading& now) {
  const auto busy_share =
      now.utilization_percent ? std::optional(*now.utilization_percent / 100) : std::nullopt;
  page.add("utilization_ratio", "The share of the last moment in which a kernel ran.", labels, busy_share);
  page.add("memory_used_bytes", "Memory that all processes use.", labels, now.memory_used_bytes);
  page.add("memory_size_bytes", "All of the memory.", labels, now.memory_total_bytes);
  page.add("temperature_celsius", "The temperature of the GPU.", labels, now.temperature_celsius);
  page.add("power_watts", "The power that the card draws.", labels, now.power_watts);
}

void add_clock_metrics(PrometheusPage& page, const std::string& labels, const pg::CardStatus& status) {
  page.add("power_limit_watts", "The most power that the card may draw.", labels, status.power_limit_watts);
  page.add("core_clock_hertz", "The clock rate of the cores.", labels, status.clocks.core_hertz);
  page.add("core_clock_max_hertz", "The highest clock rate of the cores.", labels,
           status.clocks.max_core_hertz);
  page.add("memory_clock_hertz", "The clock rate of the memory.", labels, status.clocks.memory_hertz);
  page.add("memory_clock_max_hertz", "The highest clock rate of the memory.", labels,
           status.clocks.max_memory_hertz);
  if (!status.throttling) return;
  using enum pg::Throttle;
  for (const pg::Throttle reason : {power_limit, thermal, power_brake, hardware, clock_setting, other}) {
    page.add("throttled", "1 while the clock is lowered for this reason.",
             labels + ',' + prometheus_label("reason", std::string(to_string(reason))),
             std::optional(std::ranges::count(*status.throttling, reason)));
  }
}

void add_memory_metrics(PrometheusPage& page, const std::string& labels, const pg::CardStatus& status) {
  page.add("ecc_enabled", "1 if ECC is on.", labels, status.ecc.is_enabled);
  page.add("ecc_corrected_errors_total", "Errors that ECC has corrected.", labels, status.ecc.corrected);
  page.add("ecc_uncorrected_errors_total", "Errors that ECC could not correct.", labels,
           status.ecc.uncorrected);
  page.add("retired_pages", "Pages of bad memory.", labels, status.repairs.retired_pages);
  page.add("remapped_rows", "Rows of bad memory.", labels, status.repairs.remapped_rows);
  page.add("memory_repair_pending", "1 if bad memory waits for a reset.", labels, status.repairs.is_pending);
  page.add("memory_repair_failed", "1 if bad memory could not be taken out of use.", labels,
           status.repairs.has_failed);
}

void add_link_metrics(PrometheusPage& page, const std::string& labels, const pg::CardStatus& status) {
  page.add("pcie_generation", "The generation at which PCIe runs.", labels, status.pcie.generation);
  page.add("pcie_max_generation", "The highest generation of PCIe.", labels, status.pcie.max_generation);
  page.add("pcie_lanes", "The lanes of PCIe that are in use.", labels, status.pcie.width);
  page.add("pcie_max_lanes", "The most lanes of PCIe.", labels, status.pcie.max_width);
  page.add("pcie_replays_total", "Packets that PCIe had to send again.", labels, status.pcie.replays);
  if (!status.fabric) return;
  page.add("fabric_errors_total", "Errors on all NVLinks or xGMI links.", labels, status.fabric->errors);
  for (const pg::FabricLink& link : status.fabric->links) {
    page.add("fabric_link_up", "1 if this NVLink or xGMI link is up.",
             labels + ',' + prometheus_label("link", std::to_string(link.number)), link.is_up);
  }
}

}  // namespace

std::string read_prometheus_page(const std::vector<pg::Device>& devices) {
  PrometheusPage page;
  for (const pg::Device device : devices) {
    const pg::DeviceProperties& facts = device.properties();
    const std::string labels = prometheus_label("device", std::to_string(device.index())) + ',' +
                               prometheus_label("uuid", facts.uuid);
    page.add("device_info", "Always 1. The labels describe the device.",
             joined({labels, prometheus_label("name", facts.name),
                     prometheus_label("architecture", facts.architecture),
                     prometheus_label("pci_address", facts.pci_address)},
                    ","),
             std::optional(1));
    add_sensor_metrics(page, labels, pg::read_sensors(device));
    const pg::CardStatus status = pg::read_status(device);
    add_clock_metrics(page, labels, status);
    add_memory_metrics(page, labels, status);
    add_link_metrics(page, labels, status);
    const auto processes = pg::list_processes(device);
    page.add("processes", "Processes that have the device open.", labels,
             processes ? std::optional(processes->size()) : std::nullopt);
  }
  return page.text();
}
