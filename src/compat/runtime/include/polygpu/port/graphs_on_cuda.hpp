// CUDA 13 added data for each edge to these calls. HIP's have none, like CUDA 12's. A function here takes the
// place of the vendor's.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

#if CUDART_VERSION < 12030
#define POLYGPU_PORT_ON_EARLY_CUDA_12  // It has no cudaGraphAddNode, and no data for edges.
#endif

namespace polygpu::port {

#if CUDART_VERSION >= 13000
inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                                     std::size_t* count) {
  return ::cudaGraphGetEdges(graph, from, to, nullptr, count);
}

inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                std::size_t* count) {
  return ::cudaGraphNodeGetDependencies(node, nodes, nullptr, count);
}

inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                                  std::size_t* count) {
  return ::cudaGraphNodeGetDependentNodes(node, nodes, nullptr, count);
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                            const cudaGraphNode_t* to, std::size_t count) {
  return ::cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                               const cudaGraphNode_t* to, std::size_t count) {
  return ::cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}

inline cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* dependencies, std::size_t count,
                                    cudaGraphNodeParams* parameters) {
  return ::cudaGraphAddNode(node, graph, dependencies, nullptr, count, parameters);
}

inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                            unsigned long long* id, cudaGraph_t* graph,
                                            const cudaGraphNode_t** dependencies, std::size_t* count) {
  return ::cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, nullptr, count);
}

inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                       std::size_t count, unsigned flags) {
  return ::cudaStreamUpdateCaptureDependencies(stream, dependencies, nullptr, count, flags);
}
#endif

}  // namespace polygpu::port
