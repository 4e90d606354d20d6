// The kernels of a ghost exchange. All their memory is on the stream's device. They declare the use of their
// tables, and the caller that of the regions.
#pragma once

#include <polygpu/detail/collective.hpp>
#include <polygpu/span.hpp>

#include <cstddef>

namespace polygpu::detail {

using IndexTable = DeviceSpan<const std::size_t>;

/// packed[i] = scattered[indices[i]]
void launch_packing(const StreamAt& stream, std::size_t element_bytes, IndexTable indices,
                    const Region& scattered, const Region& packed);
/// scattered[indices[i]] = packed[i], where no index is repeated.
void launch_unpacking(const StreamAt& stream, std::size_t element_bytes, IndexTable indices,
                      const Region& packed, const Region& scattered);

/// The lists of a GhostSums, on a device.
struct SumTables {
  IndexTable elements;
  IndexTable starts;
  IndexTable terms;
};

/// Adds each owned element's terms to it, one after another.
void launch_ghost_sums(const StreamAt& stream, Number type, const SumTables& tables, const Region& packed,
                       const Region& owned);

}  // namespace polygpu::detail
