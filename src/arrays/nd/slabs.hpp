// Moves a shard's points to and from the host, a slab at a time, so that the host needs little memory. On the
// host they are part of a larger box that has no gaps, such as a file.
#pragma once

#include <polygpu/detail/nd_core.hpp>

#include <cstddef>
#include <functional>
#include <span>

namespace polygpu::detail {

/// Gets points that follow one another in the host's box, from its element `first` on.
using VisitRun = std::function<void(std::size_t first, std::span<std::byte> run)>;

/// Shows all of a shard's points to `visit`. In `dense` the last axis is the fastest.
void read_shard(const NdCore& array, std::size_t place, const Box& dense, const VisitRun& visit);
/// Has `visit` fill in all of a shard's points.
void write_shard(const NdCore& array, std::size_t place, const Box& dense, bool is_last_axis_fastest,
                 const VisitRun& visit);

}  // namespace polygpu::detail
