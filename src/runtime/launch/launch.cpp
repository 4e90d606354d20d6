// The part of launch() and transform() that needs no device compiler.
#include "runtime/launch/launch.hpp"

#include <polygpu/detail/launch.hpp>
#include <polygpu/units.hpp>

#include <cstdint>
#include <limits>

#include "runtime/device/device_state.hpp"
#include "runtime/memory/regions.hpp"
#include "runtime/stream/stream_state.hpp"
#include "runtime/trace/trace.hpp"
#include "seam/modules.hpp"

namespace polygpu::detail {
namespace {

std::string describe_extent(Extent size) { return text::concat(size.x, " x ", size.y, " x ", size.z); }

bool is_extent_within(Extent size, Extent limit) {
  return size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

}  // namespace

bool check_shape(const Operation& operation, const LaunchShape& shape) {
  const DeviceProperties& limits = operation.device().properties;
  const auto& [grid, block, shared_bytes] = shape;
  const std::size_t threads = block.x * block.y * block.z;
  if (!is_extent_within(block, limits.max_block) || threads == 0 || threads > limits.max_block_threads) {
    operation.reject("a block of ", describe_extent(block), " threads is not possible: it needs from 1 to ",
                     limits.max_block_threads, " in all, within ", describe_extent(limits.max_block));
  }
  if (!is_extent_within(grid, limits.max_grid))
    operation.reject("a grid of ", describe_extent(grid), " blocks exceeds the limit of ",
                     describe_extent(limits.max_grid));
  // Refused on every backend, so that what runs on one vendor's GPUs runs on the other's.
  if (grid.x * block.x > std::numeric_limits<std::uint32_t>::max()) {
    operation.reject(
        grid.x, " blocks of ", block.x,
        " threads reach 2^32 in x, which AMD GPUs refuse; use parallel_for or a loop in the kernel");
  }
  if (shared_bytes > limits.max_shared_bytes) {
    operation.reject(shared_bytes, " bytes of shared memory exceed the limit of ",
                     format_bytes(limits.max_shared_bytes));
  }
  return grid.x != 0 && grid.y != 0 && grid.z != 0;
}

void launch(const StreamAt& stream, const LaunchShape& shape, const KernelEntry& kernel, void** arguments) {
  LoadedKernel none{.is_known = true};
  launch_again(stream, shape, kernel, arguments, none);
}

void launch_again(const StreamAt& stream, const LaunchShape& shape, const KernelEntry& kernel,
                  void** arguments, LoadedKernel& loaded) {
  const Call call("launch", stream);
  if (!check_shape(call, shape)) return;
  if (shape.shared_bytes != 0) call.check(backend::allow_shared_memory(kernel, shape.shared_bytes));
  StreamState& queue = state_of(stream.stream);
  queue.require_recorded_if_due(call);
  const trace::Work traced(queue, [&] { return trace::kernel_label(kernel, shape, queue.handle); });
  if (!loaded.is_known) loaded = {.is_known = true, .function = backend::find_function(kernel)};
  // After a failure the runtime is asked too. It starts a thread's context, and tells better what is wrong.
  const auto function = static_cast<backend::Function>(loaded.function);
  if (function != nullptr && backend::launch(function, shape, arguments, queue.handle).ok()) return;
  call.check(backend::launch(kernel, shape, arguments, queue.handle));
}

void check_transform(const StreamAt& stream, const TransformOperand& output,
                     std::initializer_list<TransformOperand> inputs) {
  const Operation operation("transform", stream);
  for (int number = 1; const auto& [size, region] : inputs) {
    if (size != output.size)
      operation.reject("input ", number, " has ", size, " elements but the output has ", output.size);
    const bool is_in_place = region.data == output.region.data && region.bytes() == output.region.bytes();
    if (!is_in_place && overlap(region, output.region))
      operation.reject("input ", number, " partly overlaps the output");
    ++number;
  }
}

}  // namespace polygpu::detail
