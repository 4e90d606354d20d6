// Runtime calls: instantiating and launching graphs.
#include "sim/runtime/graphs/executable.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "sim/runtime/graphs/actions.hpp"
#include "sim/runtime/graphs/memory.hpp"

using namespace polygpu::sim;

namespace {

// Each is a thread of the host. Further branches share them, and so run in an order that the graph does not
// ask for.
constexpr std::size_t max_streams_of_graph = 256;

/// Appends the graph's steps, each after those that it depends on. `owner` is the node that the graph is a
/// child of.
void append_steps(Call& call, Plan& plan, const Graph& graph, const GraphNode* owner,
                  std::vector<std::size_t> after) {
  std::vector<Step>& steps = plan.steps;
  polygpuSimGraphNode_t name = owner != nullptr ? owner->handle : nullptr;
  const NodeAction nothing(polygpuSimGraphNodeTypeGraph,
                           owner != nullptr ? *owner->action.device : call.device(host_thread().device));
  const std::size_t start = steps.size();
  steps.push_back({name, nothing, std::move(after)});
  for (const auto& [object, count] : graph.objects) plan.objects[object] = 1;

  // Handles grow with time, so the oldest of the nodes that are ready goes first.
  std::map<polygpuSimGraphNode_t, const GraphNode*> ready;
  std::map<const GraphNode*, std::size_t> unmet_dependencies, last_step_of;
  for (const GraphNode* node : graph.nodes) {
    unmet_dependencies[node] = node->dependencies.size();
    if (node->dependencies.empty()) ready[node->handle] = node;
  }
  while (!ready.empty()) {
    const GraphNode* node = ready.extract(ready.begin()).mapped();
    std::vector<std::size_t> earlier;
    for (const GraphNode* dependency : node->dependencies) earlier.push_back(last_step_of[dependency]);
    if (earlier.empty()) earlier.push_back(start);
    if (const Graph* child = child_of(call, node->action)) {
      append_steps(call, plan, *child, node, std::move(earlier));
    } else {
      steps.push_back({node->handle, node->action, std::move(earlier)});
    }
    last_step_of[node] = steps.size() - 1;
    for (const GraphNode* later : node->dependents) {
      if (--unmet_dependencies[later] == 0) ready[later->handle] = later;
    }
  }

  std::vector<std::size_t> last_steps;
  for (const GraphNode* node : graph.nodes) {
    if (!last_step_of.contains(node)) {
      std::fputs("polygpu: the dependencies of this graph's nodes form a cycle\n", stderr);
      throw CycleError{{polygpuSimErrorInvalidValue}, node->handle};
    }
    if (node->dependents.empty()) last_steps.push_back(last_step_of[node]);
  }
  if (last_steps.empty()) last_steps.push_back(start);
  steps.push_back({name, nothing, std::move(last_steps), start});
}

using Streams = std::vector<std::shared_ptr<Stream>>;

/// Removes one of the device's from the list. Null if there is none.
std::shared_ptr<Stream> take_stream_on(const Device& device, Streams& streams) {
  const auto found =
      std::ranges::find_if(streams, [&](const auto& stream) { return &stream->device == &device; });
  if (found == streams.end()) return nullptr;
  auto stream = std::move(*found);
  streams.erase(found);
  return stream;
}

/// A new stream, or past the limit the one that was handed out longest ago.
std::shared_ptr<Stream> further_stream(Engine& engine, Device& device, Streams& all) {
  auto stream = all.size() >= max_streams_of_graph ? take_stream_on(device, all) : nullptr;
  return all.emplace_back(stream ? stream : engine.create_stream(device, false, 0));
}

/// Gives each step a stream whose latest step it depends on anyway, or else a new one. So nothing is ordered
/// that the graph leaves unordered.
void assign_streams(Engine& engine, Executable& executable) {
  std::vector<Step>& steps = executable.steps;
  std::vector<std::size_t> dependents_left(steps.size());
  for (const Step& step : steps) {
    for (const std::size_t earlier : step.after) ++dependents_left[earlier];
  }
  std::vector<Streams> spare(steps.size());  // for each step, those that its dependents may take
  for (std::size_t index = 1; index + 1 < steps.size(); ++index) {
    Step& step = steps[index];
    for (const std::size_t earlier : step.after) {
      if (!step.stream) step.stream = take_stream_on(*step.action.device, spare[earlier]);
      if (--dependents_left[earlier] == 0)
        std::ranges::move(std::exchange(spare[earlier], {}), std::back_inserter(spare[index]));
    }
    if (!step.stream) step.stream = further_stream(engine, *step.action.device, executable.streams);
    spare[index].push_back(step.stream);
  }
}

polygpuSimGraphExec_t instantiate_graph(Call& call, Graph& graph, unsigned long long flags) {
  require(flags < 2ULL * polygpuSimGraphInstantiateFlagUseNodePriority);  // no bit above the highest flag
  if ((flags & polygpuSimGraphInstantiateFlagDeviceLaunch) != 0) {
    std::fputs("polygpu: a simulated kernel cannot launch a graph\n", stderr);
    throw ApiError{polygpuSimErrorNotSupported};
  }
  require(!graph.is_being_captured, polygpuSimErrorStreamCaptureUnsupported);
  // Two instances would allocate the same addresses.
  require(!graph.has_memory_nodes || graph.instance.expired(), polygpuSimErrorNotSupported);
  Plan plan = plan_of(call, graph);
  const auto executable = std::make_shared<Executable>();
  executable->steps = std::move(plan.steps);
  executable->flags = flags & polygpuSimGraphInstantiateFlagAutoFreeOnLaunch;  // CUDA keeps no other
  for (std::size_t index = 1; index + 1 < executable->steps.size(); ++index)
    executable->step_of[executable->steps[index].node] = index;
  assign_streams(call.machine.engine, *executable);
  retain(executable->objects, plan.objects);
  graph.instance = executable;
  return call.machine.executables.add(executable);
}

/// There is nothing to upload. But it takes its place among the launches, and their memory is set aside.
void upload_graph(Call& call, Executable& executable, Stream& stream) {
  require_not_capturing(stream);
  reserve_graph_memory(executable);
  executable.last_launch = call.enqueue(stream, {}, {executable.last_launch});
}

Marker enqueue_step(Call& call, const Step& step, Stream& stream, std::vector<Marker> after) {
  const NodeAction& action = step.action;
  if (action.type() == polygpuSimGraphNodeTypeWaitEvent) after.push_back(action.event->marker);
  Marker end = call.enqueue(stream, step.is_enabled ? action.work : Work{}, std::move(after));
  if (action.type() != polygpuSimGraphNodeTypeEventRecord) return end;
  record_event(call, *action.event, stream);
  return stream.tail();
}

}  // namespace

namespace polygpu::sim {

Plan plan_of(Call& call, const Graph& graph) {
  Plan plan;
  plan.steps.reserve(graph.nodes.size() + 2);
  append_steps(call, plan, graph, nullptr, {});
  return plan;
}

const std::shared_ptr<Executable>& executable_at(Call& call, polygpuSimGraphExec_t handle) {
  return call.machine.executables.at(handle, polygpuSimErrorInvalidValue);
}

}  // namespace polygpu::sim

polygpuSimError_t polygpuSimGraphInstantiateWithFlags(polygpuSimGraphExec_t* executable,
                                                      polygpuSimGraph_t graph, unsigned long long flags) {
  return api([&](Call& call) {
    require(executable != nullptr && (flags & polygpuSimGraphInstantiateFlagUpload) == 0);
    *executable = instantiate_graph(call, graph_at(call, graph), flags);
  });
}

polygpuSimError_t polygpuSimGraphInstantiateWithParams(polygpuSimGraphExec_t* executable,
                                                       polygpuSimGraph_t graph,
                                                       polygpuSimGraphInstantiateParams* parameters) {
  return api([&](Call& call) {
    output(parameters).result_out = polygpuSimGraphInstantiateError;
    parameters->errNode_out = nullptr;
    require(executable != nullptr);
    const bool uploads = (parameters->flags & polygpuSimGraphInstantiateFlagUpload) != 0;
    const auto stream = uploads ? call.stream(parameters->uploadStream) : nullptr;
    try {
      *executable = instantiate_graph(call, graph_at(call, graph), parameters->flags);
    } catch (const CycleError& cycle) {
      parameters->result_out = polygpuSimGraphInstantiateInvalidStructure;
      parameters->errNode_out = cycle.node;
      throw;
    }
    if (uploads) upload_graph(call, *executable_at(call, *executable), *stream);
    parameters->result_out = polygpuSimGraphInstantiateSuccess;
  });
}

polygpuSimError_t polygpuSimGraphExecGetFlags(polygpuSimGraphExec_t executable, unsigned long long* flags) {
  return api([&](Call& call) { output(flags) = executable_at(call, executable)->flags; });
}

polygpuSimError_t polygpuSimGraphUpload(polygpuSimGraphExec_t executable, polygpuSimStream_t stream) {
  return api([&](Call& call) {
    const auto graph = executable_at(call, executable);
    upload_graph(call, *graph, *call.stream(stream));
  });
}

polygpuSimError_t polygpuSimGraphLaunch(polygpuSimGraphExec_t executable, polygpuSimStream_t stream) {
  return api([&](Call& call) {
    const auto graph = executable_at(call, executable);
    const auto target = call.stream(stream);
    require_not_capturing(*target);
    account_for_launch(*graph);
    std::vector<Marker> ends;
    for (const Step& step : graph->steps) {
      std::vector<Marker> after;
      if (ends.empty()) after.push_back(graph->last_launch);
      for (const std::size_t earlier : step.after) after.push_back(ends[earlier]);
      ends.push_back(enqueue_step(call, step, step.stream ? *step.stream : *target, std::move(after)));
    }
    graph->last_launch = ends.back();
  });
}

polygpuSimError_t polygpuSimGraphExecDestroy(polygpuSimGraphExec_t executable) {
  return api([&](Call& call) {
    auto graph = executable_at(call, executable);
    call.machine.executables.remove(executable);
    for (const auto& stream : graph->streams) call.machine.engine.destroy(*stream);
    release(call, graph->objects, graph->last_launch);
    graph = nullptr;
    forget_unused_graph_memory(call);
  });
}
