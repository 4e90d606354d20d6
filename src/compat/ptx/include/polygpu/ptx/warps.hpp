// Shuffles, votes and the like, among the 32 lanes that PTX takes for a warp.
#pragma once

#include <polygpu/port/warp_operations.hpp>
#include <polygpu/ptx/integers.hpp>
#include <polygpu/ptx/threads.hpp>

namespace polygpu::port::ptx {

inline constexpr u32 whole_warp = ~0U;

/// Where the thread's warp starts in its wavefront: 0 or 32.
__device__ inline u32 first_lane_of_warp() { return static_cast<u32>(warp::own_lane()) & warp_size; }
__device__ inline warp::Lanes in_wavefront(u32 lanes) { return warp::Mask{lanes} << first_lane_of_warp(); }
__device__ inline u32 in_warp(warp::Mask lanes) { return static_cast<u32>(lanes >> first_lane_of_warp()); }

template <class T>
__device__ T from_lane(u32 lane, const T& value, u32 members = whole_warp) {
  return warp::read(in_wavefront(members), value, static_cast<int>(first_lane_of_warp() + lane));
}

__device__ inline u32 lanes_where(bool vote, u32 members) {
  return in_warp(warp::ballot_sync(in_wavefront(members), vote));
}
__device__ inline u32 active_lanes() { return in_warp(warp::activemask()); }
__device__ inline void warp_barrier(u32 members) { warp::syncwarp(in_wavefront(members)); }

/// The low bits of `bounds` are the last lane that may be read, or the first for `up`. Its second byte has
/// the bits that tell segments of the warp apart. A lane whose source is out of bounds keeps its own value.
template <Shuffle shuffle, class T>
__device__ WithPredicate<T> shuffled(T value, u32 lane_or_distance, u32 bounds, u32 members) {
  const auto own = static_cast<s32>(own_lane());
  const auto given = static_cast<s32>(lane_or_distance % warp_size);
  const auto segment_bits = static_cast<s32>((bounds >> 8) % warp_size);
  const s32 segment = own & segment_bits;
  const s32 bound = segment | (static_cast<s32>(bounds % warp_size) & ~segment_bits);

  s32 source = segment | (given & ~segment_bits);
  if constexpr (shuffle == Shuffle::up) source = own - given;
  if constexpr (shuffle == Shuffle::down) source = own + given;
  if constexpr (shuffle == Shuffle::bfly) source = own ^ given;
  const bool is_in_bounds = shuffle == Shuffle::up ? source >= bound : source <= bound;
  return {from_lane(static_cast<u32>(is_in_bounds ? source : own), value, members), is_in_bounds};
}

template <Vote vote, class T>
__device__ T voted(bool own, u32 members) {
  if constexpr (vote == Vote::all) return lanes_where(!own, members) == 0;
  const u32 ayes = lanes_where(own, members);
  if constexpr (vote == Vote::uni) return lanes_where(!own, members) == 0 || ayes == 0;
  return static_cast<T>(ayes);
}

template <class T>
__device__ u32 lanes_with_same(T value, u32 members) {
  return in_warp(warp::match_any_sync(in_wavefront(members), value));
}

template <class T>
__device__ WithPredicate<u32> lanes_if_all_same(T value, u32 members) {
  int are_all_same = 0;
  const u32 lanes = in_warp(warp::match_all_sync(in_wavefront(members), value, &are_all_same));
  return {lanes, are_all_same != 0};
}

template <Operation operation, class T>
__device__ T reduced(T value, u32 members) {
  return warp::reduce(in_wavefront(members), value, [](T x, T y) { return combined<operation>(x, y); });
}

/// The first lane, and whether it is this one.
__device__ inline WithPredicate<u32> elected(u32 members) {
  const auto leader = static_cast<u32>(__builtin_ctz(lanes_where(true, members)));
  return {leader, leader == own_lane()};
}

}  // namespace polygpu::port::ptx
