// Tensor cores, asynchronous copies and large tiles. It is one file to the compiler, which saves time.
#include <random>

#include "copies.cuh"
#include "fragments.cuh"
#include "groups.cuh"
#ifdef POLYGPU_PORT_ON_SIM
#include "mistakes.cuh"
#endif

int main([[maybe_unused]] int count, [[maybe_unused]] char** arguments) {
#ifdef __NVCC__
  int major = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  if (major < 9) {
    std::puts("skipped: compat/ported-matrices: it needs compute capability 9.0");
    return 77;
  }
#endif
  auto& data = managed<Data>();
  std::minstd_rand random(1);
  for (int& number : data.input) number = static_cast<int>(random() % 100'000'000);
#ifdef POLYGPU_PORT_ON_SIM
  if (count > 1) {
    make_mistake(arguments[1], data);
    return cudaFree(&data);
  }
#endif
  try_fragments(data);
  try_copies(data);
  try_groups(data);
  return cudaFree(&data) == cudaSuccess ? 0 : 1;
}
