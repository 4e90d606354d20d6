// What only the simulator reports. reports.txt has its words.
#pragma once

#include <cooperative_groups.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <algorithm>
#include <iterator>
#include <string_view>

#include "common.cuh"

enum class Mistake : std::uint8_t {
  bad_stride,
  bad_start,
  loose_start,
  partial_warp,
  overlapping_stores,
  no_wait,
  copy_size,
  copy_to_global,
  missing_arrival,
  no_tile_sync,
  wide_ballot,
  partial_tile
};
constexpr std::string_view mistake_names[] = {
    "bad_stride", "bad_start",      "loose_start",     "partial_warp", "overlapping_stores", "no_wait",
    "copy_size",  "copy_to_global", "missing_arrival", "no_tile_sync", "wide_ballot",        "partial_tile"};

__global__ void make(Mistake mistake, Data* data) {
  using enum Mistake;
  namespace wmma = nvcuda::wmma;
  __shared__ int words[128];
  __shared__ nvcuda::experimental::awbarrier barrier;
  const unsigned own = threadIdx.x;
  wmma::fragment<wmma::accumulator, 16, 16, 16, int> sums;
  wmma::fill_fragment(sums, 1);

  if (mistake == bad_stride) wmma::load_matrix_sync(sums, data->input, 18, wmma::mem_row_major);
  if (mistake == bad_start) wmma::load_matrix_sync(sums, data->input + 2, 16, wmma::mem_row_major);
  if (mistake == loose_start) wmma::load_matrix_sync(sums, data->input + 4, 16, wmma::mem_row_major);
  if (mistake == partial_warp && own < 16) wmma::load_matrix_sync(sums, data->input, 16, wmma::mem_row_major);
  if (mistake == overlapping_stores) wmma::store_matrix_sync(data->input, sums, 16, wmma::mem_row_major);

  if (mistake == copy_size) __pipeline_memcpy_async(words, data->input, 12);
  if (mistake == copy_to_global) __pipeline_memcpy_async(data->results, data->input, 4);
  if (mistake == no_wait && own == 0) {
    __pipeline_memcpy_async(words, data->input, 4);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    printf("too early: %x\n", words[0]);
  }
  if (mistake == missing_arrival) {
    if (own == 0) init(&barrier, blockDim.x + 1);
    __syncthreads();
    barrier.arrive_and_wait();
  }

  if (mistake < no_tile_sync) return;
  const auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
  if (mistake == wide_ballot) tile.ballot(1);
  // The two tiles do not wait for each other.
  words[own] = 1;
  tile.sync();
  data->results[0][own] = words[127 - own];
}

inline void make_mistake(std::string_view name, Data& data) {
  const auto mistake =
      static_cast<Mistake>(std::ranges::find(mistake_names, name) - std::begin(mistake_names));
  make<<<1, mistake == Mistake::partial_tile ? 96 : 128>>>(mistake, &data);
  finish_kernel();
}
