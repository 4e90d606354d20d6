// The host's compiler builds this file, as C++14. Its argument is the plugin's path.
#include <cuda_fp16.h>
#include <dlfcn.h>

#include <cstdio>

#include "project.hpp"

int main(int argc, char** argv) {
  void* plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (plugin == nullptr) return 2;
  const auto sum_in_plugin = reinterpret_cast<decltype(&sum_on_device)>(dlsym(plugin, "sum_on_device"));

  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  std::printf("across files: %d\n", sum_of_doubles(stream));

  int* countdown = make_countdown();
  int first = 0;
  cudaMemcpy(&first, countdown, sizeof first, cudaMemcpyDeviceToHost);
  std::printf("from the library: %d\n", first);
  std::printf("from the plugin: %d\n", sum_in_plugin(countdown));
  std::printf("on the host: %g, and in C: %d\n", __half2float(__float2half(0.1F)), from_c());
  std::printf("%s\n", cudaGetErrorName(cudaFree(countdown)));
}
