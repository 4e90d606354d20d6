// Runtime calls: graphs, their edges, and the user objects that they keep.
#include <algorithm>
#include <climits>

#include "sim/runtime/graphs/memory.hpp"

using namespace polygpu::sim;

namespace {

/// Gives as many of the nodes as `*count` has room for, and then nulls. Without `listed`, it only counts
/// them.
void list_nodes(const std::vector<GraphNode*>& nodes, polygpuSimGraphNode_t* listed, std::size_t* count) {
  const std::size_t room = listed != nullptr ? output(count) : nodes.size();
  require(room != 0 || listed == nullptr);
  for (std::size_t index = 0; listed != nullptr && index < room; ++index)
    listed[index] = index < nodes.size() ? nodes[index]->handle : nullptr;
  output(count) = std::min(room, nodes.size());
}

/// Calls `change` with the two ends of each edge. As in CUDA, those before one that is refused stay changed.
template <class Change>
void change_edges(Call& call, const Graph& graph, const polygpuSimGraphNode_t* from,
                  const polygpuSimGraphNode_t* to, std::size_t count, Change change) {
  require(count == 0 || (from != nullptr && to != nullptr));
  for (std::size_t edge = 0; edge < count; ++edge) {
    const std::array ends{from[edge], to[edge]};
    const auto nodes = nodes_at(call, graph, ends.data(), ends.size());
    change(*nodes[0], *nodes[1]);
  }
}

/// Nothing can be taken from a graph while it is captured, or once it has nodes for memory.
void require_removable_from(const Graph& graph) {
  require(!graph.is_being_captured, polygpuSimErrorIllegalState);
  require(!graph.has_memory_nodes, polygpuSimErrorNotSupported);
}

/// The object, for a call that takes or gives up `count` references to it.
std::shared_ptr<UserObject> counted_object(Call& call, polygpuSimUserObject_t object, unsigned count) {
  require(count != 0 && count <= INT_MAX);
  return call.machine.user_objects.at(object, polygpuSimErrorInvalidValue);
}

}  // namespace

polygpuSimError_t polygpuSimGraphCreate(polygpuSimGraph_t* graph, unsigned flags) {
  return api([&](Call& call) {
    require(graph != nullptr && flags == 0);
    *graph = create_graph(call).handle;
  });
}

polygpuSimError_t polygpuSimGraphClone(polygpuSimGraph_t* clone, polygpuSimGraph_t graph) {
  return api([&](Call& call) {
    require(clone != nullptr);
    *clone = clone_graph(call, graph_at(call, graph)).handle;
  });
}

polygpuSimError_t polygpuSimGraphNodeFindInClone(polygpuSimGraphNode_t* found, polygpuSimGraphNode_t original,
                                                 polygpuSimGraph_t clone) {
  return api([&](Call& call) {
    const std::vector<GraphNode*>& nodes = graph_at(call, clone).nodes;
    const auto twin = std::ranges::find(nodes, node_at(call, original).handle, &GraphNode::original);
    require(twin != nodes.end());
    output(found) = (*twin)->handle;
  });
}

polygpuSimError_t polygpuSimGraphDestroy(polygpuSimGraph_t graph) {
  return api([&](Call& call) {
    Graph& destroyed = graph_at(call, graph);
    require(!destroyed.is_being_captured, polygpuSimErrorIllegalState);
    require(!destroyed.is_child);
    destroy_graph(call, destroyed);
    forget_unused_graph_memory(call);
  });
}

polygpuSimError_t polygpuSimGraphDestroyNode(polygpuSimGraphNode_t node) {
  return api([&](Call& call) {
    GraphNode& destroyed = node_at(call, node);
    require_removable_from(destroyed.graph);
    destroy_node(call, destroyed);
  });
}

polygpuSimError_t polygpuSimGraphNodeGetType(polygpuSimGraphNode_t node, polygpuSimGraphNodeType* type) {
  return api([&](Call& call) { output(type) = node_at(call, node).action.type(); });
}

polygpuSimError_t polygpuSimGraphGetNodes(polygpuSimGraph_t graph, polygpuSimGraphNode_t* nodes,
                                          std::size_t* count) {
  return api([&](Call& call) { list_nodes(graph_at(call, graph).nodes, nodes, count); });
}

polygpuSimError_t polygpuSimGraphGetRootNodes(polygpuSimGraph_t graph, polygpuSimGraphNode_t* nodes,
                                              std::size_t* count) {
  return api([&](Call& call) {
    std::vector<GraphNode*> roots = graph_at(call, graph).nodes;
    std::erase_if(roots, [](const GraphNode* node) { return !node->dependencies.empty(); });
    list_nodes(roots, nodes, count);
  });
}

polygpuSimError_t polygpuSimGraphNodeGetDependencies(polygpuSimGraphNode_t node, polygpuSimGraphNode_t* nodes,
                                                     std::size_t* count) {
  return api([&](Call& call) { list_nodes(node_at(call, node).dependencies, nodes, count); });
}

polygpuSimError_t polygpuSimGraphNodeGetDependentNodes(polygpuSimGraphNode_t node,
                                                       polygpuSimGraphNode_t* nodes, std::size_t* count) {
  return api([&](Call& call) { list_nodes(node_at(call, node).dependents, nodes, count); });
}

polygpuSimError_t polygpuSimGraphGetEdges(polygpuSimGraph_t graph, polygpuSimGraphNode_t* from,
                                          polygpuSimGraphNode_t* to, std::size_t* count) {
  return api([&](Call& call) {
    require((from == nullptr) == (to == nullptr));
    std::vector<GraphNode*> starts, ends;
    for (GraphNode* node : graph_at(call, graph).nodes) {
      starts.insert(starts.end(), node->dependents.size(), node);
      ends.insert(ends.end(), node->dependents.begin(), node->dependents.end());
    }
    std::size_t room = from != nullptr ? output(count) : 0;
    list_nodes(starts, from, &room);
    list_nodes(ends, to, count);
  });
}

polygpuSimError_t polygpuSimGraphAddDependencies(polygpuSimGraph_t graph, const polygpuSimGraphNode_t* from,
                                                 const polygpuSimGraphNode_t* to, std::size_t count) {
  return api([&](Call& call) {
    change_edges(call, graph_at(call, graph), from, to, count, [](GraphNode& earlier, GraphNode& later) {
      require(std::ranges::count(later.dependencies, &earlier) == 0);
      add_edge(earlier, later);
    });
  });
}

polygpuSimError_t polygpuSimGraphRemoveDependencies(polygpuSimGraph_t graph,
                                                    const polygpuSimGraphNode_t* from,
                                                    const polygpuSimGraphNode_t* to, std::size_t count) {
  return api([&](Call& call) {
    require_removable_from(graph_at(call, graph));
    change_edges(call, graph_at(call, graph), from, to, count, remove_edge);
  });
}

// ---- User objects

polygpuSimError_t polygpuSimUserObjectCreate(polygpuSimUserObject_t* object, void* data,
                                             polygpuSimHostFn_t destroy, unsigned count, unsigned flags) {
  return api([&](Call& call) {
    require(object != nullptr && destroy != nullptr && count != 0 && count <= INT_MAX);
    require(flags == polygpuSimUserObjectNoDestructorSync);
    const auto created = std::make_shared<UserObject>(UserObject{{destroy, data}, count});
    *object = created->handle = call.machine.user_objects.add(created);
  });
}

polygpuSimError_t polygpuSimUserObjectRetain(polygpuSimUserObject_t object, unsigned count) {
  return api([&](Call& call) { counted_object(call, object, count)->references += count; });
}

polygpuSimError_t polygpuSimUserObjectRelease(polygpuSimUserObject_t object, unsigned count) {
  return api([&](Call& call) {
    const auto released = counted_object(call, object, count);
    require(count <= released->references);
    release(call, {{released, count}});
  });
}

polygpuSimError_t polygpuSimGraphRetainUserObject(polygpuSimGraph_t graph, polygpuSimUserObject_t object,
                                                  unsigned count, unsigned flags) {
  return api([&](Call& call) {
    const auto kept = counted_object(call, object, count);
    UserObjects& held = graph_at(call, graph).objects;
    require(flags <= polygpuSimGraphUserObjectMove);
    if (flags != polygpuSimGraphUserObjectMove) return retain(held, {{kept, count}});
    held[kept] += count;
  });
}

polygpuSimError_t polygpuSimGraphReleaseUserObject(polygpuSimGraph_t graph, polygpuSimUserObject_t object,
                                                   unsigned count) {
  return api([&](Call& call) {
    UserObjects& held = graph_at(call, graph).objects;
    const auto found = held.find(counted_object(call, object, count));
    require(found != held.end() && count <= found->second);
    const UserObjects released{{found->first, count}};
    found->second -= count;
    if (found->second == 0) held.erase(found);
    release(call, released);
  });
}
