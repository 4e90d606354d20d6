// Reductions and scans over the threads of a block, of any shape, that are right at 32 and at 64 lanes. Every
// thread of the block must make the same call, so none may have returned. Each call is also a barrier. Values
// may be of any trivially copyable type, and `combine` must be associative. They are combined in the threads'
// order.
#pragma once

#include <polygpu/kernel/warp.hpp>

#include <algorithm>

namespace polygpu {

namespace detail {

/// Room for values whose constructors must not run, as in shared memory.
template <class T, int count>
struct Uninitialized {
  POLYGPU_DEVICE T& operator[](int index) { return reinterpret_cast<T*>(bytes)[index]; }

  alignas(T) unsigned char bytes[sizeof(T) * count];
};

}  // namespace detail

namespace block {

/// The number of threads in the block.
POLYGPU_DEVICE inline int size() { return static_cast<int>(blockDim.x * blockDim.y * blockDim.z); }
/// The calling thread's place in the block, where x counts fastest.
POLYGPU_DEVICE inline int thread() { return warp::detail::thread_in_block(); }

namespace detail {

inline constexpr int max_warps = 32;
inline constexpr int max_bytes_of_totals = 2048;

POLYGPU_DEVICE inline int warp_count() { return (size() + warp::size() - 1) / warp::size(); }

/// Combines the totals of the block's first `warps` warps. The last lane of each warp gives its total.
template <class T, class Combine>
POLYGPU_DEVICE T combine_warps(const T& warp_total, int warps, Combine& combine) {
  // Large values take turns in shared memory.
  constexpr int at_once = std::clamp(max_bytes_of_totals / int{sizeof(T)}, 1, max_warps);
  __shared__ polygpu::detail::Uninitialized<T, at_once> totals;
  const bool is_last_lane = warp::lane() == warp::size() - 1 || thread() == size() - 1;
  T combined = warp_total;
  for (int first = 0; first < (at_once == max_warps ? 1 : warp_count()); first += at_once) {
    if (is_last_lane && warp::index() / at_once * at_once == first)
      totals[warp::index() - first] = warp_total;
    __syncthreads();
    if (first == 0) combined = totals[0];
    for (int other = first == 0 ? 1 : 0; other < at_once && first + other < warps; ++other)
      combined = combine(combined, totals[other]);
    __syncthreads();  // The next turn or call overwrites the totals.
  }
  return combined;
}

}  // namespace detail

/// Combines all the threads' values, and gives every thread the result.
template <class T, class Combine>
POLYGPU_DEVICE T reduce(T value, Combine combine) {
  return detail::combine_warps(warp::reduce(value, combine), detail::warp_count(), combine);
}

/// Gives every thread the sum of all the threads' values.
template <class T>
POLYGPU_DEVICE T sum(T value) {
  return block::reduce(value, [](const T& left, const T& right) { return left + right; });
}

/// Combines the values of the threads up to the caller's.
template <class T, class Combine>
POLYGPU_DEVICE T inclusive_scan(T value, Combine combine) {
  const T in_warp = warp::inclusive_scan(value, combine);
  const T earlier_warps = detail::combine_warps(in_warp, warp::index(), combine);
  if (warp::index() == 0) return in_warp;
  return combine(earlier_warps, in_warp);
}

/// Combines `first` with the values of the threads before the caller's.
template <class T, class Combine>
POLYGPU_DEVICE T exclusive_scan(T value, T first, Combine combine) {
  const T in_warp = warp::inclusive_scan(value, combine);
  const T earlier_lanes = warp::shuffle_up(in_warp, 1);
  const T earlier_warps = detail::combine_warps(in_warp, warp::index(), combine);
  if (warp::index() != 0) first = combine(first, earlier_warps);
  if (warp::lane() != 0) first = combine(first, earlier_lanes);
  return first;
}

}  // namespace block
}  // namespace polygpu
