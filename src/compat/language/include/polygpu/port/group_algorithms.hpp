// What the threads of a cooperative group compute together: reductions, scans, and calls that one makes for
// all.
#pragma once

#include <polygpu/port/groups.hpp>

namespace cooperative_groups {

#define POLYGPU_OPERATION(name, result)                                \
  template <class T>                                                   \
  struct name {                                                        \
    __device__ T operator()(T one, T other) const { return (result); } \
  };
POLYGPU_OPERATION(plus, one + other)
POLYGPU_OPERATION(less, other < one ? other : one)
POLYGPU_OPERATION(greater, one < other ? other : one)
POLYGPU_OPERATION(bit_and, one& other)
POLYGPU_OPERATION(bit_or, one | other)
POLYGPU_OPERATION(bit_xor, one ^ other)
#undef POLYGPU_OPERATION

// ---- Over lanes

template <class T, class Combine = plus<T>>
__device__ T inclusive_scan(const coalesced_group& group, T value, Combine combine = {}) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    const T earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(earlier, value);
  }
  return value;
}

template <class T, class Combine = plus<T>>
__device__ T exclusive_scan(const coalesced_group& group, T value, Combine combine = {}) {
  const T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? T{} : earlier;
}

template <class T, class Combine>
__device__ T reduce(const coalesced_group& group, T value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

// ---- Over a tile that may have several warps

namespace details {

template <class T>
struct Scanned {
  T inclusive, exclusive, total;
};

template <class T, class Combine>
__device__ Scanned<T> scan_of_warps(const WideTile& tile, T value, Combine combine) {
  const coalesced_group own_warp(lanes_below(warpSize));
  const T in_warp = cooperative_groups::inclusive_scan(own_warp, value, combine);
  const T of_earlier_lanes = own_warp.shfl_up(in_warp, 1);
  const bool is_first_lane = own_warp.thread_rank() == 0;
  Scanned<T> result{in_warp, is_first_lane ? T{} : of_earlier_lanes, in_warp};
  tile.for_each_warp(warpSize - 1, in_warp, [&](unsigned number, T of_warp) {
    if (number != 0 && number == tile.own_warp()) {
      result.inclusive = combine(result.total, in_warp);
      result.exclusive =
          is_first_lane ? result.total : static_cast<T>(combine(result.total, of_earlier_lanes));
    }
    result.total = number == 0 ? of_warp : static_cast<T>(combine(result.total, of_warp));
  });
  return result;
}

}  // namespace details

#define POLYGPU_OVER_WARPS(name, member)                                                             \
  template <unsigned threads, class Parent, class T, class Combine = plus<T>>                        \
    requires(threads > 32)                                                                           \
  __device__ T name(const thread_block_tile<threads, Parent>& tile, T value, Combine combine = {}) { \
    if (tile.polygpu_wide_tile().exists())                                                           \
      return details::scan_of_warps(tile.polygpu_wide_tile(), value, combine).member;                \
    return cooperative_groups::name(static_cast<const coalesced_group&>(tile), value, combine);      \
  }
POLYGPU_OVER_WARPS(inclusive_scan, inclusive)
POLYGPU_OVER_WARPS(exclusive_scan, exclusive)
POLYGPU_OVER_WARPS(reduce, total)
#undef POLYGPU_OVER_WARPS

// ---- One thread for all

template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__device__ auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments) {
  std::remove_cvref_t<decltype(function(static_cast<Arguments&&>(arguments)...))> result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

// ---- With a result in memory. An `Atomic` is libcu++'s atomic or atomic_ref.

namespace details {

/// Returns what the atomic held before.
template <class Atomic, class T, class Combine>
__device__ T combine_into(Atomic& atomic, T value, Combine combine) {
  T old = atomic.load();
  while (!atomic.compare_exchange_weak(old, combine(old, value))) {
  }
  return old;
}

/// The last thread combines the group's total into the atomic, and tells all what that held before.
template <class Group, class Atomic, class T, class Combine>
__device__ T start_of_scan(const Group& group, Atomic& atomic, T total_in_last, Combine combine) {
  const unsigned last = group.size() - 1;
  return group.shfl(group.thread_rank() == last ? combine_into(atomic, total_in_last, combine) : T{}, last);
}

}  // namespace details

template <class Group, class Atomic, class T, class Combine>
__device__ void reduce_update_async(const Group& group, Atomic&& atomic, T value, Combine combine) {
  const T total = cooperative_groups::reduce(group, value, combine);
  if (group.thread_rank() == 0) details::combine_into(atomic, total, combine);
}

/// `place` is an atomic or a pointer.
template <class Group, class Place, class T, class Combine>
__device__ void reduce_store_async(const Group& group, Place&& place, T value, Combine combine) {
  const T total = cooperative_groups::reduce(group, value, combine);
  if (group.thread_rank() != 0) return;
  if constexpr (std::is_pointer_v<std::decay_t<Place>>) {
    *place = total;
  } else {
    place.store(total);
  }
}

template <class Group, class Atomic, class T, class Combine = plus<T>>
__device__ T inclusive_scan_update(const Group& group, Atomic&& atomic, T value, Combine combine = {}) {
  const T inclusive = cooperative_groups::inclusive_scan(group, value, combine);
  return combine(details::start_of_scan(group, atomic, inclusive, combine), inclusive);
}

template <class Group, class Atomic, class T, class Combine = plus<T>>
__device__ T exclusive_scan_update(const Group& group, Atomic&& atomic, T value, Combine combine = {}) {
  const T exclusive = cooperative_groups::exclusive_scan(group, value, combine);
  const T inclusive = group.thread_rank() == 0 ? value : static_cast<T>(combine(exclusive, value));
  return combine(details::start_of_scan(group, atomic, inclusive, combine), exclusive);
}

}  // namespace cooperative_groups
