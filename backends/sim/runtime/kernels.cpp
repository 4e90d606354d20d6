// Runtime calls: kernel launches and occupancy.
#include <polygpu/sim/launch.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <limits>
#include <span>

#include "sim/check/runtime.hpp"
#include "sim/kernel/grid.hpp"
#include "sim/machine/machine.hpp"
#include "sim/runtime/graphs/actions.hpp"
#include "sim/runtime/kernel_limits.hpp"

namespace polygpu::sim {
namespace {

// What every kernel reports. With so few registers, only threads and shared memory limit the occupancy.
constexpr int reported_registers_per_thread = 32;
constexpr int no_preferred_carveout = -1;

/// The calling thread's innermost <<<...>>> whose kernel has not been called yet.
thread_local PendingLaunch* pending_launch = nullptr;

bool dimensions_fit(dim3 size, dim3 limit) {
  return size.x >= 1 && size.y >= 1 && size.z >= 1 && size.x <= limit.x && size.y <= limit.y &&
         size.z <= limit.z;
}

std::uint64_t volume_of(dim3 size) { return std::uint64_t{size.x} * size.y * size.z; }

bool shape_fits(const Limits& limits, dim3 grid, dim3 block) {
  return dimensions_fit(grid, limits.grid) && dimensions_fit(block, limits.block) &&
         volume_of(block) <= max_block_threads;
}

void require_launchable(const Machine& machine, dim3 grid, dim3 block) {
  // AMD counts a dimension's threads in 32 bits, whatever grid size it advertises.
  require(!machine.config.is_amd() ||
              std::uint64_t{grid.x} * block.x <= std::numeric_limits<std::uint32_t>::max(),
          polygpuSimErrorInvalidConfiguration);
  require(shape_fits(machine.limits, grid, block),
          machine.config.is_rocm_6() ? polygpuSimErrorInvalidValue : polygpuSimErrorInvalidConfiguration);
}

/// How many such blocks fit on one compute unit at once.
std::uint64_t resident_blocks(const Machine& machine, const Device& device, std::uint64_t threads,
                              std::size_t shared_bytes) {
  if (threads > max_block_threads) return 0;
  const auto warp = static_cast<std::uint64_t>(device.config.warp_size);
  const std::uint64_t threads_in_whole_warps = (threads + warp - 1) / warp * warp;
  return std::min<std::uint64_t>(
      {max_unit_blocks, max_unit_threads / threads_in_whole_warps,
       machine.limits.shared_bytes_on_request / std::max<std::size_t>(shared_bytes, 1)});
}

/// One, where the order of blocks has to repeat, or their time has to follow `speed=`.
std::size_t cores_for_kernel(const Config& config) {
  const bool is_uneven =
      std::ranges::any_of(config.devices, [](const DeviceConfig& device) { return device.speed < 1; });
  if (config.schedule != Schedule::threads || is_uneven || is_checking) return 1;
  return config.cores;
}

/// Where each of a launch's arguments is, for as long as the call lasts.
using ArgumentAddresses = std::span<const void* const>;

std::size_t parameter_count_of(const detail::KernelEntry& entry) {
  std::size_t count = 0;
  while (entry.parameter_sizes[count] != 0) ++count;
  return count;
}

/// Without all of its arguments, the node shows no function either, like one of a library's.
NodeAction action_of_launch(Call& call, Device& device, KernelCall launch, ArgumentAddresses arguments,
                            const KernelAttributes& attributes) {
  NodeAction action(polygpuSimGraphNodeTypeKernel, device,
                    kernel_work(call, device, launch, attributes.cooperative != 0));
  const LaunchConfiguration& shape = launch.configuration;
  action.parameters.kernel = {nullptr, shape.grid, shape.block, static_cast<unsigned>(shape.shared_bytes),
                              nullptr, nullptr};
  const detail::KernelEntry* entry = known_entry(launch.function);
  if (entry != nullptr && arguments.size() >= parameter_count_of(*entry)) {
    action.parameters.kernel.func = const_cast<void*>(launch.function);
    action.arguments = {entry->parameter_sizes, arguments.data()};
  }
  action.attributes = attributes;
  action.kernel = std::make_shared<KernelCall>(std::move(launch));
  return action;
}

Error launch_kernel(const LaunchConfiguration& configuration, const void* function, const KernelNeeds& needs,
                    std::unique_ptr<const Kernel> kernel, ArgumentAddresses arguments) {
  return api([&](Call& call) {
    const auto stream = call.stream(configuration.stream);
    Device& device = stream->device;
    // HIP launches on the stream's device, whichever is current.
    require(call.is_amd() || &device == &call.current_device(), polygpuSimErrorInvalidResourceHandle);
    KernelCall launch{configuration, function, needs, std::move(kernel)};
    if (!stream->capture) {
      call.enqueue(*stream, kernel_work(call, device, launch, configuration.is_cooperative));
      return;
    }
    const KernelAttributes attributes{stream->window, configuration.is_cooperative ? 1 : 0, stream->priority};
    add_to_capture(call, *stream, action_of_launch(call, device, std::move(launch), arguments, attributes));
  });
}

Error launch_by_address(const LaunchConfiguration& configuration, const void* function, void** arguments) {
  const detail::KernelEntry* entry = known_entry(function);
  if (entry == nullptr) return note_result(polygpuSimErrorInvalidDeviceFunction);
  const std::size_t count = parameter_count_of(*entry);
  if (arguments == nullptr && count != 0) return note_result(polygpuSimErrorInvalidValue);
  return launch_kernel(configuration, function, needs_of(function),
                       std::unique_ptr<const Kernel>(entry->bind(function, arguments)), {arguments, count});
}

}  // namespace

Work kernel_work(Call& call, Device& device, const KernelCall& launch, bool is_cooperative) {
  const auto& [configuration, function, needs, kernel] = launch;
  const dim3 blocks = configuration.grid, threads = configuration.block;
  const std::size_t shared_bytes = configuration.shared_bytes;
  require(device.config.has_kernel_images, polygpuSimErrorNoKernelImageForDevice);
  require_launchable(call.machine, blocks, threads);
  require_buildable(call.machine, function, needs);
  require_block_within_bounds(call.machine, needs, volume_of(threads));
  require_shared_memory(needs, shared_bytes,
                        dynamic_shared_bytes_allowed(call.machine, device, function, needs));
  require(!is_cooperative ||
              volume_of(blocks) <= compute_units * resident_blocks(call.machine, device, volume_of(threads),
                                                                   needs.static_shared_bytes + shared_bytes),
          polygpuSimErrorCooperativeLaunchTooLarge);

  auto clear_shared = needs.clear_shared;
  if constexpr (is_checking) clear_shared = check::zero_shared_regions;
  const Grid grid{kernel,
                  &device,
                  blocks,
                  threads,
                  shared_bytes,
                  device.config.fill == 0 ? clear_shared : nullptr,
                  is_cooperative,
                  cores_for_kernel(call.machine.config),
                  configuration.name,
                  call.is_amd(),
                  call.machine.config.patience};
  const auto run_kernel = [grid] {
    const Error error = run(grid);
    if (error != polygpuSimSuccess) spread_kernel_fault(error);
    return error;
  };
  return {Work::Kind::compute, run_kernel, configuration.name, configuration.queued_at};
}

NodeAction kernel_action(Call& call, Device& device, const polygpuSimKernelNodeParams& kernel,
                         const KernelAttributes& attributes) {
  const detail::KernelEntry* entry = known_entry(kernel.func);
  require(entry != nullptr, polygpuSimErrorInvalidDeviceFunction);
  require(shape_fits(call.machine.limits, kernel.gridDim, kernel.blockDim));
  if (kernel.extra != nullptr) {
    require(kernel.kernelParams == nullptr);
    std::fputs("polygpu: a simulated kernel node takes its arguments in kernelParams, and not in extra\n",
               stderr);
    throw ApiError{polygpuSimErrorNotSupported};
  }
  const std::size_t count = parameter_count_of(*entry);
  require(kernel.kernelParams != nullptr || count == 0);
  const ArgumentAddresses arguments(kernel.kernelParams, count);
  require(std::ranges::count(arguments, nullptr) == 0);
  KernelCall launch{{kernel.gridDim, kernel.blockDim, kernel.sharedMemBytes},
                    kernel.func,
                    needs_of(kernel.func),
                    std::shared_ptr<const Kernel>(entry->bind(kernel.func, kernel.kernelParams))};
  launch.configuration.name = launch.needs.name;
  if constexpr (is_checking) launch.configuration.queued_at = check::current_trace();
  return action_of_launch(call, device, std::move(launch), arguments, attributes);
}

polygpuSimError_t launch(const LaunchConfiguration& configuration, const void* function,
                         const Kernel* kernel) {
  return launch_kernel(configuration, function, needs_of(function), std::unique_ptr<const Kernel>(kernel),
                       {});
}

PendingLaunch::PendingLaunch(const LaunchConfiguration& configuration, bool per_thread_stream)
    : configuration_(configuration),
      outer_(std::exchange(pending_launch, this)),
      exceptions_(std::uncaught_exceptions()) {
  const backend::Unobserved unobserved;
  if constexpr (is_checking) configuration_.queued_at = check::current_trace();
  if (per_thread_stream && configuration.stream == nullptr) configuration_.stream = polygpuSimStreamPerThread;
}

PendingLaunch::~PendingLaunch() {
  if (pending_launch != this) return;  // a kernel has completed it
  pending_launch = outer_;
  if (std::uncaught_exceptions() > exceptions_) return;
  std::fputs(
      "polygpu: a launch named a function that is not __global__, or whose file was not given to "
      "polygpu_add_sources\n",
      stderr);
  note_result(polygpuSimErrorInvalidDeviceFunction);
}

void PendingLaunch::complete(const KernelNeeds& needs, const void* function, const Kernel* kernel,
                             std::initializer_list<const void*> arguments) {
  std::unique_ptr<const Kernel> owned(kernel);
  if (pending_launch == nullptr) {
    std::fprintf(stderr, "polygpu: the kernel %s was called without <<<...>>>\n", needs.name);
    note_result(polygpuSimErrorMissingConfiguration);
    return;
  }
  PendingLaunch& pending = *pending_launch;
  pending_launch = pending.outer_;
  pending.configuration_.name = needs.name;
  launch_kernel(pending.configuration_, function, needs, std::move(owned), arguments);
}

}  // namespace polygpu::sim

using namespace polygpu::sim;

polygpuSimError_t polygpuSimLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                         std::size_t shared_bytes, polygpuSimStream_t stream) {
  return launch_by_address({grid, block, shared_bytes, stream}, kernel, arguments);
}

polygpuSimError_t polygpuSimLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block,
                                                    void** arguments, std::size_t shared_bytes,
                                                    polygpuSimStream_t stream) {
  return launch_by_address({grid, block, shared_bytes, stream, true}, kernel, arguments);
}

polygpuSimError_t polygpuSimFuncGetAttributes(polygpuSimFuncAttributes* attributes, const void* kernel) {
  return api([&](Call& call) {
    require(kernel != nullptr, polygpuSimErrorInvalidDeviceFunction);
    output(attributes) = {};
    const KernelNeeds needs = needs_of(kernel);
    attributes->sharedSizeBytes = needs.static_shared_bytes;
    attributes->constSizeBytes = needs.constant_bytes;
    attributes->maxThreadsPerBlock = static_cast<int>(max_threads_of(needs));
    attributes->numRegs = reported_registers_per_thread;
    // CUB tunes its launches by the version that its kernels were built for.
    attributes->ptxVersion = needs.architecture != 0 ? needs.architecture : call.machine.config.architecture;
    attributes->binaryVersion = call.machine.config.architecture;
    attributes->maxDynamicSharedSizeBytes =
        static_cast<int>(dynamic_shared_bytes_allowed(call.machine, call.current_device(), kernel, needs));
    attributes->preferredShmemCarveout = no_preferred_carveout;
  });
}

polygpuSimError_t polygpuSimFuncSetAttribute(const void* kernel, polygpuSimFuncAttribute attribute,
                                             int value) {
  return api([&](Call& call) {
    require(kernel != nullptr, polygpuSimErrorInvalidDeviceFunction);
    if (attribute != polygpuSimFuncAttributeMaxDynamicSharedMemorySize) return;
    const auto bytes = static_cast<std::size_t>(value);
    const KernelNeeds needs = needs_of(kernel);
    require(value >= 0);
    require_buildable(call.machine, kernel, needs);
    require_shared_memory(needs, bytes,
                          call.machine.limits.shared_bytes_on_request - needs.static_shared_bytes);
    call.current_device().context.shared_bytes_requested[kernel] = bytes;
  });
}

polygpuSimError_t polygpuSimFuncSetCacheConfig(const void* kernel, polygpuSimFuncCache /*preference*/) {
  return api([&](Call&) { require(kernel != nullptr, polygpuSimErrorInvalidDeviceFunction); });
}

polygpuSimError_t polygpuSimFuncSetSharedMemConfig(const void* kernel, polygpuSimSharedMemConfig banks) {
  if (kernel == nullptr) return note_result(polygpuSimErrorInvalidDeviceFunction);
  return polygpuSimDeviceSetSharedMemConfig(banks);
}

polygpuSimError_t polygpuSimOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                                      int threads, std::size_t shared_bytes) {
  return api([&](Call& call) {
    require(kernel != nullptr, polygpuSimErrorInvalidDeviceFunction);
    require(threads > 0);
    const Device& device = call.current_device();
    const KernelNeeds needs = needs_of(kernel);
    const bool fits = needs.static_shared_bytes <= call.machine.limits.shared_bytes &&
                      shared_bytes <= dynamic_shared_bytes_allowed(call.machine, device, kernel, needs);
    const std::uint64_t resident = resident_blocks(call.machine, device, static_cast<std::uint64_t>(threads),
                                                   needs.static_shared_bytes + shared_bytes);
    output(blocks) = fits ? static_cast<int>(resident) : 0;
  });
}

polygpuSimError_t polygpuSimOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* kernel, int threads, std::size_t shared_bytes, unsigned /*flags*/) {
  return polygpuSimOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}
