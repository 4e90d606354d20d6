// Runtime calls: stream capture.
#include <utility>

#include "sim/machine/machine.hpp"

using namespace polygpu::sim;

namespace {

void require_capture_mode(polygpuSimStreamCaptureMode mode) {
  require(mode >= polygpuSimStreamCaptureModeGlobal && mode <= polygpuSimStreamCaptureModeRelaxed);
}

std::shared_ptr<Stream> stream_to_capture(Call& call, polygpuSimStream_t stream,
                                          polygpuSimStreamCaptureMode mode) {
  auto origin = call.stream(stream);
  require(origin != origin->device.null_stream, polygpuSimErrorStreamCaptureUnsupported);
  require_capture_mode(mode);
  return origin;
}

}  // namespace

polygpuSimError_t polygpuSimStreamBeginCapture(polygpuSimStream_t stream, polygpuSimStreamCaptureMode mode) {
  return api([&](Call& call) { begin_capture(call, *stream_to_capture(call, stream, mode), mode); });
}

// Whatever its data, an edge is an ordinary one here.
polygpuSimError_t polygpuSimStreamBeginCaptureToGraph(polygpuSimStream_t stream, polygpuSimGraph_t graph,
                                                      const polygpuSimGraphNode_t* dependencies,
                                                      const polygpuSimGraphEdgeData* /*edges*/,
                                                      std::size_t count, polygpuSimStreamCaptureMode mode) {
  return api([&](Call& call) {
    const auto origin = stream_to_capture(call, stream, mode);
    Graph& given = graph_at(call, graph);
    require(!given.is_being_captured, polygpuSimErrorIllegalState);
    const auto earlier = nodes_at(call, given, dependencies, count);
    require(!given.is_child, polygpuSimErrorNotSupported);  // Its parent could destroy it meanwhile.
    begin_capture(call, *origin, mode, &given);
    for (const GraphNode* node : earlier) extend_capture_tail(*origin, node->handle);
  });
}

polygpuSimError_t polygpuSimStreamEndCapture(polygpuSimStream_t stream, polygpuSimGraph_t* graph) {
  return api([&](Call& call) {
    const auto origin = call.stream_in_any_state(stream);
    if (graph != nullptr) *graph = nullptr;
    const Graph& captured = end_capture(call, *origin);
    if (graph != nullptr) *graph = captured.handle;
  });
}

polygpuSimError_t polygpuSimStreamIsCapturing(polygpuSimStream_t stream,
                                              polygpuSimStreamCaptureStatus* status) {
  return polygpuSimStreamGetCaptureInfo(stream, status);
}

polygpuSimError_t polygpuSimStreamGetCaptureInfo(polygpuSimStream_t stream,
                                                 polygpuSimStreamCaptureStatus* status,
                                                 unsigned long long* id, polygpuSimGraph_t* graph,
                                                 const polygpuSimGraphNode_t** dependencies,
                                                 std::size_t* count) {
  return api([&](Call& call) {
    const auto asked = call.stream(stream);
    output(status) = polygpuSimStreamCaptureStatusNone;
    if (!asked->capture) return;
    if (is_spoiled(*asked)) {
      *status = polygpuSimStreamCaptureStatusInvalidated;
      return;
    }
    *status = polygpuSimStreamCaptureStatusActive;
    if (id != nullptr) *id = asked->capture->id;
    if (graph != nullptr) *graph = asked->capture->graph->handle;
    if (dependencies != nullptr) *dependencies = asked->capture_tail.data();
    if (count != nullptr) *count = asked->capture_tail.size();
  });
}

polygpuSimError_t polygpuSimStreamUpdateCaptureDependencies(polygpuSimStream_t stream,
                                                            polygpuSimGraphNode_t* dependencies,
                                                            std::size_t count, unsigned flags) {
  return api([&](Call& call) {
    const auto changed = call.stream(stream);
    require(changed->capture != nullptr, polygpuSimErrorIllegalState);
    require(!is_spoiled(*changed), polygpuSimErrorStreamCaptureInvalidated);
    require(flags <= polygpuSimStreamSetCaptureDependencies);
    Capture& capture = *changed->capture;
    const auto earlier = nodes_at(call, *capture.graph, dependencies, count);
    if (flags == polygpuSimStreamSetCaptureDependencies) {
      const NodeList old_tail = std::exchange(changed->capture_tail, {});
      capture.let_go.insert(capture.let_go.end(), old_tail.begin(), old_tail.end());
    }
    for (const GraphNode* node : earlier) extend_capture_tail(*changed, node->handle);
  });
}

polygpuSimError_t polygpuSimThreadExchangeStreamCaptureMode(polygpuSimStreamCaptureMode* mode) {
  return api([&](Call&) {
    require_capture_mode(output(mode));
    std::swap(*mode, host_thread().capture_mode);
  });
}
