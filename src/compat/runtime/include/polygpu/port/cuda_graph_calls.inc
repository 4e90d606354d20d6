// The forms of the calls for graphs that CUDA alone has. cuda_dialect.hpp includes this inside its namespace.

using cudaKernelNodeParamsV2 = KernelNodeParams;
using cudaMemsetParamsV2 = MemsetParams;
using cudaHostNodeParamsV2 = HostNodeParams;
using cudaMemAllocNodeParamsV2 = MemAllocNodeParams;

static inline Error_t cudaStreamGetCaptureInfo_v2(Stream_t stream, StreamCaptureStatus* status, unsigned long long* id = nullptr, Graph_t* graph = nullptr, const GraphNode_t** dependencies = nullptr, std::size_t* count = nullptr) {
  return cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, count);
}

/// The object is deleted with its last reference.
template <class T>
static inline Error_t cudaUserObjectCreate(UserObject_t* object, T* owned, unsigned count, unsigned flags) {
  return cudaUserObjectCreate(object, owned, [](void* data) { delete static_cast<T*>(data); }, count, flags);
}

// ---- CUDA 13's forms, with data for each edge. All that an edge can ask for is an early start of a kernel, so each
// is made an ordinary edge, and reads back as one.

/// Passes on `error`, that of a call which has listed `*count` edges.
static inline Error_t polygpu_describe_edges(Error_t error, GraphEdgeData* edges, const std::size_t* count) {
  if (error == cudaSuccess && edges != nullptr) std::fill_n(edges, *count, GraphEdgeData{});
  return error;
}

static inline Error_t cudaGraphGetEdges(Graph_t graph, GraphNode_t* from, GraphNode_t* to, GraphEdgeData* edges, std::size_t* count) {
  if (edges != nullptr && from == nullptr) return polygpu_invalid_value();
  return polygpu_describe_edges(cudaGraphGetEdges(graph, from, to, count), edges, count);
}

static inline Error_t cudaGraphNodeGetDependencies(GraphNode_t node, GraphNode_t* nodes, GraphEdgeData* edges, std::size_t* count) {
  if (edges != nullptr && nodes == nullptr) return polygpu_invalid_value();
  return polygpu_describe_edges(cudaGraphNodeGetDependencies(node, nodes, count), edges, count);
}

static inline Error_t cudaGraphNodeGetDependentNodes(GraphNode_t node, GraphNode_t* nodes, GraphEdgeData* edges, std::size_t* count) {
  if (edges != nullptr && nodes == nullptr) return polygpu_invalid_value();
  return polygpu_describe_edges(cudaGraphNodeGetDependentNodes(node, nodes, count), edges, count);
}

static inline Error_t cudaGraphAddDependencies(Graph_t graph, const GraphNode_t* from, const GraphNode_t* to, const GraphEdgeData* /*edges*/, std::size_t count) {
  return cudaGraphAddDependencies(graph, from, to, count);
}

static inline Error_t cudaGraphRemoveDependencies(Graph_t graph, const GraphNode_t* from, const GraphNode_t* to, const GraphEdgeData* /*edges*/, std::size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, count);
}

static inline Error_t cudaGraphAddNode(GraphNode_t* node, Graph_t graph, const GraphNode_t* dependencies, const GraphEdgeData* /*edges*/, std::size_t count, GraphNodeParams* parameters) {
  return cudaGraphAddNode(node, graph, dependencies, count, parameters);
}

// A template, so that CUDA 12's form wins where a count of 0 could be taken for a null pointer.
template <class = void>
static inline Error_t cudaStreamUpdateCaptureDependencies(Stream_t stream, GraphNode_t* dependencies, const GraphEdgeData* /*edges*/, std::size_t count, unsigned flags = 0) {
  return cudaStreamUpdateCaptureDependencies(stream, dependencies, count, flags);
}

static inline Error_t cudaStreamGetCaptureInfo(Stream_t stream, StreamCaptureStatus* status, unsigned long long* id, Graph_t* graph, const GraphNode_t** dependencies, const GraphEdgeData** edges, std::size_t* count) {
  if (edges != nullptr && dependencies == nullptr) return polygpu_invalid_value();
  std::size_t found = 0;
  const Error_t error = cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, &found);
  if (error != cudaSuccess || *status != cudaStreamCaptureStatusActive) return error;
  if (edges != nullptr) {
    static constexpr GraphEdgeData ordinary[1024]{};
    if (found > sizeof ordinary / sizeof *ordinary) return polygpu_call([] { return cudaErrorNotSupported; });
    *edges = ordinary;
  }
  if (count != nullptr) *count = found;
  return error;
}
