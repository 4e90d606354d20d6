// Warp operations that are right at 32 and at 64 lanes. Every lane of the warp that has not returned must
// make the same call. Values may be of any trivially copyable type.
#pragma once

#include <polygpu/annotations.hpp>
#include <polygpu/backend/kernel_language.hpp>

#include <cstdint>
#include <type_traits>

namespace polygpu::warp {

/// A bit for each lane, lane 0 lowest.
using LaneMask = std::uint64_t;

/// The number of lanes in a warp: 32 or 64.
POLYGPU_DEVICE inline int size() { return detail::warp_width(); }

namespace detail {
POLYGPU_DEVICE inline int thread_in_block() {
  return static_cast<int>(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
}
}  // namespace detail

/// The calling thread's place in its warp.
POLYGPU_DEVICE inline int lane() { return detail::thread_in_block() & (size() - 1); }
/// The warp's place in its block.
POLYGPU_DEVICE inline int index() { return detail::thread_in_block() / size(); }

/// Waits for the other lanes, and orders their accesses to memory.
POLYGPU_DEVICE inline void synchronize() { polygpu::detail::warp_barrier(); }

/// The lanes whose `vote` is true.
POLYGPU_DEVICE inline LaneMask ballot(bool vote) { return polygpu::detail::warp_vote(vote); }
POLYGPU_DEVICE inline bool any(bool vote) { return ballot(vote) != 0; }
POLYGPU_DEVICE inline bool all(bool vote) { return ballot(!vote) == 0; }

/// How many lanes a mask holds.
POLYGPU_DEVICE inline int count(LaneMask lanes) {
  // A population count: it sums the bits in twos, then in fours, then in bytes, and then all bytes into the
  // top one.
  lanes -= (lanes >> 1) & 0x5555555555555555U;
  lanes = (lanes & 0x3333333333333333U) + ((lanes >> 2) & 0x3333333333333333U);
  return static_cast<int>((((lanes + (lanes >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U) >> 56);
}

/// The value of another lane, which must be taking part.
template <class T>
POLYGPU_DEVICE T shuffle(T value, int source_lane) {
  static_assert(std::is_trivially_copyable_v<T>);
  constexpr unsigned word_bytes = sizeof(std::uint32_t);  // The hardware shuffles one such word at a time.
  std::uint32_t words[(sizeof(T) + word_bytes - 1) / word_bytes] = {};
  __builtin_memcpy(words, &value, sizeof value);
  POLYGPU_UNROLL
  for (std::uint32_t& word : words) word = polygpu::detail::warp_read(word, source_lane);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

/// The value of the lane `distance` higher, or the caller's own if that is outside the warp.
template <class T>
POLYGPU_DEVICE T shuffle_down(T value, int distance) {
  return shuffle(value, lane() + distance < size() ? lane() + distance : lane());
}

/// The value of the lane `distance` lower, or the caller's own if that is outside the warp.
template <class T>
POLYGPU_DEVICE T shuffle_up(T value, int distance) {
  return shuffle(value, lane() >= distance ? lane() - distance : lane());
}

/// The value of the lane whose number is the caller's with `lane_bits` flipped.
template <class T>
POLYGPU_DEVICE T shuffle_xor(T value, int lane_bits) {
  return shuffle(value, lane() ^ lane_bits);
}

namespace detail {
inline constexpr int lane_mask_bits = 64;

/// The highest lane of `lanes`, which is not empty. It sets every bit below the highest, and counts them.
POLYGPU_DEVICE inline int highest(LaneMask lanes) {
  POLYGPU_UNROLL
  for (int shift = 1; shift < lane_mask_bits; shift *= 2) lanes |= lanes >> shift;
  return count(lanes) - 1;
}
}  // namespace detail

/// Combines the values of the lanes up to the caller's, in their order, with an associative `combine`. Lanes
/// that have returned, or that a partial warp lacks, are left out.
template <class T, class Combine>
POLYGPU_DEVICE T inclusive_scan(T value, Combine combine) {
  const LaneMask below = ballot(true) & ((LaneMask{1} << lane()) - 1);
  // Each round doubles the run of lanes that a lane has combined; `source` is the lane just before that run.
  int source = below != 0 ? detail::highest(below) : -1;
  for (int covered = 1; covered < size(); covered *= 2) {
    const int from = source >= 0 ? source : lane();
    const T earlier = shuffle(value, from);
    const int next_source = shuffle(source, from);
    if (source >= 0) value = combine(earlier, value);
    source = next_source;
  }
  return value;
}

/// Combines `first` with the values of the lanes before the caller's, as inclusive_scan does.
template <class T, class Combine>
POLYGPU_DEVICE T exclusive_scan(T value, T first, Combine combine) {
  const LaneMask below = ballot(true) & ((LaneMask{1} << lane()) - 1);
  const T earlier =
      shuffle(warp::inclusive_scan(value, combine), below != 0 ? detail::highest(below) : lane());
  if (below == 0) return first;
  return combine(first, earlier);
}

/// Combines all the lanes' values, as inclusive_scan does, and gives every lane the result.
template <class T, class Combine>
POLYGPU_DEVICE T reduce(T value, Combine combine) {
  const LaneMask lanes = ballot(true);
  const LaneMask whole_warp = ~LaneMask{0} >> (detail::lane_mask_bits - size());
  // The butterfly below needs every lane. With gaps, the highest lane's scan is the result.
  if (lanes != whole_warp) return shuffle(warp::inclusive_scan(value, combine), detail::highest(lanes));
  for (int distance = 1; distance < size(); distance *= 2) {
    const T other = shuffle_xor(value, distance);
    value = (lane() & distance) == 0 ? combine(value, other) : combine(other, value);
  }
  return value;
}

/// Gives every lane the sum of all the lanes' values.
template <class T>
POLYGPU_DEVICE T sum(T value) {
  return warp::reduce(value, [](const T& left, const T& right) { return left + right; });
}

}  // namespace polygpu::warp
