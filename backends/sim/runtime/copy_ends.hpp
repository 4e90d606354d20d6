// The memory that a copy or a fill reads and writes.
#pragma once

#include "sim/check/runtime.hpp"
#include "sim/machine/machine.hpp"

namespace polygpu::sim {

using CopyExtent = polygpuSimExtent;  ///< Its width is in bytes.

/// The blocking calls return when the host's side is done, and so at once if both ends are on devices.
enum class CopyReturns : std::uint8_t { at_once, when_host_is_done };

/// One end of a copy.
struct CopyEnd {
  std::byte* data;
  std::size_t pitch;
  std::size_t slice_pitch;
  AddressSpace::Entry allocation{};  ///< Null for pageable memory.

  [[nodiscard]] bool on_device() const { return allocation && allocation->is_on_device(); }
  [[nodiscard]] const Device* owner() const { return on_device() ? &allocation->device : nullptr; }
  /// Managed memory is on neither side.
  [[nodiscard]] bool on_host() const { return !allocation || allocation->type() == polygpuSimMemoryTypeHost; }
  [[nodiscard]] std::byte* row(std::size_t y, std::size_t z) const {
    return data + z * slice_pitch + y * pitch;
  }
};

inline CopyEnd copy_end_at(const void* address, std::size_t pitch) {
  return {static_cast<std::byte*>(const_cast<void*>(address)), pitch, 0};
}

inline CopyEnd copy_end_at(polygpuSimPitchedPtr memory, polygpuSimPos position = {}) {
  CopyEnd end{static_cast<std::byte*>(memory.ptr), memory.pitch, memory.pitch * memory.ysize};
  if (end.data != nullptr) end.data = end.row(position.y, position.z) + position.x;
  return end;
}

inline bool is_empty_extent(CopyExtent shape) {
  return shape.width == 0 || shape.height == 0 || shape.depth == 0;
}

template <class Visit>
void for_each_copy_row(CopyExtent shape, const Visit& visit) {
  for (std::size_t z = 0; z < shape.depth; ++z) {
    for (std::size_t y = 0; y < shape.height; ++y) visit(y, z);
  }
}

/// Tells the checker of the rows that a copy or a fill reads or writes.
void note_row_accesses(const CopyEnd& end, CopyExtent shape, check::AccessKind how);
/// Finds the end's allocation, and refuses an end that is malformed or leaves it.
void locate_and_validate(Call& call, const Stream& stream, CopyEnd& end, CopyExtent shape,
                         check::AccessKind how);

}  // namespace polygpu::sim
