#pragma once

#include <polygpu/detail/grid.hpp>
#include <polygpu/stream.hpp>

#include <cstddef>
#include <span>

namespace polygpu::detail {

/// A box between two memories that one device can reach. The source's strides may be zero or negative.
struct BoxCopy {
  const std::byte* from;
  Placement source;
  std::byte* to;
  Placement destination;
  Coordinates extents;
};

/// Queues the copies in no particular order, with few launches.
void launch_box_copies(const Stream& stream, std::span<const BoxCopy> copies, std::size_t element_bytes);

}  // namespace polygpu::detail
