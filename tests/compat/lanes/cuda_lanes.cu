// CUDA's masks, and threads that spin.
#include <cooperative_groups.h>

#include <string>

#include "../cuda/show.hpp"
#include "lanes.hpp"

namespace cg = cooperative_groups;

namespace {

constexpr unsigned everyone = 0xffffffff;

std::vector<int> read(const Results<int>& results, int count) {
  std::vector<int> values(count);
  CHECK(cudaMemcpy(values.data(), results, count * sizeof(int), cudaMemcpyDeviceToHost));
  return values;
}

// ---- Masks

__device__ int take_ticket(int* counter) {
  const cg::coalesced_group present = cg::coalesced_threads();
  int first = 0;
  if (present.thread_rank() == 0) first = atomicAdd(counter, static_cast<int>(present.size()));
  return present.shfl(first, 0) + static_cast<int>(present.thread_rank());
}

__global__ void one_helper_in_both_arms(int* counts, int* tickets) {
  const unsigned item = threadIdx.x;
  if (item % 3 == 0) {
    tickets[item] = take_ticket(&counts[0]);
  } else {
    tickets[item] = -take_ticket(&counts[1]);
  }
  tickets[item] += item % 4 == 0 ? take_ticket(&counts[2]) : 2 * take_ticket(&counts[3]);
}

__global__ void full_mask_after_branch(int* out) {
  const int lane = static_cast<int>(threadIdx.x);
  if (lane < 5) take_ticket(&out[0]);
  int total = lane;
  for (int distance = 16; distance > 0; distance /= 2) total += __shfl_xor_sync(everyone, total, distance);
  if (lane == 31) out[1] = total;
  if (lane >= 16) return;
  const int of_returned_lane = __shfl_down_sync(everyone, lane + 1, 1);
  if (lane == 15) out[2] = of_returned_lane;
}

__global__ void mask_arithmetic(int* out) {
  const unsigned lane = threadIdx.x;
  const unsigned long long odd_lanes = __ballot_sync(everyone, lane % 2);
  const bool somebody_refused = ~__ballot_sync(everyone, true) != 0;
  const auto last_only = __ballot_sync(everyone, static_cast<int>(lane) == warpSize - 1);
  if (lane != 3) return;
  out[0] = __popcll(odd_lanes) * 2 / warpSize;
  out[1] = somebody_refused;
  out[2] = (last_only << 1) != 0;
  out[3] = static_cast<int>(sizeof last_only) * 8 / warpSize;
}

// ---- Spins. Block 0 waits and block 1 releases, so a simulator that runs blocks in order must leave the
// loop.

struct Signal {
  volatile int raised;
};
using Flag = volatile int;
__device__ volatile int raised_variable;
__device__ int peek(const volatile int* flag) { return *flag; }

template <class Pointer>
__device__ void wait_for(Pointer flag) {
  int rounds = 0;
  while (*flag == 0) rounds ^= 1;
  static_cast<void>(rounds);
}

enum Spin { member, alias, variable, helper, deduced, counting, jump, with_barrier, with_shuffle, spins };

__global__ void spin(Spin how, int* memory) {
  __shared__ int seen;
  Flag* flag = memory;
  if (blockIdx.x == 1 && threadIdx.x == 0) {
    *flag = 1;
    if (how == variable) raised_variable = 1;
  }
  if (how == member)
    while (reinterpret_cast<Signal*>(memory)->raised == 0) continue;
  if (how == alias) do {
    } while (*flag == 0);
  if (how == variable)
    for (; raised_variable == 0;) {
    }
  if (how == helper)
    while (peek(memory) == 0) __nanosleep(1);
  if (how == deduced) wait_for(flag);
  if (how == counting)
    for (long long tries = 0; tries < 1LL << 60; ++tries)
      if (*flag != 0) break;
again:
  if (how == jump && *flag == 0) goto again;
  while (how == with_barrier) {
    if (threadIdx.x == 0) seen = atomicAdd(memory, 0);
    __syncthreads();
    if (seen != 0) break;
    __syncthreads();
  }
  while (how == with_shuffle && __shfl_sync(everyone, *flag, 0) == 0) {
  }
  atomicAdd(&memory[1], 1);
}

/// Its holder asks who is present, while the other lanes of its warp spin.
__global__ void lock_within_warp(int* lock, int* total) {
  bool is_done = false;
  while (!is_done) {
    if (atomicCAS(lock, 0, 1) != 0) continue;
    __threadfence();
    *total += __popcll(__activemask());
    __threadfence();
    atomicExch(lock, 0);
    is_done = true;
  }
}

/// It never waits, so the simulator runs its threads side by side and its blocks in batches.
__global__ void visit_each_once(int* visits) {
  ++visits[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x * blockDim.y + threadIdx.y * blockDim.x +
           threadIdx.x];
}

// ---- Wrong kernels. wrong_kernels.txt has their reports.

__global__ void mask_names_lanes_at_barrier() {
  if (threadIdx.x < 16) __syncwarp();
  __syncthreads();
}

__global__ void lock_is_never_released(int* lock) {
  if (threadIdx.x == 0)
    while (atomicCAS(lock, 0, 1) != 0) __threadfence();
  __syncthreads();
}

__global__ void lane_is_not_in_its_mask(int* out) { out[threadIdx.x] = __shfl_sync(0xffff, 1, 0); }

}  // namespace

void try_masks() {
  const Results<int> counts(4), tickets(64), after_branch(3), arithmetic(4);
  int lanes = 0;
  CHECK(cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0));
  one_helper_in_both_arms<<<1, 64>>>(counts, tickets);
  full_mask_after_branch<<<1, 32>>>(after_branch);
  mask_arithmetic<<<1, lanes>>>(arithmetic);
  expect("each list has its own items", 1, read(counts, 4) == std::vector{22, 42, 16, 48});
  expect("a mask waits for a branch", 1, read(after_branch, 3) == std::vector{5, 496, 0});
  expect("a mask is as wide as the warp", 1, read(arithmetic, 4) == std::vector{1, 0, 0, 1});
}

void try_waiting() {
  for (int how = 0; how < spins; ++how) {
    const Results<int> memory(2);
    spin<<<2, 64>>>(static_cast<Spin>(how), memory);
    expect("threads that left the loop", 128, read(memory, 2)[1]);
  }
  constexpr int threads = 37 * 41 * 5 * 3;
  const Results<int> visits(threads), lock(1), total(1);
  visit_each_once<<<dim3(37, 41), dim3(5, 3)>>>(visits);
  expect("each thread runs once", 1, read(visits, threads) == std::vector(threads, 1));
  lock_within_warp<<<1, 32>>>(lock, total);
  expect("lanes that held the lock alone", 32, read(total, 1)[0]);
}

const char* try_wrong(const char* which) {
  int* memory = nullptr;
  CHECK(cudaMalloc(&memory, 32 * sizeof(int)));
  CHECK(cudaMemset(memory, 0, 32 * sizeof(int)));
  const std::string name = which;
  if (name == "mask_names_lanes_at_barrier") mask_names_lanes_at_barrier<<<1, 64>>>();
  if (name == "lock_is_never_released") lock_is_never_released<<<2, 64>>>(memory);
  if (name == "lane_is_not_in_its_mask") lane_is_not_in_its_mask<<<1, 32>>>(memory);
  return cudaGetErrorName(cudaDeviceSynchronize());
}
