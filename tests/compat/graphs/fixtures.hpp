// What the parts that are written in CUDA share. What they make lasts until the program ends.
#pragma once

#include <string>
#include <vector>

#include "../cuda/show.hpp"

// The place of CUDA 13's data for edges, which NVIDIA's own CUDA 12 lacks. polygpu's, which is 12.0, takes
// both forms.
#if CUDART_VERSION > 12000 && CUDART_VERSION < 13000
#define NO_EDGE_DATA
#else
#define NO_EDGE_DATA nullptr,
#endif

using Node = cudaGraphNode_t;
using Nodes = std::vector<Node>;

inline cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  CHECK(cudaGraphCreate(&graph, 0));
  return graph;
}

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreate(&stream));
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  CHECK(cudaEventCreate(&event));
  return event;
}

inline cudaGraphExec_t instance_of(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t executable = nullptr;
  CHECK(cudaGraphInstantiate(&executable, graph, flags));
  return executable;
}

inline void run(cudaGraphExec_t executable) {
  CHECK(cudaGraphLaunch(executable, cudaStreamPerThread));
  CHECK(cudaStreamSynchronize(cudaStreamPerThread));
}

template <class Work>
cudaGraph_t captured(cudaStream_t stream, Work work) {
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  CHECK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

inline Nodes nodes_of(cudaGraph_t graph) {
  std::size_t count = 0;
  CHECK(cudaGraphGetNodes(graph, nullptr, &count));
  Nodes nodes(count);
  CHECK(cudaGraphGetNodes(graph, nodes.data(), &count));
  return nodes;
}

/// A letter for the type of each node, and the number of edges.
inline std::string outline_of(cudaGraph_t graph) {
  std::string letters;
  for (Node node : nodes_of(graph)) {
    cudaGraphNodeType type{};
    CHECK(cudaGraphNodeGetType(node, &type));
    letters += "KCSHGEWR??AF"[type];
  }
  std::size_t edges = 0;
  CHECK(cudaGraphGetEdges(graph, nullptr, nullptr, NO_EDGE_DATA & edges));
  return letters + '/' + std::to_string(edges);
}

inline Node add_empty(cudaGraph_t graph, const Nodes& after = {}) {
  Node node = nullptr;
  CHECK(cudaGraphAddEmptyNode(&node, graph, after.data(), after.size()));
  return node;
}

inline Node add_fill(cudaGraph_t graph, const Nodes& after, const cudaMemsetParams& fill) {
  Node node = nullptr;
  CHECK(cudaGraphAddMemsetNode(&node, graph, after.data(), after.size(), &fill));
  return node;
}

inline Node add_copy(cudaGraph_t graph, const Nodes& after, int* to, const int* from, std::size_t count = 1) {
  Node node = nullptr;
  CHECK(cudaGraphAddMemcpyNode1D(&node, graph, after.data(), after.size(), to, from, count * sizeof(int),
                                 cudaMemcpyDefault));
  return node;
}

inline cudaMemAllocNodeParams allocation_of(std::size_t bytes) {
  cudaMemAllocNodeParams wanted{};
  wanted.poolProps.allocType = cudaMemAllocationTypePinned;
  wanted.poolProps.location = {cudaMemLocationTypeDevice, 0};
  wanted.bytesize = bytes;
  return wanted;
}

inline Node add_allocation(cudaGraph_t graph, int*& memory) {
  cudaMemAllocNodeParams wanted = allocation_of(1 << 16);
  Node node = nullptr;
  CHECK(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &wanted));
  memory = static_cast<int*>(wanted.dptr);
  return node;
}

inline Node add_free(cudaGraph_t graph, const Nodes& after, int* memory) {
  Node node = nullptr;
  CHECK(cudaGraphAddMemFreeNode(&node, graph, after.data(), after.size(), memory));
  return node;
}

/// A launch of the kernel that does `*value = *value * 10 + digit`, and so keeps a record of an order.
class AppendDigit {
 public:
  AppendDigit(int* value, int digit) : value_(value), digit_(digit) {}
  AppendDigit(const AppendDigit&) = delete;
  AppendDigit& operator=(const AppendDigit&) = delete;

  Node add_to(cudaGraph_t graph, const Nodes& after = {}) const {
    Node node = nullptr;
    CHECK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &parameters));
    return node;
  }
  void launch(cudaStream_t stream) const {
    CHECK(cudaLaunchKernel(parameters.func, 1, 1, parameters.kernelParams, 0, stream));
  }

  static void* kernel();
  cudaKernelNodeParams parameters{kernel(), 1, 1, 0, arguments_, nullptr};

 private:
  int* value_;
  int digit_;
  void* arguments_[2]{static_cast<void*>(&value_), &digit_};
};

void show_kernels();
void show_rules();
void make_mistake(const std::string& mistake);
