// For the checker, in a shared library. With `races`, the host reads a result before its kernel is known to
// have ended.
#include <cstring>
#include <mutex>
#include <thread>

static __global__ void write_one(int* number) {
  int* own = new int(1);
  *number = *own;
  delete own;
}

int read_result(bool races) {
  int* number = nullptr;
  cudaMallocHost(&number, sizeof(int));

  // Only the lock and the join order these accesses.
  std::mutex mutex;
  const auto clear = [&] {
    const std::scoped_lock lock(mutex);
    *number = 0;
  };
  std::thread other(clear);
  clear();
  other.join();

  write_one<<<1, 1>>>(number);
  if (!races) cudaDeviceSynchronize();
  int result = 0;
  std::memcpy(&result, number, sizeof result);  // the racing read
  cudaDeviceSynchronize();
  return result;
}
