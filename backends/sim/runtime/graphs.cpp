// Runtime calls: stream capture and graphs.
#include <algorithm>

#include "sim/machine/machine.hpp"

using namespace polygpu::sim;

namespace {

/// Gives each node a stream: that of a predecessor which is still the last on its stream, or else a new one.
/// So nothing is ordered that the graph leaves unordered.
std::shared_ptr<Executable> instantiate_graph(Engine& engine, const GraphNodes& nodes) {
  auto executable = std::make_shared<Executable>();
  executable->nodes = nodes;
  NodeSet ends;  // the last node of each stream so far
  for (const GraphNode& node : nodes) {
    const auto followed = std::ranges::find_if(node.after, [&](std::size_t earlier) {
      return ends.contains(earlier) && nodes[earlier].device == node.device;
    });
    if (followed == node.after.end()) {
      executable->streams.push_back(engine.create_stream(*node.device, false, 0));
    } else {
      executable->streams.push_back(executable->streams[*followed]);
      ends.erase(*followed);
    }
    ends.insert(executable->streams.size() - 1);
  }
  return executable;
}

}  // namespace

polygpuSimError_t polygpuSimStreamBeginCapture(polygpuSimStream_t stream, polygpuSimStreamCaptureMode mode) {
  return api([&](Call& call) {
    const auto origin = call.stream(stream);
    require(origin != origin->device.null_stream, polygpuSimErrorStreamCaptureUnsupported);
    begin_capture(*origin, mode);
  });
}

polygpuSimError_t polygpuSimStreamEndCapture(polygpuSimStream_t stream, polygpuSimGraph_t* graph) {
  return api([&](Call& call) {
    const auto origin = call.stream_in_any_state(stream);
    output(graph) = nullptr;
    *graph = call.machine.graphs.add(std::make_shared<GraphNodes>(end_capture(call.machine.engine, *origin)));
  });
}

polygpuSimError_t polygpuSimStreamIsCapturing(polygpuSimStream_t stream,
                                              polygpuSimStreamCaptureStatus* status) {
  return api([&](Call& call) {
    const auto asked = call.stream(stream);
    if (!asked->capture) {
      output(status) = polygpuSimStreamCaptureStatusNone;
    } else if (is_spoiled(*asked)) {
      output(status) = polygpuSimStreamCaptureStatusInvalidated;
    } else {
      output(status) = polygpuSimStreamCaptureStatusActive;
    }
  });
}

polygpuSimError_t polygpuSimGraphGetNodes(polygpuSimGraph_t graph, polygpuSimGraphNode_t* nodes,
                                          std::size_t* count) {
  return api([&](Call& call) {
    GraphNodes& all = *call.machine.graphs.at(graph);
    const std::size_t room = output(count);
    if (nodes == nullptr) {
      *count = all.size();
      return;
    }
    for (std::size_t node = 0; node < room; ++node)
      nodes[node] = reinterpret_cast<polygpuSimGraphNode_t>(node < all.size() ? &all[node] : nullptr);
    *count = std::min(room, all.size());
  });
}

polygpuSimError_t polygpuSimGraphClone(polygpuSimGraph_t* clone, polygpuSimGraph_t graph) {
  return api([&](Call& call) {
    output(clone) = call.machine.graphs.add(std::make_shared<GraphNodes>(*call.machine.graphs.at(graph)));
  });
}

polygpuSimError_t polygpuSimGraphDestroy(polygpuSimGraph_t graph) {
  return api([&](Call& call) { call.machine.graphs.remove(graph); });
}

polygpuSimError_t polygpuSimGraphInstantiateWithFlags(polygpuSimGraphExec_t* executable,
                                                      polygpuSimGraph_t graph, unsigned long long flags) {
  return api([&](Call& call) {
    require(executable != nullptr);
    require(flags == 0, polygpuSimErrorNotSupported);
    *executable =
        call.machine.executables.add(instantiate_graph(call.machine.engine, *call.machine.graphs.at(graph)));
  });
}

polygpuSimError_t polygpuSimGraphLaunch(polygpuSimGraphExec_t executable, polygpuSimStream_t stream) {
  return api([&](Call& call) {
    const auto graph = call.machine.executables.at(executable);
    const auto target = call.stream(stream);
    require_not_capturing(*target);
    const Marker start = call.enqueue(*target, {}, {graph->last_launch});
    std::vector<Marker> finished;
    for (const GraphNode& node : graph->nodes) {
      std::vector<Marker> after{start};
      for (const std::size_t earlier : node.after) after.push_back(finished[earlier]);
      finished.push_back(call.enqueue(*graph->streams[finished.size()], node.work, std::move(after)));
    }
    graph->last_launch = call.enqueue(*target, {}, std::move(finished));
  });
}

polygpuSimError_t polygpuSimGraphExecDestroy(polygpuSimGraphExec_t executable) {
  return api([&](Call& call) {
    for (const auto& stream : call.machine.executables.at(executable)->streams)
      call.machine.engine.destroy(*stream);
    call.machine.executables.remove(executable);
  });
}
