// What CUDA's warp functions do on AMD GPUs and the simulator, where a warp may have 64 lanes.
#pragma once

#include <polygpu/backend/kernel_language.hpp>

#include <cstdint>
#include <type_traits>

namespace polygpu::port::warp {

using Mask = unsigned long long;

/// A mask argument. A 32-bit one was written for a 32-lane warp, and so stands for each half of a wider one:
/// the multiplication repeats it in the upper half.
struct Lanes {
  template <class Integer>
    requires std::is_convertible_v<Integer, Mask>
  __device__ Lanes(Integer mask)
      : bits(sizeof(Integer) < sizeof(Mask) ? static_cast<std::uint32_t>(mask) * 0x100000001ULL
                                            : static_cast<Mask>(mask)) {}

  Mask bits;
};

__device__ inline int own_lane() {
  return static_cast<int>(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) &
         (warpSize - 1);
}

#ifdef POLYGPU_PORT_ON_SIM

inline Mask activemask() { return sim::present_lanes(); }
inline Mask ballot_sync(Lanes lanes, int vote) {
  return sim::warp_exchange(lanes.bits, vote != 0, 0).nonzero;
}
inline void syncwarp(Lanes lanes = ~0U) { sim::warp_exchange(lanes.bits, 0, 0); }

using Word = std::uint64_t;
inline Word read_word(Lanes lanes, Word word, int lane) {
  return sim::warp_exchange(lanes.bits, word, lane).value;
}

#else

// A wavefront runs in lockstep, so the lanes that take part are those that are here.
__device__ inline Mask activemask() { return __ballot(1); }
__device__ inline Mask ballot_sync(Lanes lanes, int vote) { return __ballot(vote) & lanes.bits; }
__device__ inline void syncwarp(Lanes = ~0U) { detail::warp_barrier(); }

using Word = std::uint32_t;
__device__ inline Word read_word(Lanes, Word word, int lane) { return detail::warp_read(word, lane); }

#endif

/// The `value` of another lane, a word at a time.
template <class T>
__device__ T read(Lanes lanes, T value, int lane) {
  Word words[(sizeof(T) - 1) / sizeof(Word) + 1] = {};
  __builtin_memcpy(words, &value, sizeof value);
  for (Word& word : words) word = read_word(lanes, word, lane);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

// A shuffle cuts the warp into segments of `width` lanes, a power of two.
template <class T>
__device__ T shfl_sync(Lanes lanes, T value, int source, int width = warpSize) {
  const int first_in_segment = own_lane() & -width;
  return read(lanes, value, first_in_segment | (source & (width - 1)));
}

template <class T>
__device__ T shfl_up_sync(Lanes lanes, T value, unsigned distance, int width = warpSize) {
  const int own = own_lane();
  const bool is_in_segment = static_cast<unsigned>(own & (width - 1)) >= distance;
  return read(lanes, value, is_in_segment ? own - static_cast<int>(distance) : own);
}

template <class T>
__device__ T shfl_down_sync(Lanes lanes, T value, unsigned distance, int width = warpSize) {
  const int own = own_lane();
  const bool is_in_segment = distance < static_cast<unsigned>(width - (own & (width - 1)));
  return read(lanes, value, is_in_segment ? own + static_cast<int>(distance) : own);
}

template <class T>
__device__ T shfl_xor_sync(Lanes lanes, T value, int lane_bits, int width = warpSize) {
  const int own = own_lane();
  const int partner = own ^ lane_bits;
  const int segment_end = (own & -width) + width;  // an earlier segment may be read, and a later one may not
  return read(lanes, value, partner < segment_end ? partner : own);
}

__device__ inline int any_sync(Lanes lanes, int vote) { return ballot_sync(lanes, vote) != 0; }
__device__ inline int all_sync(Lanes lanes, int vote) { return ballot_sync(lanes, vote == 0) == 0; }
__device__ inline int uni_sync(Lanes lanes, int vote) {
  return any_sync(lanes, vote) == all_sync(lanes, vote);
}

/// Calls visit(lane, its value) for each lane that takes part, in order.
template <class T, class Visit>
__device__ void for_each_lane(Lanes lanes, T value, Visit visit) {
  for (Mask left = ballot_sync(lanes, 1); left != 0; left &= left - 1)
    visit(__builtin_ctzll(left), read(lanes, value, __builtin_ctzll(left)));
}

template <class T>
__device__ Mask match_any_sync(Lanes lanes, T value) {
  static_assert(sizeof(T) <= sizeof(Mask));
  Mask own = 0, matching = 0;
  __builtin_memcpy(&own, &value, sizeof value);
  for_each_lane(lanes, own, [&](int lane, Mask other) { matching |= Mask{other == own} << lane; });
  return matching;
}

template <class T>
__device__ Mask match_all_sync(Lanes lanes, T value, int* all_match) {
  const Mask matching = match_any_sync(lanes, value);
  *all_match = matching == ballot_sync(lanes, 1);
  return *all_match != 0 ? matching : 0;
}

template <class T, class Combine>
__device__ T reduce(Lanes lanes, T value, Combine combine) {
  T result = value;
  bool is_first = true;
  for_each_lane(lanes, value, [&](int, T other) {
    result = is_first ? other : static_cast<T>(combine(result, other));
    is_first = false;
  });
  return result;
}

#define POLYGPU_REDUCTION(name, result)                                   \
  template <class T>                                                      \
  __device__ T reduce_##name##_sync(Lanes lanes, T value) {               \
    return reduce(lanes, value, [](T one, T other) { return (result); }); \
  }
POLYGPU_REDUCTION(add, one + other)
POLYGPU_REDUCTION(min, other < one ? other : one)
POLYGPU_REDUCTION(max, other > one ? other : one)
POLYGPU_REDUCTION(and, one& other)
POLYGPU_REDUCTION(or, one | other)
POLYGPU_REDUCTION(xor, one ^ other)
#undef POLYGPU_REDUCTION

}  // namespace polygpu::port::warp
