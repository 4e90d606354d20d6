// Everyday ways to synchronize through atomics, fences and flags, in plain CUDA. In each kernel, out[0] is
// the word that the threads contend for.
#include <hip/hip_runtime.h>

#include <atomic>

#include "plain_cuda.cuh"

namespace test {
namespace {

constexpr unsigned blocks = 4;

__device__ int rank() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
__device__ int poll(const int* flag) { return *static_cast<const volatile int*>(flag); }

__device__ void await(const int* flag, int value) {
  while (poll(flag) < value) {
  }
}

template <void (*kernel)(int*, Form), unsigned threads = 8, unsigned grid = blocks>
void launch(Form form) {
  const Ints values;
  kernel<<<grid, threads>>>(values, form);
}

// ---- Readers and atomics

// The other lanes have returned by the time that these two meet.
__global__ void third_reader(int* out, Form form) {
  const unsigned partners = form == right ? 0b111 : 0b101;
  out[1 + threadIdx.x] = out[0];
  if ((partners >> threadIdx.x & 1) != 0) __syncwarp(partners);
  if (threadIdx.x == 0) out[0] = 1;
}

__global__ void reader_in_a_silent_block(int* out, Form form) {
  out[2 + blockIdx.x] = out[1];
  if (form == right || blockIdx.x != 1) {
    __threadfence();
    atomicAdd(out, 1);
  }
  if (blockIdx.x != blocks - 1) return;
  await(out, form == right ? blocks : blocks - 1);
  out[1] = 1;
}

__global__ void total_by_the_last_thread(int* out, Form form) {
  atomicAdd(out, 1);
  if (form == right) __syncthreads();
  if (threadIdx.x == blockDim.x - 1) out[1] = out[0];
}

__global__ void acquired_by_one_lane(int* out, Form form) {
  if (rank() == 0) {
    out[1] = 1;
    __threadfence();
    atomicExch(out, 1);
  }
  if (blockIdx.x != 1) return;
  if (threadIdx.x == 0) await(out, 1);
  __syncwarp();
  if (threadIdx.x == static_cast<unsigned>(form == right ? warpSize - 1 : warpSize)) out[2] = out[1];
}

// ---- Fences

__global__ void fence_by_one_writer(int* out, Form form) {
  out[2 + rank()] = 1;
  if (form == right) __syncthreads();
  if (threadIdx.x == 0) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0 && atomicAdd(out, 1) == blocks - 1) out[1] = out[3];
}

__global__ void sum_then_count(int* out, Form form) {
  atomicAdd(&out[1], 1);
  if (form == right) __threadfence();
  if (atomicAdd(out, 1) == static_cast<int>(blocks * blockDim.x) - 1) out[2] = out[1];
}

__global__ void last_block_resets_the_count(int* out, Form form) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    out[2 + blockIdx.x] = 1;
    form == right ? __threadfence() : __threadfence_block();
    is_last = atomicAdd(out, 1) == blocks - 1;
  }
  __syncthreads();
  if (!is_last || threadIdx.x != 1) return;
  for (unsigned block = 0; block < blocks; ++block) out[1] += out[2 + block];
  out[0] = 0;
}

__global__ void look_back(int* out, Form form) {
  int* prefixes = out + blocks;
  __shared__ int before;
  if (threadIdx.x == 0) {
    if (blockIdx.x != 0) await(&out[blockIdx.x - 1], 1);
    before = blockIdx.x != 0 ? prefixes[blockIdx.x - 1] : 0;
    if (form == wrong) __threadfence();
    prefixes[blockIdx.x] = before + 1;
    if (form == right) __threadfence();
    *static_cast<volatile int*>(&out[blockIdx.x]) = 1;
  }
  __syncthreads();
  out[2 * blocks + rank()] = before;
}

__global__ void barrier_by_hand(int* out, Form form) {
  int* buffers[] = {out + 1, out + size / 2};
  const int threads = static_cast<int>(blocks * blockDim.x);
  for (int round = 0; round < 3; ++round) {
    buffers[round % 2][rank()] = buffers[1 - round % 2][threads - 1 - rank()] + 1;
    if (form == right) __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(out, 1);
      await(out, (round + 1) * static_cast<int>(blocks));
    }
    __syncthreads();
  }
}

// ---- Scopes

__global__ void histogram_for_a_block(int* out, Form form) {
  atomicAdd_block(&out[(form == right ? blockIdx.x : 0) * 2 + threadIdx.x % 2], 1);
}

__global__ void lock_for_a_block(int* out, Form form) {
  __shared__ int lock;
  if (threadIdx.x == 0) lock = 0;
  __syncthreads();
  while (atomicCAS_block(&lock, 0, 1) != 0) {
  }
  ++out[blockIdx.x];
  if (form == right) __threadfence_block();
  atomicExch_block(&lock, 0);
}

template <int wrong_order, int wrong_scope>
__global__ void hip_flag(int* out, Form form) {
  const int scope = form == right ? __HIP_MEMORY_SCOPE_AGENT : wrong_scope;
  if (blockIdx.x == 0) {
    out[1] = 1;
    __hip_atomic_store(out, 1, form == right ? __ATOMIC_RELEASE : wrong_order, scope);
  } else {
    while (__hip_atomic_load(out, __ATOMIC_ACQUIRE, scope) == 0) {
    }
    out[1 + blockIdx.x] = out[1];
  }
}

void count_on_two_devices(Form form) {
  const Ints count(Ints::managed);
  for (const int device : {1, 0}) {
    cudaSetDevice(device);
    run_body<<<1, 2>>>([word = +count, form] __device__(int) {
      form == right ? atomicAdd_system(word, 1) : atomicAdd(word, 1);
    });
  }
  cudaSetDevice(1);
  cudaDeviceSynchronize();
  cudaSetDevice(0);
}

void flag_for_the_host(Form form) {
  const Ints values(Ints::pinned);
  const Queue queue;
  run_body<<<1, 1, 0, queue>>>([out = +values, form] __device__(int) {
    out[1] = 1;
    form == right ? __threadfence_system() : __threadfence();
    atomicExch_system(out, 1);
  });
  while (std::atomic_ref(values[0]).load(std::memory_order_acquire) == 0) {
  }
  ++values[1];
}

// ---- The read before a compare-and-swap

__device__ __forceinline__ void raise_to(int* word, int value) {
  if (*word >= value) return;
  for (int seen = *word; seen < value;) {
    const int guess = seen;
    seen = atomicCAS(word, guess, value);
    if (seen == guess) return;
  }
}

// Only thread 1 ever swaps, and never in the second call.
__global__ void maximum(int* out, Form) {
  raise_to(out, rank() == 1 ? 5 : 0);
  raise_to(out, -rank());
}

__global__ void sum_of_doubles(int* out, Form form) {
  auto* word = reinterpret_cast<unsigned long long*>(out);
  if (form == wrong) out[2 + rank()] = out[0];
  unsigned long long seen = *word, guess = 0;
  do {
    guess = seen;
    seen = atomicCAS(word, guess, __double_as_longlong(__longlong_as_double(guess) + 0.1));
  } while (seen != guess);
}

__global__ void read_that_is_no_guess(int* out, Form form) {
  const int seen = out[0];
  out[1 + rank()] = seen;
  atomicCAS(out, form == right ? seen : 0, seen + 1);
}

__global__ void read_beside_a_lock(int* out, Form form) {
  if (blockIdx.x == 0) {
    out[1] = form == right ? poll(out) : out[0];
  } else {
    atomicCAS(out, 0, 1);
  }
}

// Most threads push their own node, and some follow the head to take one off.
__global__ void stack(int* out, Form form) {
  const int node = 1 + rank();
  for (int head = out[0];;) {
    const int guess = head;
    if (rank() % 4 != 3) {
      out[node] = guess;
      if (form == right) __threadfence();
      head = atomicCAS(out, guess, node);
    } else if (guess != 0) {
      head = atomicCAS(out, guess, out[guess]);
    }
    if (head == guess) return;
  }
}

}  // namespace

std::vector<Case> flag_cases() {
  return {{"a third reader", race, launch<third_reader, 3, 1>},
          {"a reader in a block that tells nobody", race, launch<reader_in_a_silent_block, 1>},
          {"the last thread reads the total", race, launch<total_by_the_last_thread, 64, 1>},
          {"one lane acquires for its warp alone", race, launch<acquired_by_one_lane, 128>},
          {"one of the writers fences", race, launch<fence_by_one_writer>},
          {"a sum, and then a count", race, launch<sum_then_count>},
          {"the last block resets the count", race, launch<last_block_resets_the_count>},
          {"a scan that looks back", race, launch<look_back>},
          {"a grid barrier by hand", race, launch<barrier_by_hand>},
          {"atomics for a block", race, launch<histogram_for_a_block>},
          {"a lock for a block", race, launch<lock_for_a_block>},
          {"HIP's scopes", race, launch<hip_flag<__ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP>, 1>},
          {"HIP's orders", race, launch<hip_flag<__ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT>, 1>},
          {"atomics on two devices", race, count_on_two_devices},
          {"a flag for the host", race, flag_for_the_host},
          {"a maximum that seldom swaps", {}, launch<maximum>},
          {"a sum of doubles", race, launch<sum_of_doubles>},
          {"a read that is no guess", race, launch<read_that_is_no_guess>},
          {"a read beside a lock", race, launch<read_beside_a_lock, 1>},
          {"a lock-free stack", race, launch<stack>}};
}

}  // namespace test
