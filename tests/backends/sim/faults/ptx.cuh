// What inline PTX does on the simulator where a GPU's results cannot be recorded: in wrong programs, and
// between blocks that run at the same time.
#pragma once

#include "values.cuh"

/// A GPU may deliver early, and hide a wait that is missing. `zeros` has three.
__global__ void copies_arrive_late(const int* zeros) {
  __shared__ int tile[3];
  for (int i = 0; i < 3; ++i) {
    const auto address = static_cast<unsigned>(__cvta_generic_to_shared(tile + i));
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" : : "r"(address), "l"(zeros + i) : "memory");
    if (i < 2) asm volatile("cp.async.commit_group;");
  }
  EXPECT(-3, tile[0] + tile[1] + tile[2]);
  asm volatile("cp.async.wait_group 1;" ::: "memory");
  EXPECT(-2, tile[0] + tile[1] + tile[2]);
  asm volatile("cp.async.wait_group 0;" ::: "memory");
  EXPECT(-1, tile[0] + tile[1] + tile[2]);
  asm volatile("cp.async.wait_all;" ::: "memory");
  EXPECT(0, tile[0] + tile[1] + tile[2]);
}

__global__ void vectors_stay_whole(int4* pair) {
  for (unsigned long long round = 0; round < 20000; ++round) {
    unsigned long long low = 0, high = 0;
    asm volatile("st.relaxed.gpu.v2.u64 [%0], {%1, %1};"
                 :
                 : "l"(pair), "l"(round * gridDim.x + blockIdx.x)
                 : "memory");
    asm volatile("ld.relaxed.gpu.v2.u64 {%0, %1}, [%2];" : "=l"(low), "=l"(high) : "l"(pair) : "memory");
    if (low != high) return EXPECT(0, low - high);
  }
}

__device__ void leave_if(bool leaves) noexcept {
  if (leaves) asm volatile("exit;");
}

// These two never wait, and nothing but their PTX shows that they depend on the running thread.
__global__ void exit_from_a_call(int* marks) {
  leave_if(threadIdx.x % 3 == 1);
  marks[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

__global__ void add_own_index(int* marks) {
  int& mark = marks[blockIdx.x * blockDim.x + threadIdx.x];
  asm("{ .reg .u32 t; mov.u32 t, %tid.x; mad.lo.u32 %0, t, 2, %0; }" : "+r"(mark));
}

__global__ void check_marks(const int* marks) {
  EXPECT(2 * threadIdx.x + (threadIdx.x % 3 == 1 ? 0 : 1), marks[blockIdx.x * blockDim.x + threadIdx.x]);
}

/// Both kinds of shared memory have small addresses, which may be subtracted.
__global__ void shared_addresses() {
  extern __shared__ int dynamic[];
  __shared__ int fixed[100];
  int* const arrays[] = {dynamic, fixed};
  for (int* array : arrays) {
    const std::size_t end = __cvta_generic_to_shared(array + 100), start = __cvta_generic_to_shared(array);
    EXPECT(400, end - start);
    EXPECT(1, end <= INT_MAX && __cvta_shared_to_generic(start + 8) == array + 2);
    EXPECT(1, __isShared(array) && !__isGlobal(array) && __isGlobal(&failures));
  }
}

__global__ void wait_for_too_many() {
  if (threadIdx.x < 32) asm volatile("bar.sync 1, 64;");  // too_many
}

__global__ void wait_for_threads(int count) { asm volatile("bar.sync 1, %0;" : : "r"(count)); }
