// The threads of one kernel, in plain CUDA.
#include <cooperative_groups.h>

#include <string_view>

#include "plain_cuda.cuh"

namespace test {
namespace {

__device__ int table[4] = {1, 2, 3, 4};

__global__ void block_barrier(int* out, Form form) {
  __shared__ int passed[size];
  passed[threadIdx.x] = 1;
  if (form == right) __syncthreads();
  out[blockIdx.x * size / 2 + threadIdx.x] = passed[(threadIdx.x + 1) % blockDim.x];
}

__global__ void reuse_of_shared(int* out, Form form) {
  extern __shared__ int passed[];
  for (int round = 0; round < 2; ++round) {
    passed[threadIdx.x] = round;
    __syncthreads();
    atomicAdd(out, passed[0]);
    if (form == right) __syncthreads();
  }
}

__global__ void lockstep(int* out, Form form) {
  __shared__ volatile int passed[size];
  passed[threadIdx.x] = 1;
  if (form == right) __syncwarp(threadIdx.x % 32 < 16 ? 0xffff : 0xffff0000);
  atomicAdd(out, passed[threadIdx.x ^ 1]);
}

__global__ void lost_update(int* out, Form form) { form == right ? atomicAdd(out, 1) : ++*out; }

__global__ void between_blocks(int* out, Form form) {
  __syncthreads();
  if (threadIdx.x == 0) out[form == right ? blockIdx.x : 0] = 1;
}

__global__ void last_block_sums(int* out, Form form) {
  __shared__ bool is_last;
  out[1 + blockIdx.x * 2 + threadIdx.x] = 1;
  if (form == right) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(out, 1) == static_cast<int>(gridDim.x) - 1;
  __syncthreads();
  if (is_last && threadIdx.x == 1) out[0] = out[1] + out[2];
}

__global__ void locked(int* out, Form form) {
  while (atomicCAS(&out[0], 0, 1) != 0) {
  }
  ++out[1];
  if (form == right) __threadfence();
  atomicExch(&out[0], 0);
}

__global__ void volatile_flag(int* out, Form form) {
  volatile int* flag = out;
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 1) {
    out[1] = 1;
    if (form == right) __threadfence();
    *flag = 1;
  } else {
    while (*flag == 0) {
    }
    out[2] = out[1];
  }
}

__global__ void compare_and_swap_loop(int* out, Form) {
  int seen = *out;
  for (int expected = seen + 1; seen != expected;) seen = atomicCAS(out, expected = seen, seen + 1);
}

__global__ void grid_barrier(int* out, Form form) {
  const auto grid = cooperative_groups::this_grid();
  out[grid.thread_rank()] = 1;
  form == right ? grid.sync() : __syncthreads();
  if (out[size - 1 - grid.thread_rank()] == 1 << 30) __trap();
}

__global__ void shared_bounds(int*, Form form) {
  __shared__ int passed[size / 2];
  passed[threadIdx.x + (form == right ? 0 : 1)] = 1;
}

__global__ void dynamic_shared_bounds(int*, Form form) {
  extern __shared__ int passed[];
  passed[threadIdx.x + (form == right ? 0 : 1)] = 1;
}

__global__ void variable_bounds(int* out, Form form) {
  atomicAdd(out, table[threadIdx.x % (form == right ? 4 : 5)]);
}

__global__ void heap_and_constants(int* out, Form) {
  static const int weights[] = {1, 2, 3};
  int* own = new int[3];
  for (int i = 0; i < 3; ++i) own[i] = weights[i] + "text"[i];
  atomicAdd(out, own[threadIdx.x % 3]);
  delete[] own;
}

__global__ void divergent_barriers(int* out, Form form) {
  if (threadIdx.x > 50) return;
  if (form == right || threadIdx.x < 5) {
    __syncthreads();
    atomicAdd(out, 1);
  } else {
    __syncthreads();
  }
}

template <void (*kernel)(int*, Form), unsigned threads = size / 2>
void launch(Form form) {
  const Ints values;
  int* out = values;
  void* arguments[] = {&out, &form};
  cudaLaunchCooperativeKernel(kernel, 2, threads, arguments, threads * sizeof(int));
}

bool has_lockstep() {
  cudaDeviceProp properties{};
  cudaGetDeviceProperties(&properties, 0);
  return std::string_view(properties.name).find("AMD") != std::string_view::npos;
}

void flag_between_streams(Form form) {
  const Ints values, flag;
  const Queue producer, consumer;
  run_body<<<1, 1, 0, producer>>>([data = +values, ready = +flag, form] __device__(int) {
    *data = 1;
    if (form == right) __threadfence();
    atomicExch(ready, 1);
  });
  run_body<<<1, 1, 0, consumer>>>([ready = +flag] __device__(int) {
    while (atomicAdd(ready, 0) == 0) {
    }
  });
  read(values, consumer);
}

}  // namespace

std::vector<Case> kernel_cases() {
  return {{"a missing barrier", race, launch<block_barrier>},
          {"shared memory is reused too soon", race, launch<reuse_of_shared>},
          {"counting on lockstep", has_lockstep() ? std::nullopt : std::optional(race), launch<lockstep>},
          {"a lost update", race, launch<lost_update>},
          {"between blocks", race, launch<between_blocks>},
          {"the last block sums", race, launch<last_block_sums, 2>},
          {"a spin lock", race, launch<locked>},
          {"a volatile flag", race, launch<volatile_flag>},
          {"a flag between streams", race, flag_between_streams},
          {"the grid's barrier", race, launch<grid_barrier>},
          {"a compare-and-swap loop", {}, launch<compare_and_swap_loop>},
          {"the heap and constants", {}, launch<heap_and_constants>},
          {"past a shared array", out_of_bounds, launch<shared_bounds>},
          {"past dynamic shared memory", out_of_bounds, launch<dynamic_shared_bounds>},
          {"past a device variable", out_of_bounds, launch<variable_bounds>},
          {"divergent barriers", barrier, launch<divergent_barriers>}};
}

}  // namespace test
