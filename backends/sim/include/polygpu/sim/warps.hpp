// The one operation that all shuffles and votes are made of: some lanes of a warp meet, and each offers a
// value.
#pragma once

#include <polygpu/sim/kernel.hpp>

#include <cstdint>

namespace polygpu::sim {

/// Some lanes of one warp, as bits.
using LaneSet = std::uint64_t;
inline constexpr LaneSet all_lanes = ~LaneSet{0};

struct WarpResult {
  std::uint64_t value;  ///< The source lane's value. As on a GPU, it is 0 if that lane took no part.
  LaneSet nonzero;      ///< The lanes whose value was not zero.
  LaneSet lanes;        ///< The lanes that took part.
};

// These return nothing, so that they can end in a tail call.

/// Meets the lanes of `mask` that have not returned. NVIDIA's lanes wait for all of them, wherever those are.
/// AMD's go on with those that reach this place together.
void meet_lanes(LaneSet mask, std::uint64_t value, int source_lane, WarpResult& result,
                BlockRunner* runner = own_runner());
/// Meets the lanes that reach this place together.
void meet_present_lanes(WarpResult& result, BlockRunner* runner = own_runner());

[[gnu::always_inline]] inline WarpResult warp_exchange(LaneSet mask, std::uint64_t value, int source_lane) {
  WarpResult result;
  meet_lanes(mask, value, source_lane, result);
  return result;
}

[[gnu::always_inline]] inline LaneSet present_lanes() {
  WarpResult result;
  meet_present_lanes(result);
  return result.lanes;
}

/// The rewriter puts this round a mask that CUDA code gets on a warp of 32.
constexpr unsigned in_32_bits(unsigned long long mask) { return static_cast<unsigned>(mask); }
/// What a program's own overload returns.
template <class Other>
constexpr Other in_32_bits(Other value) {
  return value;
}

}  // namespace polygpu::sim
