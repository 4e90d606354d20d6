// Runtime calls: the attributes of streams and of kernel nodes, and other wishes. Most change nothing in the
// simulator, but they are checked as CUDA checks them, and can be read back.
#include <algorithm>
#include <set>
#include <span>

#include "sim/runtime/graphs/actions.hpp"

using namespace polygpu::sim;

namespace {

/// AMD GPUs have no such windows, and so no largest one.
polygpuSimAccessPolicyWindow checked_window(const Call& call, const polygpuSimAccessPolicyWindow& window) {
  require(window.hitRatio >= 0 && window.hitRatio <= 1 &&
          window.missProp != polygpuSimAccessPropertyPersisting);
  require(window.num_bytes <= max_window_bytes || call.is_amd());
  return window;
}

dim3 checked_cluster(const NodeAction& action, dim3 cluster) {
  const bool is_unset = cluster.x == 0 && cluster.y == 0 && cluster.z == 0;
  if (is_unset || !action.kernel) return cluster;
  const dim3 grid = action.kernel->configuration.grid;
  const auto divides = [](unsigned part, unsigned whole) { return part != 0 && whole % part == 0; };
  require(divides(cluster.x, grid.x) && divides(cluster.y, grid.y) && divides(cluster.z, grid.z),
          polygpuSimErrorInvalidClusterSize);
  return cluster;
}

void set_kernel_attributes(Call& call, NodeAction& action, const KernelAttributes& attributes) {
  if (action.kernel && attributes.cooperative != action.attributes.cooperative)
    action.work = kernel_work(call, *action.device, *action.kernel, attributes.cooperative != 0);
  action.attributes = attributes;
}

NodeAction& kernel_node_at(Call& call, polygpuSimGraphNode_t node) {
  return node_at(call, node, polygpuSimGraphNodeTypeKernel).action;
}

}  // namespace

polygpuSimError_t polygpuSimStreamGetAttribute(polygpuSimStream_t stream,
                                               polygpuSimLaunchAttributeID attribute,
                                               polygpuSimLaunchAttributeValue* value) {
  return api([&](Call& call) {
    const auto asked = call.stream(stream);
    switch (attribute) {
      case polygpuSimLaunchAttributeAccessPolicyWindow:
        output(value).accessPolicyWindow = asked->window;
        break;
      case polygpuSimLaunchAttributeSynchronizationPolicy:
        output(value).syncPolicy = asked->waiting_policy;
        break;
      case polygpuSimLaunchAttributePriority: output(value).priority = asked->priority; break;
      default: throw ApiError{polygpuSimErrorInvalidValue};
    }
  });
}

polygpuSimError_t polygpuSimStreamSetAttribute(polygpuSimStream_t stream,
                                               polygpuSimLaunchAttributeID attribute,
                                               const polygpuSimLaunchAttributeValue* value) {
  return api([&](Call& call) {
    const auto changed = call.stream(stream);
    require(value != nullptr);
    switch (attribute) {
      case polygpuSimLaunchAttributeAccessPolicyWindow:
        changed->window = checked_window(call, value->accessPolicyWindow);
        break;
      case polygpuSimLaunchAttributeSynchronizationPolicy:
        require(value->syncPolicy >= polygpuSimSyncPolicyAuto &&
                value->syncPolicy <= polygpuSimSyncPolicyBlockingSync);
        changed->waiting_policy = value->syncPolicy;
        break;
      case polygpuSimLaunchAttributePriority:
        changed->priority = call.machine.limits.nearest_priority(value->priority);
        break;
      default: throw ApiError{polygpuSimErrorInvalidValue};
    }
  });
}

polygpuSimError_t polygpuSimStreamCopyAttributes(polygpuSimStream_t to, polygpuSimStream_t from) {
  return api([&](Call& call) {
    const auto target = call.stream(to);
    const auto source = call.stream(from);
    require(&target->device == &source->device);
    target->window = source->window;
    target->waiting_policy = source->waiting_policy;
    target->priority = source->priority;
  });
}

polygpuSimError_t polygpuSimGraphKernelNodeGetAttribute(polygpuSimGraphNode_t node,
                                                        polygpuSimLaunchAttributeID attribute,
                                                        polygpuSimLaunchAttributeValue* value) {
  return api([&](Call& call) {
    const auto& [window, cooperative, priority, cluster] = kernel_node_at(call, node).attributes;
    switch (attribute) {
      case polygpuSimLaunchAttributeAccessPolicyWindow: output(value).accessPolicyWindow = window; break;
      case polygpuSimLaunchAttributeCooperative: output(value).cooperative = cooperative; break;
      case polygpuSimLaunchAttributePriority: output(value).priority = priority; break;
      case polygpuSimLaunchAttributeClusterDimension:
        output(value).clusterDim = {cluster.x, cluster.y, cluster.z};
        break;
      default: throw ApiError{polygpuSimErrorInvalidValue};
    }
  });
}

polygpuSimError_t polygpuSimGraphKernelNodeSetAttribute(polygpuSimGraphNode_t node,
                                                        polygpuSimLaunchAttributeID attribute,
                                                        const polygpuSimLaunchAttributeValue* value) {
  return api([&](Call& call) {
    NodeAction& action = kernel_node_at(call, node);
    require(value != nullptr);
    KernelAttributes changed = action.attributes;
    switch (attribute) {
      case polygpuSimLaunchAttributeAccessPolicyWindow:
        changed.window = checked_window(call, value->accessPolicyWindow);
        break;
      case polygpuSimLaunchAttributeCooperative: changed.cooperative = value->cooperative; break;
      case polygpuSimLaunchAttributePriority:
        changed.priority = call.machine.limits.nearest_priority(value->priority);
        break;
      case polygpuSimLaunchAttributeClusterDimension:
        changed.cluster =
            checked_cluster(action, {value->clusterDim.x, value->clusterDim.y, value->clusterDim.z});
        break;
      default: throw ApiError{polygpuSimErrorInvalidValue};
    }
    set_kernel_attributes(call, action, changed);
  });
}

polygpuSimError_t polygpuSimGraphKernelNodeCopyAttributes(polygpuSimGraphNode_t to,
                                                          polygpuSimGraphNode_t from) {
  return api([&](Call& call) {
    set_kernel_attributes(call, kernel_node_at(call, to), kernel_node_at(call, from).attributes);
  });
}

polygpuSimError_t polygpuSimCtxResetPersistingL2Cache() {
  return api([](Call& call) { call.current_device(); });
}

// A thread that has not started its device yet gets the first of these that is not busy.
polygpuSimError_t polygpuSimSetValidDevices(int* devices, int count) {
  return api([&](Call& call) {
    require(count == 0 || (count > 0 && devices != nullptr));
    const std::span listed(devices, static_cast<std::size_t>(count));
    std::set<const Device*> seen;
    for (const int ordinal : listed) require(seen.insert(&call.device(ordinal)).second);
    const auto usable =
        std::ranges::find_if(listed, [&](int ordinal) { return !call.device(ordinal).config.busy; });
    if (usable != listed.end() && !call.device(host_thread().device).started) host_thread().device = *usable;
  });
}
