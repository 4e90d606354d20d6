#include "sim/machine/capture.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "sim/machine/machine.hpp"

namespace polygpu::sim {
namespace {

const Config& simulated() { return Machine::instance().config; }

bool is_capturing_well(const std::shared_ptr<Stream>& stream) {
  return stream && stream->capture && !is_spoiled(*stream);
}

/// Whether every node that was captured leads to the origin's tail, or to one that was let go.
bool is_joined(Call& call, const Capture& capture) {
  NodeList pending = capture.origin->capture_tail;
  pending.insert(pending.end(), capture.let_go.begin(), capture.let_go.end());
  std::set<polygpuSimGraphNode_t> joined;
  while (!pending.empty()) {
    polygpuSimGraphNode_t node = pending.back();
    pending.pop_back();
    if (node == stale_nodes || !joined.insert(node).second) continue;
    for (const GraphNode* earlier : node_at(call, node).dependencies) pending.push_back(earlier->handle);
  }
  return std::ranges::all_of(capture.nodes,
                             [&](polygpuSimGraphNode_t node) { return joined.contains(node); });
}

/// Takes the graph from the capture. That of a capture which has failed is destroyed, even if the program
/// gave it.
void detach_graph(Call& call, Capture& capture, bool has_failed) {
  for (const auto& member : call.machine.engine.streams()) {
    if (member->capture.get() == &capture) member->capture_tail.clear();
  }
  Graph& graph = *std::exchange(capture.graph, nullptr);
  graph.is_being_captured = false;
  if (has_failed) destroy_graph(call, graph);
}

/// Notes the wait as HIP does, which leaves out the origin's, and from ROCm 7 one for the stream's own fork.
void note_wait(Capture& capture, const Stream& waiter, const Stream* awaited) {
  if (&waiter == capture.origin) return;
  if (simulated().is_rocm_7() && capture.last_awaited[awaited] == &waiter) return;
  capture.last_awaited[&waiter] = awaited;
  capture.waits.emplace(awaited, &waiter);
}

bool has_circle_of_waits(const Capture& capture) {
  // Whatever is left once the waits for streams that wait for none have been struck off, again and again.
  auto waits = capture.waits;
  while (true) {
    std::set<const Stream*> waiters;
    for (const auto& [awaited, waiter] : waits) waiters.insert(waiter);
    if (std::erase_if(waits, [&](const auto& wait) { return !waiters.contains(wait.first); }) == 0) break;
  }
  return !waits.empty();
}

/// It is said once, and the graph then runs as under CUDA.
void warn_if_on_several_gpus(const Capture& capture) {
  static bool has_warned = false;
  const auto is_elsewhere = [&](const GraphNode* node) {
    return node->action.device != &capture.origin->device;
  };
  if (std::ranges::none_of(capture.graph->nodes, is_elsewhere) || std::exchange(has_warned, true)) return;
  std::fputs(
      "polygpu warning: this graph has work on several GPUs. AMD's runtime would run some of it on the wrong "
      "one, and fault. Capture a graph for each GPU.\n",
      stderr);
}

}  // namespace

bool is_spoiled(const Stream& stream) {
  const auto& spoiled = stream.capture->spoiled;
  return simulated().is_amd() ? spoiled.contains(&stream) : !spoiled.empty();
}

void require_not_capturing(const Stream& stream, Error otherwise) {
  if (stream.capture) stream.capture->spoiled.insert(&stream);
  require(!stream.capture, otherwise);
}

void require_no_open_capture(const Stream& stream, Error otherwise) {
  if (stream.capture && stream.capture->state == Capture::State::open)
    require_not_capturing(stream, otherwise);
}

void begin_capture(Call& call, Stream& origin, polygpuSimStreamCaptureMode mode, Graph* given) {
  if (origin.capture) {
    // HIP begins anew on a spoiled origin, and the end of that lets the old capture's streams go. Their work
    // so far is gone.
    require(simulated().is_amd() && is_spoiled(origin) && origin.capture->origin == &origin,
            polygpuSimErrorIllegalState);
    detach_graph(call, *origin.capture, true);
  } else {
    origin.capture = std::make_shared<Capture>();
  }
  *origin.capture = {.origin = &origin,
                     .mode = mode,
                     .thread = std::this_thread::get_id(),
                     .id = ++call.machine.captures,
                     .graph = given != nullptr ? given : &create_graph(call)};
  origin.capture->graph->is_being_captured = true;
}

void add_to_capture(Call& call, Stream& stream, NodeAction action) {
  Capture& capture = *stream.capture;
  require(!is_spoiled(stream), polygpuSimErrorStreamCaptureInvalidated);
  const bool is_failed_origin = capture.state == Capture::State::failed && capture.origin == &stream;
  require(!is_failed_origin || !simulated().is_rocm_7());
  // This also refuses stale_nodes.
  const auto dependencies =
      nodes_at(call, *capture.graph, stream.capture_tail.data(), stream.capture_tail.size());
  capture.nodes.push_back(add_node(call, *capture.graph, std::move(action), dependencies).handle);
  stream.capture_tail = {capture.nodes.back()};
}

void extend_capture_tail(Stream& stream, polygpuSimGraphNode_t node) {
  if (std::ranges::count(stream.capture_tail, node) == 0) stream.capture_tail.push_back(node);
}

bool record_in_capture(Event& event, const Stream& stream) {
  const bool is_in_same_capture = event.capture == stream.capture;
  event.capture = stream.capture;
  event.captured_on = &stream;
  if (!stream.capture) return false;
  // ROCm 6 leaves an event's nodes as they are when the stream has none yet.
  if (!stream.capture_tail.empty() || !simulated().is_rocm_6()) {
    event.captured = stream.capture_tail;
  } else if (!is_in_same_capture && !event.captured.empty()) {
    event.captured = {stale_nodes};
  }
  return true;
}

bool wait_in_capture(Stream& stream, const Event& event) {
  const bool is_amd = simulated().is_amd();
  if (event.capture && event.capture->state != Capture::State::ended) {
    require(!stream.capture || stream.capture == event.capture, polygpuSimErrorStreamCaptureMerge);
    stream.capture = event.capture;
    // A capture that has begun anew has lost the nodes that its old events stand for.
    for (polygpuSimGraphNode_t node : event.captured) {
      if (node == stale_nodes || Machine::instance().graph_nodes.contains(node))
        extend_capture_tail(stream, node);
    }
    note_wait(*event.capture, stream, event.captured_on);
    return true;
  }
  require(!event.capture || is_amd);
  if (!event.marker.stream) return true;
  if (!is_amd) {
    require_not_capturing(stream, polygpuSimErrorStreamCaptureIsolation);
    return false;
  }
  // HIP refuses by the event's stream, and silently leaves a capture's wait for outside work out of the
  // graph.
  require(event.capture || !is_capturing_well(event.marker.stream), polygpuSimErrorStreamCaptureIsolation);
  return stream.capture != nullptr;
}

void require_visible_to_host(const Event& event) {
  if (event.capture && event.capture->state != Capture::State::ended) {
    event.capture->spoiled.insert(event.captured_on);
    throw ApiError{polygpuSimErrorCapturedEvent};
  }
  require(!event.capture || simulated().is_amd());
  // ROCm 6 takes an event from before a capture of its stream for a part of it.
  if (simulated().is_rocm_6() && !event.capture && is_capturing_well(event.marker.stream))
    require_not_capturing(*event.marker.stream, polygpuSimErrorCapturedEvent);
}

Graph& end_capture(Call& call, Stream& origin) {
  const auto capture = origin.capture;
  require(capture != nullptr, polygpuSimErrorIllegalState);
  require(capture->origin == &origin, polygpuSimErrorStreamCaptureUnmatched);
  require(
      capture->mode == polygpuSimStreamCaptureModeRelaxed || capture->thread == std::this_thread::get_id(),
      polygpuSimErrorStreamCaptureWrongThread);

  Error result = polygpuSimSuccess;
  if (!is_joined(call, *capture)) result = polygpuSimErrorStreamCaptureUnjoined;
  if (is_spoiled(origin)) result = polygpuSimErrorStreamCaptureInvalidated;
  // HIP keeps the streams until the origin captures again, which a lost one cannot do. No real AMD GPU
  // outlives another's loss, so those that do here follow CUDA.
  const bool follows_hip = simulated().is_amd() && origin.device.lost == polygpuSimSuccess;
  if (follows_hip && result != polygpuSimSuccess) {
    capture->state = Capture::State::failed;
    throw ApiError{result};
  }
  if (follows_hip && has_circle_of_waits(*capture)) {
    std::fputs(
        "polygpu: AMD's runtime crashes at the end of this capture, because streams other than its origin "
        "wait for each other in a circle. Let the origin wait, and wait for the origin.\n",
        stderr);
    std::abort();
  }
  if (follows_hip) warn_if_on_several_gpus(*capture);

  capture->state = Capture::State::ended;
  for (const auto& member : call.machine.engine.streams()) {
    if (member->capture != capture) continue;
    member->capture = nullptr;
    member->capture_tail.clear();
  }
  Graph& graph = *capture->graph;
  detach_graph(call, *capture, result != polygpuSimSuccess);
  require(result == polygpuSimSuccess, result);
  return graph;
}

}  // namespace polygpu::sim
