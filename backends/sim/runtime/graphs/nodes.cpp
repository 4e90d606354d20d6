// Runtime calls: adding nodes, and reading and changing their parameters. The calls for one type of node fill
// in the parameters for any type, and go on with the calls for those.
#include <memory>
#include <type_traits>

#include "sim/runtime/graphs/actions.hpp"
#include "sim/runtime/graphs/memory.hpp"

using namespace polygpu::sim;

namespace {

using NodeParameters = polygpuSimGraphNodeParams;
using NodeHandle = polygpuSimGraphNode_t;

NodeAction child_graph_action(Call& call, Device& device, polygpuSimGraph_t original) {
  Graph& child = clone_graph(call, graph_at(call, original));
  child.is_child = true;
  NodeAction action(polygpuSimGraphNodeTypeGraph, device);
  action.parameters.graph = {child.handle};
  return action;
}

NodeAction changeable_action(Call& call, Device& device, const NodeParameters& given,
                             const KernelAttributes& attributes) {
  switch (given.type) {
    case polygpuSimGraphNodeTypeKernel: return kernel_action(call, device, given.kernel, attributes);
    case polygpuSimGraphNodeTypeMemcpy: return copy_action(call, device, given.memcpy.copyParams);
    case polygpuSimGraphNodeTypeMemset: return fill_action(call, device, given.memset);
    case polygpuSimGraphNodeTypeHost: return host_action(device, given.host);
    case polygpuSimGraphNodeTypeGraph: return child_graph_action(call, device, given.graph.graph);
    case polygpuSimGraphNodeTypeWaitEvent: return event_action(call, given.type, given.eventWait.event);
    case polygpuSimGraphNodeTypeEventRecord: return event_action(call, given.type, given.eventRecord.event);
    default: throw ApiError{polygpuSimErrorInvalidValue};
  }
}

NodeAction new_action(Call& call, const Graph& graph, const NodeParameters& given) {
  switch (given.type) {
    case polygpuSimGraphNodeTypeEmpty: return {given.type, call.current_device()};
    case polygpuSimGraphNodeTypeMemAlloc: return allocation_action(call, graph, given.alloc);
    case polygpuSimGraphNodeTypeMemFree: return free_action(call, graph, given.free.dptr);
    default: return changeable_action(call, call.current_device(), given, {});
  }
}

/// A node's parameters, as a call for one type was given them, or else the error that it is to return.
class GivenNode {
 public:
  explicit GivenNode(Error refusal) : refusal_(refusal) {}
  /// `member` is the union's for that type.
  template <class Member>
  GivenNode(polygpuSimGraphNodeType type, Member NodeParameters::* member,
            const std::type_identity_t<Member>* value) {
    parameters_.type = type;
    if (value == nullptr) {
      refusal_ = polygpuSimErrorInvalidValue;
    } else {
      std::construct_at(&(parameters_.*member), *value);
    }
  }

  [[nodiscard]] const NodeParameters& parameters() const { return parameters_; }

  Error add(NodeHandle* node, polygpuSimGraph_t graph, const NodeHandle* dependencies, std::size_t count) {
    if (refusal_ != polygpuSimSuccess) return note_result(refusal_);
    return polygpuSimGraphAddNode(node, graph, dependencies, count, &parameters_);
  }
  Error set(NodeHandle node) {
    if (refusal_ != polygpuSimSuccess) return note_result(refusal_);
    return polygpuSimGraphNodeSetParams(node, &parameters_);
  }
  Error set(polygpuSimGraphExec_t executable, NodeHandle node) {
    if (refusal_ != polygpuSimSuccess) return note_result(refusal_);
    return polygpuSimGraphExecNodeSetParams(executable, node, &parameters_);
  }

 private:
  NodeParameters parameters_{};
  Error refusal_ = polygpuSimSuccess;
};

GivenNode given_kernel(const polygpuSimKernelNodeParams* kernel) {
  return {polygpuSimGraphNodeTypeKernel, &NodeParameters::kernel, kernel};
}

GivenNode given_fill(const polygpuSimMemsetParams* fill) {
  return {polygpuSimGraphNodeTypeMemset, &NodeParameters::memset, fill};
}

GivenNode given_host_function(const polygpuSimHostNodeParams* function) {
  return {polygpuSimGraphNodeTypeHost, &NodeParameters::host, function};
}

GivenNode given_child(polygpuSimChildGraphNodeParams child) {
  return {polygpuSimGraphNodeTypeGraph, &NodeParameters::graph, &child};
}

GivenNode given_record(polygpuSimEvent_t event) {
  const polygpuSimEventRecordNodeParams record{event};
  return {polygpuSimGraphNodeTypeEventRecord, &NodeParameters::eventRecord, &record};
}

GivenNode given_wait(polygpuSimEvent_t event) {
  const polygpuSimEventWaitNodeParams wait{event};
  return {polygpuSimGraphNodeTypeWaitEvent, &NodeParameters::eventWait, &wait};
}

GivenNode given_box(const polygpuSimMemcpy3DParms* box) {
  if (box == nullptr) return GivenNode(polygpuSimErrorInvalidValue);
  const polygpuSimMemcpyNodeParams copy{0, {}, *box};
  return {polygpuSimGraphNodeTypeMemcpy, &NodeParameters::memcpy, &copy};
}

GivenNode given_range(void* to, const void* from, std::size_t bytes, polygpuSimMemcpyKind kind) {
  polygpuSimMemcpy3DParms box{};
  box.srcPtr.ptr = const_cast<void*>(from);
  box.dstPtr.ptr = to;
  box.extent = {bytes, 1, 1};
  box.kind = kind;
  return given_box(&box);
}

/// `with_host` is the kind of such a copy whose other end is the host, and so tells which end the symbol is.
GivenNode given_symbol_copy(const void* symbol, const void* other_end, std::size_t bytes, std::size_t offset,
                            polygpuSimMemcpyKind kind, polygpuSimMemcpyKind with_host) {
  if (kind != with_host && kind != polygpuSimMemcpyDeviceToDevice && kind != polygpuSimMemcpyDefault)
    return GivenNode(polygpuSimErrorInvalidMemcpyDirection);
  void* variable = nullptr;
  std::size_t size = 0;
  Error error = polygpuSimGetSymbolAddress(&variable, symbol);
  if (error == polygpuSimSuccess) error = polygpuSimGetSymbolSize(&size, symbol);
  if (error != polygpuSimSuccess) return GivenNode(error);
  if (offset > size || bytes > size - offset) return GivenNode(polygpuSimErrorInvalidValue);
  variable = static_cast<std::byte*>(variable) + offset;
  if (with_host == polygpuSimMemcpyHostToDevice) return given_range(variable, other_end, bytes, kind);
  return given_range(const_cast<void*>(other_end), variable, bytes, kind);
}

GivenNode given_copy_to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                               polygpuSimMemcpyKind kind) {
  return given_symbol_copy(symbol, from, bytes, offset, kind, polygpuSimMemcpyHostToDevice);
}

GivenNode given_copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                 polygpuSimMemcpyKind kind) {
  return given_symbol_copy(symbol, to, bytes, offset, kind, polygpuSimMemcpyDeviceToHost);
}

}  // namespace

NodeAction polygpu::sim::changed_action(Call& call, const NodeAction& old, const NodeParameters& parameters) {
  require(parameters.type == old.type());
  NodeAction action = changeable_action(call, *old.device, parameters, old.attributes);
  note_where_queued(action.work);
  return action;
}

polygpuSimError_t polygpuSimGraphAddNode(NodeHandle* node, polygpuSimGraph_t graph,
                                         const NodeHandle* dependencies, std::size_t count,
                                         NodeParameters* parameters) {
  return api([&](Call& call) {
    require(node != nullptr && parameters != nullptr);
    Graph& owner = graph_at(call, graph);
    const auto earlier = nodes_at(call, owner, dependencies, count);
    const GraphNode& added = add_node(call, owner, new_action(call, owner, *parameters), earlier);
    if (parameters->type == polygpuSimGraphNodeTypeMemAlloc)
      parameters->alloc.dptr = added.action.parameters.alloc.dptr;
    *node = added.handle;
  });
}

polygpuSimError_t polygpuSimGraphNodeSetParams(NodeHandle node, NodeParameters* parameters) {
  return api([&](Call& call) {
    NodeAction& action = node_at(call, node).action;
    Graph* old_child = child_of(call, action);
    action = changed_action(call, action, output(parameters));
    if (old_child != nullptr) destroy_graph(call, *old_child);
  });
}

// ---- Adding and changing a node of one type

#define POLYGPU_EXPANDED(...) __VA_ARGS__
#define POLYGPU_NODE_CALLS(Add, Set, parameters, given)                                         \
  polygpuSimError_t polygpuSimGraph##Add(NodeHandle* node, polygpuSimGraph_t graph,             \
                                         const NodeHandle* dependencies, std::size_t count,     \
                                         POLYGPU_EXPANDED parameters) {                         \
    return (given).add(node, graph, dependencies, count);                                       \
  }                                                                                             \
  polygpuSimError_t polygpuSimGraph##Set(NodeHandle node, POLYGPU_EXPANDED parameters) {        \
    return (given).set(node);                                                                   \
  }                                                                                             \
  polygpuSimError_t polygpuSimGraphExec##Set(polygpuSimGraphExec_t executable, NodeHandle node, \
                                             POLYGPU_EXPANDED parameters) {                     \
    return (given).set(executable, node);                                                       \
  }

// clang-format off
POLYGPU_NODE_CALLS(AddKernelNode, KernelNodeSetParams, (const polygpuSimKernelNodeParams* kernel), given_kernel(kernel))
POLYGPU_NODE_CALLS(AddMemsetNode, MemsetNodeSetParams, (const polygpuSimMemsetParams* fill), given_fill(fill))
POLYGPU_NODE_CALLS(AddHostNode, HostNodeSetParams, (const polygpuSimHostNodeParams* host), given_host_function(host))
POLYGPU_NODE_CALLS(AddEventRecordNode, EventRecordNodeSetEvent, (polygpuSimEvent_t event), given_record(event))
POLYGPU_NODE_CALLS(AddEventWaitNode, EventWaitNodeSetEvent, (polygpuSimEvent_t event), given_wait(event))
POLYGPU_NODE_CALLS(AddMemcpyNode, MemcpyNodeSetParams, (const polygpuSimMemcpy3DParms* copy), given_box(copy))
POLYGPU_NODE_CALLS(AddMemcpyNode1D, MemcpyNodeSetParams1D,
                   (void* to, const void* from, std::size_t bytes, polygpuSimMemcpyKind kind),
                   given_range(to, from, bytes, kind))
POLYGPU_NODE_CALLS(AddMemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol,
                   (const void* symbol, const void* from, std::size_t bytes, std::size_t offset, polygpuSimMemcpyKind kind),
                   given_copy_to_symbol(symbol, from, bytes, offset, kind))
POLYGPU_NODE_CALLS(AddMemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol,
                   (void* to, const void* symbol, std::size_t bytes, std::size_t offset, polygpuSimMemcpyKind kind),
                   given_copy_from_symbol(to, symbol, bytes, offset, kind))
// clang-format on
#undef POLYGPU_NODE_CALLS
#undef POLYGPU_EXPANDED

polygpuSimError_t polygpuSimGraphAddChildGraphNode(NodeHandle* node, polygpuSimGraph_t graph,
                                                   const NodeHandle* dependencies, std::size_t count,
                                                   polygpuSimGraph_t child) {
  return given_child({child}).add(node, graph, dependencies, count);
}

polygpuSimError_t polygpuSimGraphExecChildGraphNodeSetParams(polygpuSimGraphExec_t executable,
                                                             NodeHandle node, polygpuSimGraph_t child) {
  return given_child({child}).set(executable, node);
}

polygpuSimError_t polygpuSimGraphAddEmptyNode(NodeHandle* node, polygpuSimGraph_t graph,
                                              const NodeHandle* dependencies, std::size_t count) {
  NodeParameters empty{};
  empty.type = polygpuSimGraphNodeTypeEmpty;
  return polygpuSimGraphAddNode(node, graph, dependencies, count, &empty);
}

polygpuSimError_t polygpuSimGraphAddMemAllocNode(NodeHandle* node, polygpuSimGraph_t graph,
                                                 const NodeHandle* dependencies, std::size_t count,
                                                 polygpuSimMemAllocNodeParams* parameters) {
  GivenNode given(polygpuSimGraphNodeTypeMemAlloc, &NodeParameters::alloc, parameters);
  const Error error = given.add(node, graph, dependencies, count);
  if (error == polygpuSimSuccess) parameters->dptr = given.parameters().alloc.dptr;
  return error;
}

polygpuSimError_t polygpuSimGraphAddMemFreeNode(NodeHandle* node, polygpuSimGraph_t graph,
                                                const NodeHandle* dependencies, std::size_t count,
                                                void* memory) {
  const polygpuSimMemFreeNodeParams freed{memory};
  return GivenNode(polygpuSimGraphNodeTypeMemFree, &NodeParameters::free, &freed)
      .add(node, graph, dependencies, count);
}

// ---- Reading a node's parameters

// A library's kernels are not the program's, so CUDA's runtime does not know their functions either.
polygpuSimError_t polygpuSimGraphKernelNodeGetParams(NodeHandle node,
                                                     polygpuSimKernelNodeParams* parameters) {
  return api([&](Call& call) {
    NodeAction& action = node_at(call, node, polygpuSimGraphNodeTypeKernel).action;
    require(action.kernel && action.parameters.kernel.func != nullptr, polygpuSimErrorInvalidDeviceFunction);
    output(parameters) = action.parameters.kernel;
    parameters->kernelParams = action.arguments.addresses();
  });
}

#define POLYGPU_NODE_READER(Get, type, Value, member)                                              \
  polygpuSimError_t polygpuSimGraph##Get(NodeHandle node, std::add_pointer_t<Value> value) {       \
    return api([&](Call& call) {                                                                   \
      output(value) = node_at(call, node, polygpuSimGraphNodeType##type).action.parameters.member; \
    });                                                                                            \
  }
POLYGPU_NODE_READER(MemcpyNodeGetParams, Memcpy, polygpuSimMemcpy3DParms, memcpy.copyParams)
POLYGPU_NODE_READER(MemsetNodeGetParams, Memset, polygpuSimMemsetParams, memset)
POLYGPU_NODE_READER(HostNodeGetParams, Host, polygpuSimHostNodeParams, host)
POLYGPU_NODE_READER(ChildGraphNodeGetGraph, Graph, polygpuSimGraph_t, graph.graph)
POLYGPU_NODE_READER(EventRecordNodeGetEvent, EventRecord, polygpuSimEvent_t, eventRecord.event)
POLYGPU_NODE_READER(EventWaitNodeGetEvent, WaitEvent, polygpuSimEvent_t, eventWait.event)
POLYGPU_NODE_READER(MemAllocNodeGetParams, MemAlloc, polygpuSimMemAllocNodeParams, alloc)
#undef POLYGPU_NODE_READER

polygpuSimError_t polygpuSimGraphMemFreeNodeGetParams(NodeHandle node, void* memory) {
  return api([&](Call& call) {
    output(static_cast<void**>(memory)) =
        node_at(call, node, polygpuSimGraphNodeTypeMemFree).action.parameters.free.dptr;
  });
}
