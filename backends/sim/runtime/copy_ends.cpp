#include "sim/runtime/copy_ends.hpp"

namespace polygpu::sim {

void note_row_accesses(const CopyEnd& end, CopyExtent shape, check::AccessKind how) {
  if constexpr (is_checking) {
    if (!end.allocation) return;
    if (end.pitch == shape.width && shape.depth == 1) shape = {shape.width * shape.height, 1, 1};
    for_each_copy_row(
        shape, [&](std::size_t y, std::size_t z) { check::note_access(end.row(y, z), shape.width, how); });
  }
}

void locate_and_validate(Call& call, [[maybe_unused]] const Stream& stream, CopyEnd& end, CopyExtent shape,
                         check::AccessKind how) {
  require(end.data != nullptr);
  require(end.pitch >= shape.width, polygpuSimErrorInvalidPitchValue);
  require(shape.depth == 1 || end.slice_pitch >= saturating_product(shape.height, end.pitch));
  const std::size_t slices = saturating_product(shape.depth - 1, end.slice_pitch);
  const std::size_t rows = saturating_product(shape.height - 1, end.pitch);
  require((slices | rows | shape.width) < SIZE_MAX / 4);  // so that their sum cannot overflow
  end.allocation = call.machine.memory.find(end.data);
  const std::size_t bytes = slices + rows + shape.width;
  if (end.allocation && end.allocation->is_virtual()) {
    require(call.machine.memory.is_granted(end.data, bytes, how == check::AccessKind::write));
    return require_healthy(end.allocation->device);
  }
  const bool is_inside = end.allocation && end.allocation->covers(end.data, bytes);
  if constexpr (is_checking)
    require(is_inside || !check::report_if_stray(stream, "copy or fill", end.data, bytes, how));
  require(is_inside || !end.allocation);
  if (end.on_device()) require_healthy(end.allocation->device);
}

}  // namespace polygpu::sim
