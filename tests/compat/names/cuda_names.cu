// Uses each of CUDA's names that carry over.
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#ifdef POLYGPU_PORT_HAS_COLLECTIVES
#include <nccl.h>
#endif

#include <cstring>

#if CUDART_VERSION >= 13000
// The names are CUDA 12's. On NVIDIA's own CUDA 13, these two take a location and the last is gone.
#define cudaMemPrefetchAsync(memory, bytes, device, stream) \
  cudaMemPrefetchAsync(memory, bytes, {cudaMemLocationTypeDevice, device}, 0, stream)
#define cudaMemAdvise(memory, bytes, advice, device) \
  cudaMemAdvise(memory, bytes, advice, {cudaMemLocationTypeDevice, device})
#define cudaThreadSynchronize cudaDeviceSynchronize
// And these take data for each edge.
#define cudaGraphGetEdges(graph, from, to, count) cudaGraphGetEdges(graph, from, to, nullptr, count)
#define cudaGraphAddDependencies(graph, from, to, count) \
  cudaGraphAddDependencies(graph, from, to, nullptr, count)
#define cudaGraphRemoveDependencies(graph, from, to, count) \
  cudaGraphRemoveDependencies(graph, from, to, nullptr, count)
#define cudaGraphNodeGetDependencies(node, nodes, count) \
  cudaGraphNodeGetDependencies(node, nodes, nullptr, count)
#define cudaGraphNodeGetDependentNodes(node, nodes, count) \
  cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count)
#define cudaGraphAddNode(node, graph, dependencies, count, parameters) \
  cudaGraphAddNode(node, graph, dependencies, nullptr, count, parameters)
#define cudaStreamUpdateCaptureDependencies(stream, nodes, count, flags) \
  cudaStreamUpdateCaptureDependencies(stream, nodes, nullptr, count, flags)
#define cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, count) \
  cudaStreamGetCaptureInfo(stream, status, id, graph, nodes, nullptr, count)
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo
#endif

// ROCm 5.2 cannot name the legacy stream when each thread has a default stream, as the manual says.
#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM) && HIP_VERSION < 50300000
#define cudaStreamLegacy nullptr
#endif

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace cuda_declared {
#include "cuda_declared.inc"
}  // namespace cuda_declared

namespace cuda_names {

using Half = __half;
constexpr cudaDataType real = CUDA_R_32F;

#define NAME(in_cuda, in_hip) cuda##in_cuda
#define IN_CUDA(...) __VA_ARGS__
#define IN_HIP(...)
#define BLAS(name) cublas##name
#define BLAS_CONSTANT(name) CUBLAS_##name
#include "uses.inc"

void call_cuda_only(cublasStatus_t status) {
  use(cudaThreadSynchronize(), cublasGetStatusName(status), cublasGetStatusString(status));
  cudaUserObject_t object = nullptr;
  use(cudaUserObjectCreate(&object, new int, 1, cudaUserObjectNoDestructorSync));
}

}  // namespace cuda_names

bool hip_names_its_errors();

// That it starts shows that the libraries it was linked with are found.
int main() {
  const bool cuda_names_its_errors =
      std::strcmp(cudaGetErrorName(cudaErrorNotReady), "cudaErrorNotReady") == 0;
  return cuda_names_its_errors && hip_names_its_errors() ? 0 : 1;
}
