// What libcu++ has for threads to work together, and a little of its standard library.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <cuda/std/array>
#include <cuda/std/chrono>
#include <cuda/std/complex>
#include <cuda/std/tuple>
#include <new>

#include "checking.cuh"

namespace cg = cooperative_groups;
using Ints = thrust::device_vector<int>;

constexpr int block_size = 64, rounds = 5, blocks = 3;

__global__ void count_atomically(int* totals, float* real_total) {
  __shared__ cuda::atomic<int, cuda::thread_scope_block> of_block;
  if (threadIdx.x == 0) of_block.store(0, cuda::memory_order_relaxed);
  __syncthreads();
  ++of_block;
  __syncthreads();
  cuda::atomic_ref<int, cuda::thread_scope_device>(totals[0]).fetch_add(of_block.load(),
                                                                        cuda::memory_order_relaxed);
  cuda::atomic_ref<int>(totals[1]).fetch_max(static_cast<int>(threadIdx.x));
  cuda::atomic_ref<float, cuda::thread_scope_device>(*real_total) += 0.5F;
}

/// The last thread writes, and the first waits for that.
__global__ void pass_message(int* message, int* flag, int* result) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> is_ready(*flag);
  if (threadIdx.x == block_size - 1) {
    *message = 42;
    is_ready.store(1, cuda::memory_order_release);
    is_ready.notify_all();
  } else if (threadIdx.x == 0) {
    is_ready.wait(0, cuda::memory_order_acquire);
    *result = *message;
  }
}

using Lock = cuda::binary_semaphore<cuda::thread_scope_device>;

__global__ void make_lock(Lock* lock) { new (lock) Lock(1); }

__global__ void count_under_lock(Lock* lock, int* total) {
  lock->acquire();
  ++*total;
  lock->release();
}

/// Room in shared memory for an object whose constructor does something.
template <class T>
__device__ T* shared_room() {
  __shared__ alignas(T) char room[sizeof(T)];
  return reinterpret_cast<T*>(room);
}

__global__ void reverse_with_latch(const int* items, int* result) {
  using Latch = cuda::latch<cuda::thread_scope_block>;
  __shared__ int staged[block_size];
  if (threadIdx.x == 0) new (shared_room<Latch>()) Latch(block_size);
  __syncthreads();
  staged[threadIdx.x] = items[threadIdx.x];
  shared_room<Latch>()->arrive_and_wait();
  result[threadIdx.x] = staged[block_size - 1 - threadIdx.x];
}

// Each of these reverses every stretch of block_size items.

template <class Size>
__global__ void reverse_with_barrier(const int* items, int* result) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  __shared__ alignas(16) int staged[block_size];
  const cg::thread_block block = cg::this_thread_block();
  Barrier& barrier = *shared_room<Barrier>();
  if (threadIdx.x == 0) init(&barrier, block_size);
  block.sync();
  for (int first = 0; first < rounds * block_size; first += block_size) {
    cuda::memcpy_async(block, staged, items + first, Size(sizeof staged), barrier);
    barrier.arrive_and_wait();
    result[first + threadIdx.x] = staged[block_size - 1 - threadIdx.x];
    barrier.wait(barrier.arrive());
  }
}

__global__ void reverse_with_pipeline(const int* items, int* result) {
  constexpr int stages = 2;
  using State = cuda::pipeline_shared_state<cuda::thread_scope_block, stages>;
  __shared__ int staged[stages][block_size];
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, shared_room<State>());
  for (std::ptrdiff_t fetched = 0, used = 0; used < rounds; ++used) {
    for (; fetched < rounds && fetched < used + stages; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, staged[fetched % stages], items + fetched * block_size, sizeof staged[0],
                         pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    result[used * block_size + threadIdx.x] = staged[used % stages][block_size - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
}

__global__ void reverse_with_group(const int* items, int* result) {
  __shared__ int staged[block_size];
  const cg::thread_block block = cg::this_thread_block();
  for (int first = 0; first < rounds * block_size; first += block_size) {
    cg::memcpy_async(block, staged, items + first, sizeof staged);
    cg::wait(block);
    result[first + threadIdx.x] = staged[block_size - 1 - threadIdx.x];
    block.sync();
  }
}

__global__ void use_standard_library(int* result) {
  const auto start = cuda::std::chrono::system_clock::now();
  const cuda::std::array<int, 3> sides{3, 4, 12};
  const cuda::std::tuple<char, int> last{'z', sides.back()};
  result[0] = cuda::std::get<1>(last);
  result[1] = static_cast<int>(cuda::std::abs(cuda::std::complex<float>(3, 4)) + 0.01F);
  result[2] = cuda::std::chrono::system_clock::now() >= start;
}

void try_atomics() {
  Ints totals(2);
  thrust::device_vector<float> real_total(1);
  count_atomically<<<blocks, block_size>>>(address(totals), address(real_total));
  compare("atomic", totals, {blocks * block_size * block_size, block_size - 1});
  compare("atomic_ref of a float", real_total, {blocks * block_size * 0.5F});

  Ints words(3);
  pass_message<<<1, block_size>>>(address(words), address(words) + 1, address(words) + 2);
  compare("wait and notify", words, {42, 1, 42});

  Ints total(1);
  const Results<Lock> lock(1);
  make_lock<<<1, 1>>>(lock);
  count_under_lock<<<blocks, block_size>>>(lock, address(total));
  compare("semaphore", total, {blocks * block_size});
}

void try_libcudacxx() {
  try_atomics();
  std::vector<int> expected = random_items<int>(5000);
  Ints given(expected);
  for (auto first = expected.begin(); expected.end() - first >= block_size; first += block_size)
    std::reverse(first, first + block_size);
  const auto try_kernel = [&](const char* title, void (*kernel)(const int*, int*), std::ptrdiff_t stretches) {
    Ints result(stretches * block_size);
    kernel<<<1, block_size>>>(address(given), address(result));
    compare(title, result, {expected.begin(), expected.begin() + stretches * block_size});
  };
  try_kernel("latch", reverse_with_latch, 1);
  try_kernel("barrier", reverse_with_barrier<std::size_t>, rounds);
  try_kernel("barrier with a bulk copy", reverse_with_barrier<cuda::aligned_size_t<16>>, rounds);
  try_kernel("pipeline", reverse_with_pipeline, rounds);
  try_kernel("copy of a group", reverse_with_group, rounds);

  Ints result(3);
  use_standard_library<<<1, 1>>>(address(result));
  compare("standard library", result, {12, 5, 1});
}
