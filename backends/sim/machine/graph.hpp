// Graphs and their nodes. Machine::mutex guards every object of the types here, and the caller of each
// function holds it. A function refuses by throwing an ApiError.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "sim/machine/stream.hpp"

namespace polygpu::sim {

class Call;
struct Executable;
struct GraphMemory;
struct KernelCall;

/// A copy of a kernel's arguments, for the program to read back. Assigning those of the same kernel moves
/// nothing, because programs go on using the addresses that they have been given.
class KernelArguments {
 public:
  KernelArguments() = default;
  /// `sizes` ends with a 0. A null value becomes zeros.
  KernelArguments(const std::size_t* sizes, const void* const* values);
  KernelArguments(const KernelArguments& other) { *this = other; }
  KernelArguments& operator=(const KernelArguments& other);
  ~KernelArguments() = default;

  /// Null if there are none.
  [[nodiscard]] void** addresses() { return addresses_.empty() ? nullptr : addresses_.data(); }

 private:
  /// Each argument starts a slot, which is aligned for any vector.
  struct alignas(64) Slot {
    std::array<std::byte, 64> bytes;
  };

  std::vector<Slot> slots_;
  std::vector<std::size_t> first_slots_;
  std::vector<void*> addresses_;
};

/// Only `cooperative` changes how the kernel runs.
struct KernelAttributes {
  polygpuSimAccessPolicyWindow window{};
  int cooperative = 0;
  int priority = 0;
  dim3 cluster{0, 0, 0};
};

/// What a node does.
struct NodeAction {
  NodeAction(polygpuSimGraphNodeType type, Device& where, Work what = {})
      : device(&where), work(std::move(what)) {
    parameters.type = type;
  }
  [[nodiscard]] polygpuSimGraphNodeType type() const { return parameters.type; }

  polygpuSimGraphNodeParams parameters{};  ///< As the program reads them back.
  Device* device;
  Work work;

  // Each of the rest is for some types of node.
  std::shared_ptr<const KernelCall> kernel;  ///< Null for a library's work, which passes for a kernel.
  KernelArguments arguments;
  KernelAttributes attributes;
  std::array<const Device*, 2>
      ends{};  ///< Whose memory a copy or a fill writes, and reads. Null is the host.
  std::shared_ptr<Event> event;
  std::shared_ptr<GraphMemory> memory;
};

struct GraphNode {
  Graph& graph;
  NodeAction action;
  polygpuSimGraphNode_t handle = nullptr;
  polygpuSimGraphNode_t original = nullptr;  ///< If its graph is a clone.
  // In the order in which the edges were added.
  std::vector<GraphNode*> dependencies{};
  std::vector<GraphNode*> dependents{};
};

/// Something of the program's that is destroyed when no thread, graph or launch refers to it any more.
struct UserObject {
  polygpuSimHostNodeParams destructor;
  std::uint64_t references;
  polygpuSimUserObject_t handle = nullptr;
  std::vector<Marker> last_uses{};
};

/// How many references to each are held.
using UserObjects = std::map<std::shared_ptr<UserObject>, std::uint64_t>;

/// The machine's tables own a graph and its nodes. Its edges may form a cycle until it is instantiated.
struct Graph {
  polygpuSimGraph_t handle = nullptr;
  std::vector<GraphNode*> nodes;  ///< In the order of their making.
  UserObjects objects;
  bool is_child = false;  ///< It belongs to a node of another graph.
  bool is_being_captured = false;
  bool has_memory_nodes = false;
  std::weak_ptr<Executable> instance;  ///< The latest.
};

Graph& graph_at(Call& call, polygpuSimGraph_t handle);
GraphNode& node_at(Call& call, polygpuSimGraphNode_t handle);
/// Refuses a node of any other type.
GraphNode& node_at(Call& call, polygpuSimGraphNode_t handle, polygpuSimGraphNodeType type);
/// Refuses a node of another graph, and one that is listed twice.
std::vector<GraphNode*> nodes_at(Call& call, const Graph& graph, const polygpuSimGraphNode_t* handles,
                                 std::size_t count);
/// Null unless it is the action of a child-graph node.
Graph* child_of(Call& call, const NodeAction& action);

Graph& create_graph(Call& call);
Graph& clone_graph(Call& call, const Graph& original);
void destroy_graph(Call& call, Graph& graph);

GraphNode& add_node(Call& call, Graph& graph, NodeAction action, const std::vector<GraphNode*>& dependencies);
void destroy_node(Call& call, GraphNode& node);
void add_edge(GraphNode& from, GraphNode& to);
void remove_edge(GraphNode& from, GraphNode& to);

/// Adds references to `objects` for `holder`.
void retain(UserObjects& holder, const UserObjects& objects);
/// An object that is left without references is destroyed after `last_use`, on a thread of the runtime's.
void release(Call& call, const UserObjects& objects, const Marker& last_use = {});

}  // namespace polygpu::sim
