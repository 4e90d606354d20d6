// Runtime calls: changing a graph that has been instantiated. Launches that are queued keep the work that
// they had.
#include <set>
#include <tuple>
#include <utility>

#include "sim/runtime/graphs/actions.hpp"
#include "sim/runtime/graphs/memory.hpp"

using namespace polygpu::sim;

namespace {

using UpdateOutcome = polygpuSimGraphExecUpdateResultInfo;

bool is_copy_of_one_row(const polygpuSimMemcpy3DParms& box) {
  return box.extent.height == 1 && box.extent.depth == 1;
}

/// A copy of one row may become any other such. One of several rows cannot change.
bool may_copy_become(const polygpuSimMemcpy3DParms& old, const polygpuSimMemcpy3DParms& fresh) {
  const auto place_of = [](polygpuSimPitchedPtr memory, polygpuSimPos at) {
    return std::tuple(memory.ptr, memory.pitch, at.x, at.y, at.z);
  };
  const auto all_of = [&](const polygpuSimMemcpy3DParms& box) {
    return std::tuple(place_of(box.srcPtr, box.srcPos), place_of(box.dstPtr, box.dstPos), box.extent.width,
                      box.extent.height, box.extent.depth);
  };
  return (is_copy_of_one_row(old) && is_copy_of_one_row(fresh)) || all_of(old) == all_of(fresh);
}

/// A fill of one row may become any other such. One of several rows keeps its shape.
bool may_fill_become(const polygpuSimMemsetParams& old, const polygpuSimMemsetParams& fresh) {
  if (old.height != fresh.height) return false;
  return old.height == 1 ||
         (old.width == fresh.width && old.pitch == fresh.pitch && old.elementSize == fresh.elementSize);
}

/// CUDA's rules for what a node may be changed into.
polygpuSimGraphExecUpdateResult judge_change(const NodeAction& old, const NodeAction& fresh) {
  if (old.type() != fresh.type()) return polygpuSimGraphExecUpdateErrorNodeTypeChanged;
  if (old.type() == polygpuSimGraphNodeTypeKernel) {
    if (old.device != fresh.device) return polygpuSimGraphExecUpdateErrorUnsupportedFunctionChange;
    if (old.attributes.cooperative != fresh.attributes.cooperative)
      return polygpuSimGraphExecUpdateErrorAttributesChanged;
  }
  const auto moves = [&](std::size_t end) {
    return old.ends.at(end) != nullptr && fresh.ends.at(end) != nullptr &&
           old.ends.at(end) != fresh.ends.at(end);
  };
  bool is_allowed = !moves(0) && !moves(1);  // from one device's memory to another's
  if (old.type() == polygpuSimGraphNodeTypeMemcpy)
    is_allowed =
        is_allowed && may_copy_become(old.parameters.memcpy.copyParams, fresh.parameters.memcpy.copyParams);
  if (old.type() == polygpuSimGraphNodeTypeMemset)
    is_allowed = is_allowed && may_fill_become(old.parameters.memset, fresh.parameters.memset);
  return is_allowed ? polygpuSimGraphExecUpdateSuccess : polygpuSimGraphExecUpdateErrorParametersChanged;
}

/// Finds the old step for each fresh one as CUDA does: from the graph's end backwards, with each node's edges
/// in the order in which they were added. `partners` has them, if this succeeds.
UpdateOutcome pair_steps(const std::vector<Step>& old, std::size_t old_end, const std::vector<Step>& fresh,
                         std::vector<std::size_t>& partners) {
  constexpr auto changed = polygpuSimGraphExecUpdateErrorTopologyChanged;
  constexpr std::size_t none = SIZE_MAX;
  const std::size_t old_start = old[old_end].start;
  if (old_end - old_start + 1 != fresh.size()) return {changed, nullptr, nullptr};
  partners.assign(fresh.size(), none);
  partners.front() = old_start;
  partners.back() = old_end;
  std::set<std::size_t> taken{old_start, old_end};
  // Each step but the last comes before one that depends on it, and so has its partner by its turn.
  for (std::size_t index = fresh.size() - 1; index > 0; --index) {
    const Step& step = fresh[index];
    const std::vector<std::size_t>& old_after = old[partners[index]].after;
    if (step.after.size() != old_after.size())
      return {changed, step.node != nullptr ? step.node : fresh[step.after.front()].node, nullptr};
    for (std::size_t edge = 0; edge < old_after.size(); ++edge) {
      std::size_t& partner = partners[step.after[edge]];
      if (partner == none && taken.insert(old_after[edge]).second) partner = old_after[edge];
      if (partner != old_after[edge]) return {changed, step.node, fresh[step.after[edge]].node};
    }
  }
  return {};
}

/// Gives the graph that ends at the step `end` the actions of the plan: all of them, or none.
UpdateOutcome update_steps(Executable& executable, std::size_t end, Plan& plan) {
  std::vector<std::size_t> partners;
  const UpdateOutcome pairing = pair_steps(executable.steps, end, plan.steps, partners);
  if (pairing.result != polygpuSimGraphExecUpdateSuccess) return pairing;
  for (std::size_t index = 0; index < partners.size(); ++index) {
    const Step& old = executable.steps[partners[index]];
    const Step& fresh = plan.steps[index];
    const auto result = judge_change(old.action, fresh.action);
    if (result != polygpuSimGraphExecUpdateSuccess) return {result, fresh.node, nullptr};
    // CUDA refuses a copy of several rows that has been captured again, even though it is the same.
    if (old.action.type() == polygpuSimGraphNodeTypeMemcpy && old.node != fresh.node &&
        !is_copy_of_one_row(old.action.parameters.memcpy.copyParams))
      return {polygpuSimGraphExecUpdateErrorParametersChanged, fresh.node, nullptr};
  }
  for (std::size_t index = 0; index < partners.size(); ++index)
    executable.steps[partners[index]].action = std::move(plan.steps[index].action);
  return {};
}

/// The node is one of the graph that was instantiated, however that has been updated.
std::size_t step_index_of(const Executable& executable, polygpuSimGraphNode_t node) {
  const auto found = executable.step_of.find(node);
  require(found != executable.step_of.end());
  return found->second;
}

Step& switchable_step(Call& call, polygpuSimGraphExec_t executable, polygpuSimGraphNode_t node) {
  Executable& graph = *executable_at(call, executable);
  Step& step = graph.steps[step_index_of(graph, node)];
  require(step.action.type() <= polygpuSimGraphNodeTypeMemset);  // a kernel, a copy or a fill
  return step;
}

}  // namespace

polygpuSimError_t polygpuSimGraphExecUpdate(polygpuSimGraphExec_t executable, polygpuSimGraph_t graph,
                                            UpdateOutcome* outcome) {
  UpdateOutcome found{polygpuSimGraphExecUpdateError, nullptr, nullptr};
  const Error error = api([&](Call& call) {
    const auto updated = executable_at(call, executable);
    Graph& source = graph_at(call, graph);
    require(!source.is_being_captured, polygpuSimErrorStreamCaptureUnsupported);
    const auto instance = source.instance.lock();
    require(!source.has_memory_nodes || !instance || instance == updated, polygpuSimErrorNotSupported);
    Plan plan = plan_of(call, source);
    found = update_steps(*updated, updated->steps.size() - 1, plan);
    require(found.result == polygpuSimGraphExecUpdateSuccess, polygpuSimErrorGraphExecUpdateFailure);
    source.instance = updated;
    const UserObjects old_objects = std::exchange(updated->objects, {});
    retain(updated->objects, plan.objects);
    release(call, old_objects, updated->last_launch);
    forget_unused_graph_memory(call);
  });
  if (outcome != nullptr) *outcome = found;
  return error;
}

polygpuSimError_t polygpuSimGraphExecNodeSetParams(polygpuSimGraphExec_t executable,
                                                   polygpuSimGraphNode_t node,
                                                   polygpuSimGraphNodeParams* parameters) {
  return api([&](Call& call) {
    Executable& updated = *executable_at(call, executable);
    const std::size_t index = step_index_of(updated, node);
    NodeAction& action = updated.steps[index].action;
    require(output(parameters).type == action.type());
    if (action.type() == polygpuSimGraphNodeTypeGraph) {
      const Graph& child = graph_at(call, parameters->graph.graph);
      Plan plan = plan_of(call, child);
      require(update_steps(updated, index, plan).result == polygpuSimGraphExecUpdateSuccess,
              polygpuSimErrorGraphExecUpdateFailure);
      return retain(updated.objects, plan.objects);
    }
    NodeAction fresh = changed_action(call, action, *parameters);
    require(judge_change(action, fresh) == polygpuSimGraphExecUpdateSuccess);
    action = std::move(fresh);
  });
}

polygpuSimError_t polygpuSimGraphNodeGetEnabled(polygpuSimGraphExec_t executable, polygpuSimGraphNode_t node,
                                                unsigned* is_enabled) {
  return api(
      [&](Call& call) { output(is_enabled) = switchable_step(call, executable, node).is_enabled ? 1 : 0; });
}

polygpuSimError_t polygpuSimGraphNodeSetEnabled(polygpuSimGraphExec_t executable, polygpuSimGraphNode_t node,
                                                unsigned is_enabled) {
  return api([&](Call& call) { switchable_step(call, executable, node).is_enabled = is_enabled != 0; });
}
