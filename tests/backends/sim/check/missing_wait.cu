// A program that lacks a wait between two streams. A test names its lines.
#include <cstdio>

__global__ void produce(int* values) { values[threadIdx.x] = 1; }

int main() {
  constexpr int size = 1024;
  int *values = nullptr, *results = nullptr;
  cudaStream_t compute = nullptr, transfer = nullptr;
  cudaMalloc(&values, size * sizeof(int));
  cudaMallocHost(&results, size * sizeof(int));
  cudaStreamCreate(&compute);
  cudaStreamCreate(&transfer);

  // Nothing makes `transfer` wait for `compute`.
  produce<<<1, size, 0, compute>>>(values);
  cudaMemcpyAsync(results, values, size * sizeof(int), cudaMemcpyDeviceToHost, transfer);
  std::puts("done");
}
