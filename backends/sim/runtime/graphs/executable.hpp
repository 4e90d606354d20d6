// An instantiated graph, which is a list of steps. Machine::mutex guards it.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "sim/machine/machine.hpp"

namespace polygpu::sim {

/// What one node does in a launch. A graph, whether the whole or a child, is a step that starts it, those of
/// its nodes, and a step that ends it. Those two do nothing.
struct Step {
  polygpuSimGraphNode_t node;  ///< Null for the start and the end of the whole graph.
  NodeAction action;
  std::vector<std::size_t> after;  ///< Earlier steps, in the order of the node's edges.
  std::size_t start = 0;           ///< For the end of a graph.
  bool is_enabled = true;
  std::shared_ptr<Stream> stream{};  ///< Null where it is that of the launch.
};

/// The steps of a graph as it is now.
struct Plan {
  std::vector<Step> steps;
  UserObjects objects;  ///< Its graphs', once each. It holds no reference to them.
};

/// Thrown for a graph that no order of steps can run. The node is in a cycle, or after one.
struct CycleError : ApiError {
  polygpuSimGraphNode_t node;
};

Plan plan_of(Call& call, const Graph& graph);

/// It has streams of its own, so that its branches run side by side.
struct Executable {
  std::vector<Step> steps;
  std::map<polygpuSimGraphNode_t, std::size_t> step_of;  ///< For a child graph, its end.
  std::vector<std::shared_ptr<Stream>> streams;
  UserObjects objects;
  unsigned long long flags = 0;
  Marker last_launch;
};

const std::shared_ptr<Executable>& executable_at(Call& call, polygpuSimGraphExec_t handle);

}  // namespace polygpu::sim
