#include "collectives/ghosts/ghost_part.hpp"

#include <polygpu/copy.hpp>
#include <polygpu/launch_shape.hpp>

#include "collectives/ghosts/ghost_kernels.hpp"
#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {
namespace {

DeviceBuffer<std::size_t> upload_indices(const StreamAt& stream, const IndexList& indices) {
  DeviceBuffer<std::size_t> table(stream, indices.size());
  copy(stream, indices, table);
  return table;
}

}  // namespace

GhostPart::GhostPart(const StreamAt& stream, std::size_t owned, std::size_t ghosts, const IndexList& packed,
                     const IndexList& ghost_of_arrival)
    : GhostPart(stream, owned, ghosts, packed, ghost_of_arrival, plan_sums(packed)) {}

GhostPart::GhostPart(const StreamAt& stream, std::size_t owned, std::size_t ghosts, const IndexList& packed,
                     const IndexList& ghost_of_arrival, const GhostSums& sums)
    : owned_size(owned),
      ghost_size(ghosts),
      packed_(upload_indices(stream, packed)),
      ghost_of_arrival_(upload_indices(stream, ghost_of_arrival)),
      sum_elements_(upload_indices(stream, sums.elements)),
      sum_starts_(upload_indices(stream, sums.starts)),
      sum_terms_(upload_indices(stream, sums.terms)) {
  stream.stream.synchronize(stream.where);
}

void GhostPart::find_scratch(const StreamAt& stream, Memory& memory) {
  const std::size_t packed_bytes = packed_.size() * memory.type.bytes;
  const std::size_t arrivals_start = divide_up(packed_bytes, buffer_alignment) * buffer_alignment;
  const std::size_t arrivals_bytes = ghost_of_arrival_.size() * memory.type.bytes;
  const auto allocate_scratch = [&] {
    return DeviceBuffer<std::byte>(stream, arrivals_start + arrivals_bytes);
  };
  DeviceSpan<std::byte> scratch;
  if (state_of(stream.stream).is_capturing()) {
    // A graph may be launched on any stream, so it gets memory of its own, which it keeps alive.
    scratch = allocate_scratch().span();
  } else {
    DeviceBuffer<std::byte>& kept = scratch_.find_or_make(stream.stream, allocate_scratch);
    if (kept.size() < arrivals_start + arrivals_bytes) kept = allocate_scratch();
    scratch = kept.span();
  }
  const DeviceSpan<std::byte> packed = scratch.subspan(0, packed_bytes);
  const DeviceSpan<std::byte> arrivals = scratch.subspan(arrivals_start, arrivals_bytes);
  memory.packed = region_of(packed);
  memory.arrivals = ghost_of_arrival_.empty() ? memory.ghosts : region_of(arrivals);
}

void GhostPart::pack_owned(const StreamAt& stream, const Memory& memory) const {
  launch_packing(stream, memory.type.bytes, packed_, memory.owned, memory.packed);
}

void GhostPart::unpack_ghosts(const StreamAt& stream, const Memory& memory) const {
  launch_unpacking(stream, memory.type.bytes, ghost_of_arrival_, memory.arrivals, memory.ghosts);
}

void GhostPart::pack_ghosts(const StreamAt& stream, const Memory& memory) const {
  launch_packing(stream, memory.type.bytes, ghost_of_arrival_, memory.ghosts, memory.arrivals);
}

void GhostPart::add_to_owned(const StreamAt& stream, const Memory& memory) const {
  launch_ghost_sums(stream, memory.type.number, {sum_elements_, sum_starts_, sum_terms_}, memory.packed,
                    memory.owned);
}

}  // namespace polygpu::detail
