// The driver API launches a kernel of the program's own.
#include <cuda.h>

namespace {

__managed__ int result = 0;

__global__ void store(int value) { result = value; }

}  // namespace

int main() {
  cudaFunction_t function = nullptr;
  int value = 42;
  void* argument = &value;
  const bool has_run =
      cudaSetDevice(0) == cudaSuccess &&
      cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(store)) == cudaSuccess &&
      cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, &argument, nullptr) == CUDA_SUCCESS &&
      cuCtxSynchronize() == CUDA_SUCCESS;
  return has_run && result == value ? 0 : 1;
}
