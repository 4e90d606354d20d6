// Runtime calls: kernel launches.
#include <polygpu/sim/kernel.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "sim/grid.hpp"
#include "sim/machine.hpp"

namespace polygpu::sim {
namespace {

bool is_within(dim3 size, dim3 limit) {
  return size.x >= 1 && size.y >= 1 && size.z >= 1 && size.x <= limit.x && size.y <= limit.y &&
         size.z <= limit.z;
}

void require_launchable(const Machine& machine, dim3 grid, dim3 block) {
  const Limits& limits = machine.limits;
  bool fits = is_within(grid, limits.grid) && is_within(block, limits.block) &&
              std::uint64_t{block.x} * block.y * block.z <= max_block_threads;
  // AMD counts a dimension's threads in 32 bits, whatever grid size it advertises.
  if (machine.config.vendor == Vendor::amd) {
    fits = fits && std::uint64_t{grid.x} * block.x <= std::numeric_limits<std::uint32_t>::max();
  }
  require(fits, polygpuSimErrorInvalidConfiguration);
}

std::size_t shared_bytes_allowed(const Machine& machine, const void* function, const Device& device) {
  const auto requested = machine.shared_bytes_requested.find({function, device.ordinal});
  return std::max(machine.limits.shared_bytes,
                  requested == machine.shared_bytes_requested.end() ? 0 : requested->second);
}

}  // namespace

polygpuSimError_t launch(const LaunchConfiguration& configuration, const void* function,
                         std::unique_ptr<const Kernel> kernel) {
  return api([&](Call& call) {
    const Device& device = call.current_device();
    const auto stream = call.stream(configuration.stream);
    require(&stream->device == &device, polygpuSimErrorInvalidResourceHandle);
    require(device.config.has_kernel_images, polygpuSimErrorNoKernelImageForDevice);
    require_launchable(call.machine, configuration.grid, configuration.block);
    require(configuration.shared_bytes <= shared_bytes_allowed(call.machine, function, device));

    const Grid grid{std::move(kernel), configuration.grid, configuration.block, configuration.shared_bytes,
                    device.config.warp_size};
    call.enqueue(*stream, {Work::Kind::compute, [grid] { return run(grid); }});
  });
}

}  // namespace polygpu::sim

using namespace polygpu::sim;

polygpuSimError_t polygpuSimFuncSetAttribute(const void* kernel, polygpuSimFuncAttribute attribute,
                                             int value) {
  return api([&](Call& call) {
    require(kernel != nullptr, polygpuSimErrorInvalidDeviceFunction);
    if (attribute != polygpuSimFuncAttributeMaxDynamicSharedMemorySize) return;
    const auto bytes = static_cast<std::size_t>(value);
    require(value >= 0 && bytes <= call.machine.limits.shared_bytes_on_request);
    call.machine.shared_bytes_requested[{kernel, call.current_device().ordinal}] = bytes;
  });
}
