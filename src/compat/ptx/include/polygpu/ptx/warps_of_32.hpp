// CUDA's warp functions as PTX has them: each half of a wavefront of 64 lanes is a warp of its own. The
// rewriter gives them to Thrust, CUB and libcu++, which mix them with PTX and know no other width.
#pragma once

#include <polygpu/ptx/warps.hpp>

inline unsigned __activemask_of_32() { return polygpu::port::ptx::active_lanes(); }
inline void __syncwarp_of_32(unsigned lanes = ~0U) { polygpu::port::ptx::warp_barrier(lanes); }

inline unsigned __ballot_sync_of_32(unsigned lanes, int vote) {
  return polygpu::port::ptx::lanes_where(vote != 0, lanes);
}
inline int __any_sync_of_32(unsigned lanes, int vote) { return __ballot_sync_of_32(lanes, vote) != 0; }
inline int __all_sync_of_32(unsigned lanes, int vote) { return __ballot_sync_of_32(lanes, vote == 0) == 0; }

template <class T>
unsigned __match_any_sync_of_32(unsigned lanes, T value) {
  return polygpu::port::ptx::lanes_with_same(value, lanes);
}

template <class T>
unsigned __match_all_sync_of_32(unsigned lanes, T value, int* all_match) {
  const auto [same, are_all_same] = polygpu::port::ptx::lanes_if_all_same(value, lanes);
  *all_match = are_all_same;
  return same;
}

// A shuffle of that width stays within its half, and so does a reduction over these lanes.
#define POLYGPU_SHUFFLE(name)                                                                              \
  template <class T, class Lane>                                                                           \
  auto name##_of_32(unsigned lanes, T value, Lane lane, int width = 32) {                                  \
    return name(polygpu::port::warp::Mask{lanes} << polygpu::port::ptx::first_lane_of_warp(), value, lane, \
                width);                                                                                    \
  }
#define POLYGPU_REDUCTION(name)                                                                        \
  template <class T>                                                                                   \
  auto name##_of_32(unsigned lanes, T value) {                                                         \
    return name(polygpu::port::warp::Mask{lanes} << polygpu::port::ptx::first_lane_of_warp(), +value); \
  }
POLYGPU_SHUFFLE(__shfl_sync)
POLYGPU_SHUFFLE(__shfl_up_sync)
POLYGPU_SHUFFLE(__shfl_down_sync)
POLYGPU_SHUFFLE(__shfl_xor_sync)
POLYGPU_REDUCTION(__reduce_add_sync)
POLYGPU_REDUCTION(__reduce_min_sync)
POLYGPU_REDUCTION(__reduce_max_sync)
POLYGPU_REDUCTION(__reduce_and_sync)
POLYGPU_REDUCTION(__reduce_or_sync)
POLYGPU_REDUCTION(__reduce_xor_sync)
#undef POLYGPU_SHUFFLE
#undef POLYGPU_REDUCTION
