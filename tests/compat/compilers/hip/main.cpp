// The host's compiler builds this file.
#include <cstdio>

#include "project.hpp"

int main() {
  hipStream_t stream = nullptr;
  void* memory = nullptr;
  if (hipStreamCreate(&stream) != hipSuccess || hipMalloc(&memory, block_size * sizeof(int)) != hipSuccess)
    return 1;
  int* numbers = static_cast<int*>(memory);
  write_squares(numbers, stream);
  add_offset(numbers, stream);
  int last = 0;
  const hipError_t error = hipMemcpy(&last, numbers + block_size - 1, sizeof last, hipMemcpyDeviceToHost);
  std::printf("%d, %s\n", last, hipGetErrorName(error));
}
