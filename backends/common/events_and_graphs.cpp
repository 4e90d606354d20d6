// The seam's events and graphs, which meet in stream capture.
#include "common/amd_captures.hpp"
#include "common/vendor_events.hpp"

namespace polygpu::backend {
namespace {

/// Null on NVIDIA's runtime, which needs no such care.
AmdCaptures* amd_captures() noexcept { return vendor::rocm_release() ? &AmdCaptures::instance() : nullptr; }

// Relaxed, so that pools may grow and other threads may go on working during a capture.
Status vendor_begin_capture(Stream stream) noexcept {
  return status_of(
      POLYGPU_VENDOR(StreamBeginCapture)(native(stream), POLYGPU_VENDOR(StreamCaptureModeRelaxed)));
}

// When a capture fails, HIP leaves its streams in it, and their later work is refused or never runs. It lets
// go of them only when a capture of the origin ends well, and one can begin there once the old one is
// spoiled.
void release_streams_of_failed_capture(Stream origin) noexcept {
  static_cast<void>(query(origin));  // This spoils it.
  POLYGPU_VENDOR(Graph_t) empty = nullptr;
  if (vendor_begin_capture(origin).ok() &&
      status_of(POLYGPU_VENDOR(StreamEndCapture)(native(origin), &empty)).ok())
    static_cast<void>(status_of(POLYGPU_VENDOR(GraphDestroy)(empty)));
}

}  // namespace

Status create_event(bool timed, Event& event) noexcept {
  const Status status = vendor_create_event(timed, event);
  if (AmdCaptures* amd = amd_captures(); amd != nullptr && status.ok()) amd->watch(event);
  return status;
}

void expose(Event event) noexcept {
  if (AmdCaptures* amd = amd_captures()) amd->forget(event);
}

Status destroy(Event event) noexcept {
  if (AmdCaptures* amd = amd_captures()) amd->forget(event);
  return vendor_destroy(event);
}

Status record(Event event, Stream stream) noexcept {
  if (AmdCaptures* amd = amd_captures()) return amd->record(event, stream);
  return vendor_record(event, stream);
}

Status wait(Stream stream, Event event) noexcept {
  if (AmdCaptures* amd = amd_captures()) return amd->wait(stream, event);
  return vendor_wait(stream, event);
}

Status query(Event event) noexcept {
  if (AmdCaptures* amd = amd_captures()) return amd->query(event);
  return vendor_query(event);
}

Status synchronize(Event event) noexcept {
  if (AmdCaptures* amd = amd_captures()) return amd->synchronize(event);
  return vendor_synchronize(event);
}

Status read_elapsed(Event start, Event stop, float& milliseconds) noexcept {
  return status_of(POLYGPU_VENDOR(EventElapsedTime)(&milliseconds, native(start), native(stop)));
}

Status begin_capture(Stream stream) noexcept {
  AmdCaptures* amd = amd_captures();
  if (amd == nullptr) return vendor_begin_capture(stream);
  Status status = amd->begin(stream);
  if (status.ok()) status = vendor_begin_capture(stream);
  if (!status.ok()) amd->end(stream);
  return status;
}

Status end_capture(Stream stream, Graph& graph) noexcept {
  POLYGPU_VENDOR(Graph_t) captured = nullptr;
  Status status = status_of(POLYGPU_VENDOR(StreamEndCapture)(native(stream), &captured));
  if (AmdCaptures* amd = amd_captures()) {
    if (!status.ok()) release_streams_of_failed_capture(stream);
    amd->end(stream);
  }
  if (!status.ok()) return status;
  POLYGPU_VENDOR(GraphExec_t) executable = nullptr;
  status = status_of(POLYGPU_VENDOR(GraphInstantiateWithFlags)(&executable, captured, 0));
  static_cast<void>(status_of(POLYGPU_VENDOR(GraphDestroy)(captured)));
  graph = reinterpret_cast<Graph>(executable);
  return status;
}

Status launch(Graph graph, Stream stream) noexcept {
  return status_of(POLYGPU_VENDOR(GraphLaunch)(native(graph), native(stream)));
}

Status destroy(Graph graph) noexcept { return status_of(POLYGPU_VENDOR(GraphExecDestroy)(native(graph))); }

}  // namespace polygpu::backend
