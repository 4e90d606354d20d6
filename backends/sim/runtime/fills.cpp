// Runtime calls: fills.
#include <cstring>

#include "sim/runtime/copy_ends.hpp"
#include "sim/runtime/graphs/actions.hpp"

using namespace polygpu::sim;

namespace {

Work fill_work(const CopyEnd& target, CopyExtent shape, unsigned value, std::size_t element_bytes) {
  const auto fill_row = [=](std::size_t y, std::size_t z) {
    std::byte* row = target.row(y, z);
    if (element_bytes == 1) {
      std::memset(row, static_cast<int>(value), shape.width);
      return;
    }
    for (std::size_t at = 0; at < shape.width; at += element_bytes)
      std::memcpy(row + at, &value, element_bytes);
  };
  return {Work::Kind::transfer,
          [=] {
            note_row_accesses(target, shape, check::AccessKind::write);
            for_each_copy_row(shape, fill_row);
            return polygpuSimSuccess;
          },
          "fill"};
}

/// A node's parameters have no room for gaps between slices, so such slices get a node each.
void capture_fill(Call& call, Stream& stream, const CopyEnd& target, unsigned char value, CopyExtent shape) {
  if (target.slice_pitch == shape.height * target.pitch) shape = {shape.width, shape.height * shape.depth, 1};
  for (std::size_t z = 0; z < shape.depth; ++z) {
    const polygpuSimMemsetParams fill{
        target.row(0, z), shape.height > 1 ? target.pitch : 0, value, 1, shape.width, shape.height};
    add_to_capture(call, stream, fill_action(call, stream.device, fill));
  }
}

polygpuSimError_t run_fill_call(CopyEnd target, int value, CopyExtent shape, polygpuSimStream_t stream,
                                CopyReturns returns) {
  return api([&](Call& call) {
    if (returns == CopyReturns::when_host_is_done) call.require_no_capture_on_amd();
    const auto queue = call.stream(stream);
    if (is_empty_extent(shape)) return;
    require(target.pitch >= shape.width || !call.is_amd());
    locate_and_validate(call, *queue, target, shape, check::AccessKind::write);
    require(target.allocation != nullptr);
    if (queue->capture) {
      capture_fill(call, *queue, target, static_cast<unsigned char>(value), shape);
    } else {
      call.enqueue(*queue, fill_work(target, shape, static_cast<unsigned>(value), 1));
    }
    // HIP also waits for a fill that does not begin where its allocation does.
    const bool is_awaited = !target.on_device() || (call.is_amd() && target.data != target.allocation->data);
    if (returns == CopyReturns::when_host_is_done && is_awaited) call.synchronize(*queue);
  });
}

}  // namespace

NodeAction polygpu::sim::fill_action(Call& call, Device& device, const polygpuSimMemsetParams& fill) {
  const std::size_t element_bytes = fill.elementSize;
  require(element_bytes == 1 || element_bytes == 2 || element_bytes == 4);
  const CopyExtent shape{saturating_product(fill.width, element_bytes), fill.height, 1};
  CopyEnd target = copy_end_at(fill.dst, fill.height > 1 ? fill.pitch : shape.width);
  require(!is_empty_extent(shape) && target.pitch >= shape.width);
  require((reinterpret_cast<std::uintptr_t>(fill.dst) | target.pitch) % element_bytes == 0);
  locate_and_validate(call, *device.null_stream, target, shape, check::AccessKind::write);
  require(target.allocation != nullptr);
  NodeAction action(polygpuSimGraphNodeTypeMemset, device,
                    fill_work(target, shape, fill.value, element_bytes));
  action.parameters.memset = fill;
  action.ends = {target.owner(), nullptr};
  return action;
}

polygpuSimError_t polygpuSimMemset(void* memory, int value, std::size_t bytes) {
  return polygpuSimMemset2D(memory, bytes, value, bytes, 1);
}

polygpuSimError_t polygpuSimMemsetAsync(void* memory, int value, std::size_t bytes,
                                        polygpuSimStream_t stream) {
  return polygpuSimMemset2DAsync(memory, bytes, value, bytes, 1, stream);
}

polygpuSimError_t polygpuSimMemset2D(void* memory, std::size_t pitch, int value, std::size_t row_bytes,
                                     std::size_t rows) {
  return run_fill_call(copy_end_at(memory, pitch), value, {row_bytes, rows, 1}, nullptr,
                       CopyReturns::when_host_is_done);
}

polygpuSimError_t polygpuSimMemset2DAsync(void* memory, std::size_t pitch, int value, std::size_t row_bytes,
                                          std::size_t rows, polygpuSimStream_t stream) {
  return run_fill_call(copy_end_at(memory, pitch), value, {row_bytes, rows, 1}, stream, CopyReturns::at_once);
}

polygpuSimError_t polygpuSimMemset3D(polygpuSimPitchedPtr memory, int value, polygpuSimExtent extent) {
  return run_fill_call(copy_end_at(memory), value, extent, nullptr, CopyReturns::when_host_is_done);
}

polygpuSimError_t polygpuSimMemset3DAsync(polygpuSimPitchedPtr memory, int value, polygpuSimExtent extent,
                                          polygpuSimStream_t stream) {
  return run_fill_call(copy_end_at(memory), value, extent, stream, CopyReturns::at_once);
}
