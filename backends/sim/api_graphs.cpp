// Runtime calls: stream capture and graphs.
#include "sim/machine.hpp"

using namespace polygpu::sim;

namespace {

/// Whether every node leads to one of `tail`.
bool all_lead_to(const GraphNodes& nodes, NodeSet tail) {
  for (std::size_t node = nodes.size(); node-- > 0;) {
    if (!tail.contains(node)) return false;
    tail.insert(nodes[node].after.begin(), nodes[node].after.end());
  }
  return true;
}

}  // namespace

polygpuSimError_t polygpuSimStreamBeginCapture(polygpuSimStream_t stream, polygpuSimStreamCaptureMode) {
  return api([&](Call& call) {
    const auto origin = call.stream(stream);
    require(origin != origin->device.null_stream, polygpuSimErrorStreamCaptureUnsupported);
    require(!origin->capture, polygpuSimErrorIllegalState);
    origin->capture = std::make_shared<Capture>();
    origin->capture->origin = origin.get();
  });
}

polygpuSimError_t polygpuSimStreamEndCapture(polygpuSimStream_t stream, polygpuSimGraph_t* graph) {
  return api([&](Call& call) {
    const auto origin = call.machine.streams.at(stream);
    const auto capture = origin->capture;
    output(graph) = nullptr;
    require(capture != nullptr, polygpuSimErrorIllegalState);
    require(capture->origin == origin.get(), polygpuSimErrorStreamCaptureUnmatched);

    const bool is_joined = all_lead_to(capture->nodes, origin->capture_tail);
    capture->ended = true;
    for (const auto& member : call.machine.engine.streams()) {
      if (member->capture != capture) continue;
      member->capture = nullptr;
      member->capture_tail.clear();
    }
    require(!capture->spoiled, polygpuSimErrorStreamCaptureInvalidated);
    require(is_joined, polygpuSimErrorStreamCaptureUnjoined);
    *graph = call.machine.graphs.add(std::make_shared<GraphNodes>(std::move(capture->nodes)));
  });
}

polygpuSimError_t polygpuSimGraphDestroy(polygpuSimGraph_t graph) {
  return api([&](Call& call) { call.machine.graphs.remove(graph); });
}

polygpuSimError_t polygpuSimGraphInstantiateWithFlags(polygpuSimGraphExec_t* executable,
                                                      polygpuSimGraph_t graph, unsigned long long) {
  return api(
      [&](Call& call) { output(executable) = call.machine.executables.add(call.machine.graphs.at(graph)); });
}

polygpuSimError_t polygpuSimGraphLaunch(polygpuSimGraphExec_t executable, polygpuSimStream_t stream) {
  return api([&](Call& call) {
    const auto nodes = call.machine.executables.at(executable);
    const auto target = call.stream(stream);
    require_not_capturing(*target);
    for (const GraphNode& node : *nodes) call.enqueue(*target, node.work);
  });
}

polygpuSimError_t polygpuSimGraphExecDestroy(polygpuSimGraphExec_t executable) {
  return api([&](Call& call) { call.machine.executables.remove(executable); });
}
