// Asynchronous copies, and the barriers and pipelines that wait for them.
#pragma once

#include <cooperative_groups.h>
#include <cuda_awbarrier.h>
#include <cuda_pipeline.h>

// The simulator has the real libcu++, but here it tries what AMD GPUs get in its place.
#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/port/libcudacxx_pipeline.hpp>
#else
#include <cuda/barrier>
#include <cuda/pipeline>
#endif

#include "common.cuh"

#ifdef __NVCC__
#pragma nv_diag_suppress static_var_with_dynamic_init  // libcu++'s barriers have constructors
#endif

namespace cg = cooperative_groups;

constexpr unsigned copying_threads = 128;

__global__ void copy_with_primitives(Data* data) {
  __shared__ int4 wide[copying_threads];
  __shared__ int2 pairs[copying_threads];
  __shared__ int words[copying_threads];
  __shared__ __mbarrier_t barrier;
  const std::size_t own = threadIdx.x, other = copying_threads - 1 - own;
  if (own == 0) __mbarrier_init(&barrier, copying_threads);
  __syncthreads();

  __pipeline_memcpy_async(&wide[own], &data->input[4 * own], 16, own % 17);
  __pipeline_commit();
  __pipeline_memcpy_async(&pairs[own], &data->input[2 * own], 8);
  __pipeline_commit();
  __pipeline_wait_prior(1);
  data->results[0][own] = wide[own].x + 3 * wide[own].y + 5 * wide[own].z + 7 * wide[own].w;
  __pipeline_wait_prior(0);
  data->results[1][own] = pairs[own].y;

  __pipeline_memcpy_async(&words[own], &data->input[own], 4);
  __pipeline_arrive_on(&barrier);
  const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  while (!__mbarrier_test_wait(&barrier, token)) {
  }
  data->results[2][own] = words[other];
  __syncthreads();

  // One thread takes a barrier for three through two phases, and drops out of the first.
  if (own != 0) return;
  __mbarrier_inval(&barrier);
  __mbarrier_init(&barrier, 3);
  for (int step = 0; step < 5; ++step) {
    const __mbarrier_token_t arrival =
        step == 1 ? __mbarrier_arrive_and_drop(&barrier) : __mbarrier_arrive(&barrier);
    int& digits = data->results[3][37];
    digits = 10 * digits + static_cast<int>(__mbarrier_token_pending_count(arrival));
    int& bits = data->results[4][37];
    bits = 4 * bits + 2 * __mbarrier_try_wait(&barrier, arrival, 10) +
           __mbarrier_test_wait_parity(&barrier, false);
  }
  data->results[5][37] = static_cast<int>(__mbarrier_maximum_count());
}

__global__ void copy_with_classes(Data* data) {
  namespace experimental = nvcuda::experimental;
  __shared__ int2 pairs[copying_threads];
  __shared__ __align__(16) int padded[copying_threads][4];
  __shared__ experimental::awbarrier barrier;
  const std::size_t own = threadIdx.x, other = copying_threads - 1 - own;
  if (own == 0) init(&barrier, copying_threads);
  __syncthreads();

  experimental::pipeline pipe;
  experimental::memcpy_async(pairs[own], reinterpret_cast<const int2*>(data->input)[own], pipe);
  pipe.commit_and_wait();
  data->results[0][own] = pairs[own].y;

  const int* source = &data->input[4 * own];
  experimental::memcpy_async(experimental::segment<4>(padded[own]), experimental::segment<3>(source), pipe);
  pipe.arrive_on(barrier);
  barrier.arrive_and_wait();
  data->results[1][own] = padded[other][2] + padded[other][3];

  const auto token = barrier.arrive();
  while (!barrier.timed_wait(token, 100)) {
  }
  data->results[2][own] = static_cast<int>(pipe.commit());
}

__global__ void copy_with_barrier(Data* data) {
  __shared__ __align__(16) unsigned char bytes[4 * copying_threads];
  __shared__ int4 wide[copying_threads];
  // clang-tidy would refuse libcu++'s barrier itself in shared memory, since it has a constructor.
  __shared__ std::uint64_t room;
  auto& barrier = reinterpret_cast<cuda::barrier<cuda::thread_scope_block>&>(room);
  const cg::thread_block block = cg::this_thread_block();
  const std::size_t own = threadIdx.x, other = copying_threads - 1 - own;
  if (own == 0) init(&barrier, copying_threads);
  block.sync();

  for (int skipped = 0; skipped < 5; ++skipped) {
    const auto* source = reinterpret_cast<const unsigned char*>(data->input) + skipped;
    cuda::memcpy_async(block, bytes, source, sizeof bytes - skipped, barrier);
    barrier.arrive_and_wait();
    data->results[0][own] = 7 * data->results[0][own] + bytes[3 * other];
    barrier.wait(barrier.arrive());
  }

  auto pipe = cuda::make_pipeline();
  pipe.producer_acquire();
  cuda::memcpy_async(&wide[own].x, &data->input[4 * own], cuda::aligned_size_t<16>(sizeof(int4)), pipe);
  pipe.producer_commit();
  cuda::pipeline_consumer_wait_prior<0>(pipe);
  data->results[1][own] = wide[own].w;
  pipe.consumer_release();

  if (own >= 64) return barrier.arrive_and_drop();
  barrier.arrive_and_wait();
  barrier.arrive_and_wait();
  data->results[2][own] = wide[other].z;
}

constexpr unsigned stages = 2, rounds = 7;

__global__ void copy_through_stages(Data* data) {
  __shared__ int staged[stages][copying_threads];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, stages> states[2];
  const cg::thread_block block = cg::this_thread_block();
  const std::size_t own = threadIdx.x, other = copying_threads - 1 - own;

  auto unified = cuda::make_pipeline(block, &states[0]);
  for (std::size_t round = 0, fetched = 0; round < rounds; ++round) {
    for (; fetched < rounds && fetched < round + stages; ++fetched) {
      unified.producer_acquire();
      cuda::memcpy_async(block, staged[fetched % stages], &data->input[fetched * copying_threads],
                         sizeof staged[0], unified);
      unified.producer_commit();
    }
    unified.consumer_wait();
    data->results[0][own] = data->results[0][own] / 2 + staged[round % stages][other];
    unified.consumer_release();
  }
  data->results[1][own] = __syncthreads_count(unified.quit());

  // A wavefront of 64 lanes has one role.
  const bool produces = own >= 64;
  auto split = cuda::make_pipeline(block, &states[1],
                                   produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  for (std::size_t round = 0; round < rounds; ++round) {
    int* const stage = staged[round % stages];
    if (produces) {
      split.producer_acquire();
      cuda::memcpy_async(&stage[own], &data->input[round * copying_threads + own], sizeof(int), split);
      split.producer_commit();
    } else {
      split.consumer_wait();
      data->results[2][own] = data->results[2][own] / 2 + stage[other];
      split.consumer_release();
    }
  }
}

inline void try_copies(Data& data) {
  run("primitives", copy_with_primitives, copying_threads, data,
      {"filled with zeros", "second batch", "after a barrier", "pending counts", "phases", "greatest count"});
  run("classes", copy_with_classes, copying_threads, data, {"an object", "a segment", "batches"});
  run("cuda::barrier", copy_with_barrier, copying_threads, data,
      {"any alignment", "one thread's pipeline", "after half have dropped out"});
  run("cuda::pipeline", copy_through_stages, copying_threads, data,
      {"unified", "last to quit", "with roles"});
}
