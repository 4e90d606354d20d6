// A library for Python to load, as it would an extension.
#include <condition_variable>
#include <mutex>
#include <thread>

#include "plain_cuda.cuh"

using namespace test;

namespace {

__global__ void reverse(int* values, bool waits) {
  __shared__ int tile[size];
  tile[threadIdx.x] = values[threadIdx.x];
  if (waits) __syncthreads();
  values[threadIdx.x] = tile[size - 1 - threadIdx.x];
}

}  // namespace

/// The library's own threads, locks and conditions must order the rest.
extern "C" void run(bool waits) {
  const Ints values(Ints::pinned);
  std::mutex mutex;
  std::condition_variable changed;
  std::unique_lock lock(mutex);
  std::thread worker([&] {
    ++values[1];
    const std::scoped_lock held(mutex);
    values[0] = 1;
    changed.notify_one();
  });
  changed.wait(lock, [&] { return values[0] == 1; });
  lock.unlock();
  worker.join();
  std::thread([&] { ++values[2]; }).join();
  reverse<<<1, size>>>(values, waits);
}
