// Carries out moves between the shards of arrays. The moves are those with an end in this process, and every
// process lists those between two ranks in the same order.
#pragma once

#include <polygpu/detail/nd_core.hpp>

#include <span>
#include <vector>

namespace polygpu::detail {

/// Each destination's kernel reads its sources in place. The caller joins the streams before and after.
void move_boxes_directly(std::span<const BoxMove> moves, const NdCore& from, const NdCore& to);

/// Packs the boxes into one message for each pair of ranks, on streams that are in order with the arrays'
/// own.
void move_boxes_in_messages(std::span<const BoxMove> moves, const NdCore& from, const NdCore& to,
                            const std::vector<Stream>& streams);

}  // namespace polygpu::detail
