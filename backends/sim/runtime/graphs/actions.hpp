// What each type of node does. An action is made beside the call that queues the same work on a stream, and
// is checked by the same rules. A refusal throws ApiError.
#pragma once

#include <polygpu/sim/launch.hpp>

#include "sim/machine/machine.hpp"

namespace polygpu::sim {

// ---- kernels.cpp

/// A launch, but for its stream.
struct KernelCall {
  LaunchConfiguration configuration;
  const void* function;  ///< Null if the kernel's body has no way to name it.
  KernelNeeds needs;
  std::shared_ptr<const Kernel> kernel;
};

/// The work of a kernel's action, as a cooperative launch or an ordinary one.
Work kernel_work(Call& call, Device& device, const KernelCall& launch, bool is_cooperative);
NodeAction kernel_action(Call& call, Device& device, const polygpuSimKernelNodeParams& kernel,
                         const KernelAttributes& attributes);

// ---- copies.cpp and fills.cpp

NodeAction copy_action(Call& call, Device& device, const polygpuSimMemcpy3DParms& box);
NodeAction fill_action(Call& call, Device& device, const polygpuSimMemsetParams& fill);

// ---- streams.cpp

NodeAction host_action(Device& device, const polygpuSimHostNodeParams& function);
/// `type` says whether it records the event, or waits for it.
NodeAction event_action(Call& call, polygpuSimGraphNodeType type, polygpuSimEvent_t event);
/// What a launch does for a node that records an event.
void record_event(Call& call, Event& event, Stream& stream);

// ---- nodes.cpp

/// What a node does once it has other parameters. It stays on its device, and a kernel keeps its attributes.
NodeAction changed_action(Call& call, const NodeAction& old, const polygpuSimGraphNodeParams& parameters);

}  // namespace polygpu::sim
