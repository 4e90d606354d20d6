#include <polygpu/link.hpp>
#include <polygpu/system.hpp>

#include "diagnostics/cards.hpp"
#include "runtime/device/device_state.hpp"
#include "seam/blas.hpp"
#include "seam/collectives.hpp"
#include "seam/modules.hpp"
#include "seam/monitor.hpp"

namespace polygpu {

SystemDetails describe_system() {
  static_cast<void>(discover());
  SystemDetails details{
      backend::driver_version(), backend::runtime_version(), backend::monitoring_libraries(), {}};
  const backend::nccl::Library& collectives = backend::nccl::library();
  details.libraries.insert(details.libraries.begin(),
                           {{std::string(backend::blas_name()), backend::has_blas()},
                            {std::string(collectives.name), collectives.problem == nullptr}});
  details.libraries.push_back({std::string(backend::compiler_name()), backend::has_compiler()});
  std::vector names(backend::visibility_variables().begin(), backend::visibility_variables().end());
  names.insert(names.end(), {"POLYGPU_DEVICES", "POLYGPU_PARTITIONS", "POLYGPU_PEER"});
  for (const char* name : names) {
    if (const auto value = text::environment(name)) details.variables.push_back({name, std::string(*value)});
  }
  return details;
}

DeviceDetails describe_device(Device device) {
  const detail::Operation operation("describing", detail::state_of(device));
  const backend::Ordinal ordinal = operation.device().gpu.ordinal;
  DeviceDetails details;
  constexpr double hertz_per_kilohertz = 1e3;
  int core_kilohertz = 0;
  int memory_kilohertz = 0;
  backend::read_clocks(ordinal, core_kilohertz, memory_kilohertz);
  if (core_kilohertz > 0) details.clock_hertz = core_kilohertz * hertz_per_kilohertz;
  if (memory_kilohertz > 0) details.memory_clock_hertz = memory_kilohertz * hertz_per_kilohertz;
  if (const auto node = detail::pci_folder_of(device).numa_node())
    details.numa_node = static_cast<int>(*node);
  details.has_kernels = backend::has_kernels_for(ordinal, device.properties());
  return details;
}

std::string_view to_string(Interconnect interconnect) noexcept {
  switch (interconnect) {
    case Interconnect::same_gpu: return "same GPU";
    case Interconnect::nvlink: return "NVLink";
    case Interconnect::xgmi: return "xGMI";
    case Interconnect::pcie: break;
  }
  return "PCIe";
}

Wiring describe_wiring(Device from, Device to) {
  const backend::Ordinal source = detail::state_of(from).gpu.ordinal;
  const backend::Ordinal target = detail::state_of(to).gpu.ordinal;
  if (source == target) return {Interconnect::same_gpu, 0};
  if (const auto wiring = backend::read_wiring(source, target)) return *wiring;
  return {Interconnect::pcie, detail::pci_folder_of(from).hops_to(detail::pci_folder_of(to))};
}

}  // namespace polygpu
