// It calls each of the toolkit's libraries that carry over.
#include <cublasLt.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>
#include <nccl.h>
#include <nvml.h>
#include <nvtx3/nvToolsExt.h>

int main() {
  cublasLtHandle_t products = nullptr;
  cufftHandle plan{};
  curandGenerator_t generator = nullptr;
  cusparseHandle_t sparse = nullptr;
  ncclComm_t comm = nullptr;
  nvtxMarkA("starting");
  const int statuses[] = {cublasLtCreate(&products),
                          cufftPlan1d(&plan, 8, CUFFT_C2C, 1),
                          curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT),
                          cusparseCreate(&sparse),
                          ncclCommInitAll(&comm, 1, nullptr),
                          nvmlInit(),
                          nvmlShutdown(),
                          ncclCommDestroy(comm),
                          cusparseDestroy(sparse),
                          curandDestroyGenerator(generator),
                          cufftDestroy(plan),
                          cublasLtDestroy(products)};
  for (const int status : statuses) {
    if (status != 0) return 1;
  }
}
