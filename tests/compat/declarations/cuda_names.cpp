// What CUDA's own headers leave to a program, or agree with if the program declares it too.
struct CUstream_st;
struct cudaDeviceProp;
typedef struct CUstream_st* cudaStream_t;      // NOLINT(modernize-use-using)
typedef struct cublasContext* cublasHandle_t;  // NOLINT(modernize-use-using)
static int warp_size_of(const cudaDeviceProp& facts);

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstdio>

#include "expect.hpp"
#include "ordinary_names.inc"

// NOLINTBEGIN(modernize-use-using)
typedef struct CUevent_st* cudaEvent_t;
typedef struct CUgraph_st* cudaGraph_t;
typedef struct CUgraphExec_st* cudaGraphExec_t;
typedef struct CUgraphNode_st* cudaGraphNode_t;
typedef struct CUmemPoolHandle_st* cudaMemPool_t;
typedef enum cudaError cudaError_t;
// NOLINTEND(modernize-use-using)
struct cudaPointerAttributes;
struct cudaMemcpy3DParms;

static int warp_size_of(const struct cudaDeviceProp& facts) { return facts.warpSize; }

void try_cuda_names() {
  expect("ordinary names in CUDA", 132, count_ordinary_names());
  cudaDeviceProp facts{};
  const enum cudaError outcome = cudaGetDeviceProperties(&facts, 0);
  expect("cudaError::", cudaError::cudaSuccess, outcome);
  const cudaError_t cudaError = cudaSetDevice(-1);
  expect("cudaError_t::", cudaError_t::cudaErrorInvalidDevice, cudaError);
  static_cast<void>(cudaGetLastError());

  const enum cudaDeviceAttr attribute = cudaDeviceAttr::cudaDevAttrWarpSize;
  expect("the attribute's status", cudaSuccess, cudaDeviceGetAttribute(&value, attribute, 0));
  expect("cudaDeviceAttr::", warp_size_of(facts), value);
  struct cudaPointerAttributes pointer{};
  expect("the pointer's status", cudaSuccess, cudaPointerGetAttributes(&pointer, &facts));
  const enum cudaMemoryType unregistered = cudaMemoryType::cudaMemoryTypeUnregistered;
  expect("cudaMemoryType::", unregistered, pointer.type);
  static_assert(cudaStreamCaptureMode::cudaStreamCaptureModeRelaxed == 2);
}

static int wrong = 0;

void expect(const char* what, long long expected, long long actual) {
  if (expected == actual) return;
  std::printf("%s: expected %lld, actual %lld\n", what, expected, actual);
  ++wrong;
}

int main() {
  try_cuda_names();
  try_hip_names();
  try_kernels();
  std::printf("%d wrong\n", wrong);
}
