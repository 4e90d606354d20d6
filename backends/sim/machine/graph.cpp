#include "sim/machine/graph.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <span>
#include <utility>

#include "sim/machine/machine.hpp"

namespace polygpu::sim {

KernelArguments::KernelArguments(const std::size_t* sizes, const void* const* values) {
  for (std::size_t index = 0; sizes[index] != 0; ++index) {
    const std::size_t first = first_slots_.emplace_back(slots_.size());
    slots_.resize(first + (sizes[index] + sizeof(Slot) - 1) / sizeof(Slot));
    if (values[index] != nullptr) std::memcpy(&slots_[first], values[index], sizes[index]);
  }
  for (const std::size_t first : first_slots_) addresses_.push_back(&slots_[first]);
}

KernelArguments& KernelArguments::operator=(const KernelArguments& other) {
  if (this == &other) return *this;
  slots_ = other.slots_;
  first_slots_ = other.first_slots_;
  addresses_.clear();
  for (const std::size_t first : first_slots_) addresses_.push_back(&slots_[first]);
  return *this;
}

Graph& graph_at(Call& call, polygpuSimGraph_t handle) {
  return *call.machine.graphs.at(handle, polygpuSimErrorInvalidValue);
}

GraphNode& node_at(Call& call, polygpuSimGraphNode_t handle) {
  return *call.machine.graph_nodes.at(handle, polygpuSimErrorInvalidValue);
}

GraphNode& node_at(Call& call, polygpuSimGraphNode_t handle, polygpuSimGraphNodeType type) {
  GraphNode& node = node_at(call, handle);
  require(node.action.type() == type);
  return node;
}

std::vector<GraphNode*> nodes_at(Call& call, const Graph& graph, const polygpuSimGraphNode_t* handles,
                                 std::size_t count) {
  require((handles != nullptr || count == 0) && count <= graph.nodes.size());
  std::vector<GraphNode*> nodes;
  std::set<polygpuSimGraphNode_t> seen;
  for (polygpuSimGraphNode_t handle : std::span(handles, count)) {
    nodes.push_back(&node_at(call, handle));
    require(&nodes.back()->graph == &graph && seen.insert(handle).second);
  }
  return nodes;
}

Graph* child_of(Call& call, const NodeAction& action) {
  return action.type() == polygpuSimGraphNodeTypeGraph ? &graph_at(call, action.parameters.graph.graph)
                                                       : nullptr;
}

Graph& create_graph(Call& call) {
  const auto graph = std::make_shared<Graph>();
  graph->handle = call.machine.graphs.add(graph);
  return *graph;
}

Graph& clone_graph(Call& call, const Graph& original) {
  require(!original.has_memory_nodes, polygpuSimErrorNotSupported);
  Graph& clone = create_graph(call);
  std::map<const GraphNode*, GraphNode*> twins;
  for (const GraphNode* node : original.nodes) {
    GraphNode* twin = twins[node] = &add_node(call, clone, node->action, {});
    twin->original = node->handle;
    if (const Graph* child = child_of(call, node->action)) {
      Graph& own = clone_graph(call, *child);
      own.is_child = true;
      twin->action.parameters.graph.graph = own.handle;
    }
  }
  for (const GraphNode* node : original.nodes) {
    for (const GraphNode* earlier : node->dependencies) add_edge(*twins[earlier], *twins[node]);
  }
  retain(clone.objects, original.objects);
  return clone;
}

void destroy_graph(Call& call, Graph& graph) {
  for (const GraphNode* node : graph.nodes) {
    if (Graph* child = child_of(call, node->action)) destroy_graph(call, *child);
    call.machine.graph_nodes.remove(node->handle);
  }
  const UserObjects objects = std::move(graph.objects);
  call.machine.graphs.remove(graph.handle);
  release(call, objects);
}

GraphNode& add_node(Call& call, Graph& graph, NodeAction action,
                    const std::vector<GraphNode*>& dependencies) {
  note_where_queued(action.work);
  if (action.memory) graph.has_memory_nodes = true;
  const auto node = std::make_shared<GraphNode>(GraphNode{graph, std::move(action)});
  node->handle = call.machine.graph_nodes.add(node);
  graph.nodes.push_back(node.get());
  for (GraphNode* earlier : dependencies) add_edge(*earlier, *node);
  return *node;
}

void destroy_node(Call& call, GraphNode& node) {
  for (GraphNode* earlier : node.dependencies) std::erase(earlier->dependents, &node);
  for (GraphNode* later : node.dependents) std::erase(later->dependencies, &node);
  std::erase(node.graph.nodes, &node);
  Graph* child = child_of(call, node.action);
  call.machine.graph_nodes.remove(node.handle);
  if (child != nullptr) destroy_graph(call, *child);
}

void add_edge(GraphNode& from, GraphNode& to) {
  from.dependents.push_back(&to);
  to.dependencies.push_back(&from);
}

void remove_edge(GraphNode& from, GraphNode& to) {
  require(std::erase(to.dependencies, &from) != 0);
  std::erase(from.dependents, &to);
}

void retain(UserObjects& holder, const UserObjects& objects) {
  for (const auto& [object, count] : objects) {
    if (object->references == 0) continue;
    holder[object] += count;
    object->references += count;
  }
}

void release(Call& call, const UserObjects& objects, const Marker& last_use) {
  for (const auto& [object, count] : objects) {
    // The program may have released references that were not its own.
    if (object->references == 0) continue;
    if (last_use.stream) object->last_uses.push_back(last_use);
    object->references -= std::min(count, object->references);
    if (object->references != 0) continue;
    call.machine.user_objects.remove(object->handle);
    const auto stream = call.machine.engine.create_stream(call.device(host_thread().device), false, 0);
    const auto destroy = [destructor = object->destructor] { destructor.fn(destructor.userData); };
    call.enqueue(*stream, as_callback(destroy), std::move(object->last_uses));
    call.machine.engine.destroy(*stream);
  }
}

}  // namespace polygpu::sim
