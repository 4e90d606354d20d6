// The calls for graphs that both dialects have, and that are more than a row of the table. by_hand.inc includes this.

// ---- CUDA 12's forms, and those of CUDA 11 and HIP

static inline Error_t PG_NAME(GraphInstantiate)(GraphExec_t* executable, Graph_t graph, unsigned long long flags = 0) {
  return PG_NAME(GraphInstantiateWithFlags)(executable, graph, flags);
}

static inline Error_t PG_NAME(GraphInstantiate)(GraphExec_t* executable, Graph_t graph, GraphNode_t* failed_node, char* log, std::size_t log_bytes) {
  if (failed_node != nullptr) *failed_node = nullptr;
  if (log != nullptr && log_bytes != 0) *log = '\0';
  return PG_NAME(GraphInstantiateWithFlags)(executable, graph, 0);
}

static inline Error_t PG_NAME(GraphExecUpdate)(GraphExec_t executable, Graph_t graph, GraphExecUpdateResultInfo* outcome) {
  return polygpu_call([&] { return (POLYGPU_PORT_NAME(GraphExecUpdate))(executable, graph, outcome); });
}

static inline Error_t PG_NAME(GraphExecUpdate)(GraphExec_t executable, Graph_t graph, GraphNode_t* failed_node, GraphExecUpdateResult* result) {
  GraphExecUpdateResultInfo outcome{PG_NAME(GraphExecUpdateError), nullptr, nullptr};
  const Error_t error = PG_NAME(GraphExecUpdate)(executable, graph, &outcome);
  if (failed_node != nullptr) *failed_node = outcome.errorNode;
  if (result != nullptr) *result = outcome.result;
  return error;
}

// ---- Copies

/// Every Memcpy3DParms passes here on its way to a node. `give` hands the target one that it understands.
template <class Give>
static inline Error_t polygpu_give_copy_to_node(const Memcpy3DParms* given, Give give) {
  if (given == nullptr) return polygpu_invalid_value();
  Memcpy3DParms copy = *given;
#if defined(POLYGPU_PORT_ON_SIM) || defined(POLYGPU_PORT_ON_HIP)
  const Error_t error = textures::replace_arrays(copy);
  if (error != 0) return error;
#endif
  return polygpu_call([&] { return give(&copy); });
}

static inline Error_t PG_NAME(GraphAddMemcpyNode)(GraphNode_t* node, Graph_t graph, const GraphNode_t* dependencies, std::size_t count, const Memcpy3DParms* parameters) {
  return polygpu_give_copy_to_node(parameters, [&](Memcpy3DParms* copy) { return POLYGPU_PORT_NAME(GraphAddMemcpyNode)(node, graph, dependencies, count, copy); });
}

static inline Error_t PG_NAME(GraphMemcpyNodeSetParams)(GraphNode_t node, const Memcpy3DParms* parameters) {
  return polygpu_give_copy_to_node(parameters, [&](Memcpy3DParms* copy) { return POLYGPU_PORT_NAME(GraphMemcpyNodeSetParams)(node, copy); });
}

static inline Error_t PG_NAME(GraphExecMemcpyNodeSetParams)(GraphExec_t executable, GraphNode_t node, const Memcpy3DParms* parameters) {
  return polygpu_give_copy_to_node(parameters, [&](Memcpy3DParms* copy) { return POLYGPU_PORT_NAME(GraphExecMemcpyNodeSetParams)(executable, node, copy); });
}

template <class T>
static inline Error_t PG_NAME(GraphAddMemcpyNodeToSymbol)(GraphNode_t* node, Graph_t graph, const GraphNode_t* dependencies, std::size_t count, const T& symbol, const void* from, std::size_t bytes, std::size_t offset, MemcpyKind kind) {
  return PG_NAME(GraphAddMemcpyNodeToSymbol)(node, graph, dependencies, count, port::address_of(symbol), from, bytes, offset, kind);
}

template <class T>
static inline Error_t PG_NAME(GraphMemcpyNodeSetParamsToSymbol)(GraphNode_t node, const T& symbol, const void* from, std::size_t bytes, std::size_t offset, MemcpyKind kind) {
  return PG_NAME(GraphMemcpyNodeSetParamsToSymbol)(node, port::address_of(symbol), from, bytes, offset, kind);
}

template <class T>
static inline Error_t PG_NAME(GraphExecMemcpyNodeSetParamsToSymbol)(GraphExec_t executable, GraphNode_t node, const T& symbol, const void* from, std::size_t bytes, std::size_t offset, MemcpyKind kind) {
  return PG_NAME(GraphExecMemcpyNodeSetParamsToSymbol)(executable, node, port::address_of(symbol), from, bytes, offset, kind);
}

template <class T>
static inline Error_t PG_NAME(GraphAddMemcpyNodeFromSymbol)(GraphNode_t* node, Graph_t graph, const GraphNode_t* dependencies, std::size_t count, void* to, const T& symbol, std::size_t bytes, std::size_t offset, MemcpyKind kind) {
  return PG_NAME(GraphAddMemcpyNodeFromSymbol)(node, graph, dependencies, count, to, port::address_of(symbol), bytes, offset, kind);
}

template <class T>
static inline Error_t PG_NAME(GraphMemcpyNodeSetParamsFromSymbol)(GraphNode_t node, void* to, const T& symbol, std::size_t bytes, std::size_t offset, MemcpyKind kind) {
  return PG_NAME(GraphMemcpyNodeSetParamsFromSymbol)(node, to, port::address_of(symbol), bytes, offset, kind);
}

template <class T>
static inline Error_t PG_NAME(GraphExecMemcpyNodeSetParamsFromSymbol)(GraphExec_t executable, GraphNode_t node, void* to, const T& symbol, std::size_t bytes, std::size_t offset, MemcpyKind kind) {
  return PG_NAME(GraphExecMemcpyNodeSetParamsFromSymbol)(executable, node, to, port::address_of(symbol), bytes, offset, kind);
}

// ---- Nodes of any type

#ifndef POLYGPU_PORT_ON_EARLY_CUDA_12
template <class Give>
static inline Error_t polygpu_give_to_node(GraphNodeParams* given, Give give) {
  if (given == nullptr || given->type != PG_NAME(GraphNodeTypeMemcpy)) return polygpu_call([&] { return give(given); });
  return polygpu_give_copy_to_node(&given->memcpy.copyParams, [&](const Memcpy3DParms* copy) {
    GraphNodeParams parameters = *given;
    parameters.memcpy.copyParams = *copy;
    return give(&parameters);
  });
}

static inline Error_t PG_NAME(GraphAddNode)(GraphNode_t* node, Graph_t graph, const GraphNode_t* dependencies, std::size_t count, GraphNodeParams* parameters) {
  return polygpu_give_to_node(parameters, [&](GraphNodeParams* given) { return (POLYGPU_PORT_NAME(GraphAddNode))(node, graph, dependencies, count, given); });
}

static inline Error_t PG_NAME(GraphNodeSetParams)(GraphNode_t node, GraphNodeParams* parameters) {
  return polygpu_give_to_node(parameters, [&](GraphNodeParams* given) { return POLYGPU_PORT_NAME(GraphNodeSetParams)(node, given); });
}

static inline Error_t PG_NAME(GraphExecNodeSetParams)(GraphExec_t executable, GraphNode_t node, GraphNodeParams* parameters) {
  return polygpu_give_to_node(parameters, [&](GraphNodeParams* given) { return POLYGPU_PORT_NAME(GraphExecNodeSetParams)(executable, node, given); });
}
#endif
