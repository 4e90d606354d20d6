// Cooperative groups' tiles of several warps, and what one thread does for a group.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "common.cuh"

namespace cg = cooperative_groups;

#if defined(POLYGPU_PORT_ON_SIM) || defined(POLYGPU_PORT_ON_HIP)
/// As much of libcu++'s as the groups need. AMD GPUs lack it, and it is slow to build for the simulator.
struct AtomicRef {
  __device__ explicit AtomicRef(int& number) : place(&number) {}
  __device__ int load() const { return atomicAdd(place, 0); }
  __device__ void store(int value) const { atomicExch(place, value); }
  __device__ bool compare_exchange_weak(int& expected, int value) const {
    const int guess = expected;
    expected = atomicCAS(place, guess, value);
    return expected == guess;
  }

  int* place;
};
#else
#include <cuda/atomic>
using AtomicRef = cuda::atomic_ref<int, cuda::thread_scope_device>;
#endif

template <unsigned threads>
__global__ void use_tiles(Data* data) {
  __shared__ cg::block_tile_memory<most_threads> memory;
  __shared__ int passed[most_threads];
  const cg::thread_block block = threads == 64 ? cg::this_thread_block(memory) : cg::this_thread_block();
  const cg::thread_block_tile<threads> tile = cg::tiled_partition<threads>(block);
  const unsigned own = threadIdx.x, number = tile.meta_group_rank();
  const int value = data->input[own] % 1000;
  auto* row = data->results;

  (*row++)[own] = static_cast<int>(tile.thread_rank() + 1000 * number + 10000 * tile.meta_group_size());
  // Each tile goes round another number of times, which a barrier of the whole block would not allow.
  passed[own] = value;
  for (unsigned round = 0; round <= number; ++round) {
    tile.sync();
    const int next = passed[number * threads + (own + 45) % threads];
    cg::sync(tile);
    passed[own] = next;
  }
  (*row++)[own] = passed[own];
  (*row++)[own] = static_cast<int>(tile.shfl(value + 0.5, threads - 3 - number));
  (*row++)[own] = 2 * (tile.any(own == 50) != 0) + (tile.all(own != 300) != 0);
  (*row++)[own] = cg::reduce(tile, value, cg::greater<int>());
  (*row++)[own] = cg::inclusive_scan(tile, value);
  (*row++)[own] = cg::exclusive_scan(tile, value);
  (*row++)[own] =
      cg::invoke_one_broadcast(tile, [&](int factor) { return factor * static_cast<int>(number + 1); }, 3);
  cg::invoke_one(tile, [&] { atomicAdd(&(*row)[37], 1); });
  cg::reduce_update_async(tile, AtomicRef((*++row)[37]), value, cg::plus<int>());
  cg::reduce_store_async(tile, &(*++row)[37 + number], value, cg::bit_xor<int>());
  block.sync();

  const auto half_tile = cg::tiled_partition<threads / 2>(tile);
  const AtomicRef total((*++row)[37 + own / (threads / 2)]);
  cg::reduce_store_async(half_tile, total, value, cg::less<int>());
  half_tile.sync();
  (*++row)[own] = cg::inclusive_scan_update(half_tile, total, value);
  half_tile.sync();
  (*++row)[own] =
      cg::exclusive_scan_update(half_tile, total, value) + static_cast<int>(half_tile.meta_group_rank());
}

inline void try_groups(Data& data) {
  const auto try_tiles = [&](const char* title, void (*kernel)(Data*)) {
    run(title, kernel, most_threads, data,
        {"ranks", "sync", "shfl", "votes", "reduce", "inclusive_scan", "exclusive_scan",
         "invoke_one_broadcast", "invoke_one", "reduce_update_async", "reduce_store_async", "totals",
         "inclusive_scan_update", "exclusive_scan_update"});
  };
  try_tiles("tiles of 64", use_tiles<64>);
  try_tiles("tiles of 256", use_tiles<256>);
}
