// It calls each of ROCm's libraries that carry over.
#include <hipblaslt/hipblaslt.h>
#include <hipfft/hipfft.h>
#include <hiprand/hiprand.h>
#include <hipsparse/hipsparse.h>
#include <rccl/rccl.h>
#include <roctracer/roctx.h>

int main() {
  hipblasLtHandle_t products = nullptr;
  hipfftHandle plan{};
  hiprandGenerator_t generator = nullptr;
  hipsparseHandle_t sparse = nullptr;
  ncclComm_t comm = nullptr;
  roctxMarkA("starting");
  const int statuses[] = {hipblasLtCreate(&products),
                          hipfftPlan1d(&plan, 8, HIPFFT_C2C, 1),
                          hiprandCreateGenerator(&generator, HIPRAND_RNG_PSEUDO_DEFAULT),
                          hipsparseCreate(&sparse),
                          ncclCommInitAll(&comm, 1, nullptr),
                          ncclCommDestroy(comm),
                          hipsparseDestroy(sparse),
                          hiprandDestroyGenerator(generator),
                          hipfftDestroy(plan),
                          hipblasLtDestroy(products)};
  for (const int status : statuses) {
    if (status != 0) return 1;
  }
}
