// OpenMP threads with a GPU each, as far as there are GPUs, and with default streams of their own.
#include <atomic>
#include <cstdio>
#include <thread>

namespace {

__global__ void add(int* sum, int value) { atomicAdd(sum, value); }

bool sums_up(int gpu, int value) {
  int* sum = nullptr;
  int result = 0;
  if (cudaSetDevice(gpu) != cudaSuccess || cudaMalloc(&sum, sizeof(int)) != cudaSuccess ||
      cudaMemset(sum, 0, sizeof(int)) != cudaSuccess)
    return false;
  add<<<2, 50>>>(sum, value);
  return cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost) == cudaSuccess &&
         result == 100 * value && cudaFree(sum) == cudaSuccess;
}

// With one default stream for all, the other thread's would be held up too.
bool default_streams_are_apart() {
  static std::atomic<bool> is_open = false;
  const auto gate = [](void*) {
    while (!is_open) std::this_thread::yield();
  };
  bool is_idle = false;
  if (cudaLaunchHostFunc(nullptr, gate, nullptr) != cudaSuccess) return false;
  std::thread([&] { is_idle = cudaStreamQuery(nullptr) == cudaSuccess; }).join();
  is_open = true;
  return cudaStreamSynchronize(nullptr) == cudaSuccess && is_idle;
}

}  // namespace

int main() {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess) return 77;
  std::atomic<int> right = 0;
#pragma omp parallel num_threads(4)
  {
    static std::atomic<int> started = 0;
    const int own = started++;
    right += sums_up(own % gpus, own + 1) ? 1 : 0;
  }
  std::printf("threads with the right sum: %d\n", right.load());
  std::printf("default streams are apart: %d\n",
              cudaSetDevice(0) == cudaSuccess && default_streams_are_apart());
}
