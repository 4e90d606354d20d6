// How the warps of one tile of cooperative groups wait for each other, and pass values. The GPU's barrier is
// for the whole block, so they count their arrivals in shared memory.
#pragma once

#include <polygpu/port/warp_operations.hpp>
#include <polygpu/source_location.hpp>

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/sim/ptx_state.hpp>
#endif

namespace cooperative_groups::details {

namespace warp = polygpu::port::warp;
using polygpu::SourceLocation;
using warp::Mask;

__device__ inline unsigned rank_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ inline unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

[[gnu::always_inline]] __device__ inline void refuse([[maybe_unused]] const char* complaint) {
#ifdef POLYGPU_PORT_ON_SIM
  polygpu::sim::refuse_call(complaint);
#else
  __builtin_trap();
#endif
}

/// The calling thread's tile of several warps, or none.
class WideTile {
 public:
  WideTile() = default;

  __device__ bool exists() const { return threads_ != 0; }
  __device__ unsigned size() const { return threads_; }
  /// The number of the caller's warp in the tile.
  __device__ unsigned own_warp() const { return rank_in_block() % threads_ / warpSize; }

#ifdef POLYGPU_PORT_ON_SIM
  explicit WideTile(unsigned threads) : threads_(threads) {}

  static void prepare_block(SourceLocation where = SourceLocation::current()) {
    polygpu::sim::block_barrier(false, where);
  }
  void meet(SourceLocation where = {}) const { polygpu::sim::wait_for_tile(threads_, where); }
#else
  __device__ explicit WideTile(unsigned threads)
      : threads_(threads), arrivals_(&counters()[(most_threads + rank_in_block()) / threads]) {}

  /// The whole block calls this before it uses such tiles.
  __device__ static void prepare_block() {
    __syncthreads();  // Some may still wait in tiles that were made earlier.
    if (rank_in_block() < most_warps) counters()[rank_in_block()] = 0;
    __syncthreads();
  }

  __device__ void meet(SourceLocation = {}) const {
    __threadfence_block();
    const unsigned when_all_are_here = (atomicAdd(arrivals_, 1U) | (threads_ - 1)) + 1;
    while (static_cast<int>(__atomic_load_n(arrivals_, __ATOMIC_RELAXED) - when_all_are_here) < 0)
      __builtin_amdgcn_s_sleep(1);
    __threadfence_block();
  }
#endif

  /// Calls visit(number of a warp, the `value` that its `lane` has) for each warp of the tile, in order.
  template <class T, class Visit>
  __device__ void for_each_warp(int lane, T value, Visit visit) const {
    unsigned char* const of_tile = slots<sizeof(T)>() + (rank_in_block() / warpSize - own_warp()) * sizeof(T);
    if (warp::own_lane() == lane) __builtin_memcpy(of_tile + own_warp() * sizeof(T), &value, sizeof(T));
    meet();
    for (unsigned number = 0; number < threads_ / warpSize; ++number) {
      __builtin_memcpy(static_cast<void*>(&value), of_tile + number * sizeof(T), sizeof(T));
      visit(number, value);
    }
    meet();
  }

  template <class T>
  __device__ T value_at(unsigned rank, T value) const {
    for_each_warp(static_cast<int>(rank % warpSize), value, [&](unsigned number, T of_warp) {
      if (number == rank / warpSize) value = of_warp;
    });
    return value;
  }

  template <class = void>
  __device__ bool has_any(bool vote) const {
    for_each_warp(0, warp::any_sync(~Mask{0}, vote),
                  [&](unsigned, int of_warp) { vote = vote || of_warp != 0; });
    return vote;
  }

 private:
  static constexpr unsigned most_threads = 1024, most_warps = most_threads / 32;

  /// Room for one value of each of the block's warps.
  template <unsigned bytes>
  __device__ static unsigned char* slots() {
    __shared__ unsigned char polygpu_tile_slots[most_warps * bytes];
    return polygpu_tile_slots;
  }

  unsigned threads_ = 0;

#ifndef POLYGPU_PORT_ON_SIM
  /// As a binary tree: those of the tiles of 512 threads are at 2 and 3, and those of 64 from 16 on.
  __device__ static unsigned* counters() {
    __shared__ unsigned all[most_warps];
    return all;
  }

  /// A pointer, so that a kernel which makes no such tile needs no shared memory.
  unsigned* arrivals_ = nullptr;
#endif
};

}  // namespace cooperative_groups::details
