#include <polygpu/buffer.hpp>
#include <polygpu/graph.hpp>

#include <utility>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"
#include "runtime/stream/stream_state.hpp"
#include "runtime/trace/trace.hpp"
#include "support/process.hpp"

namespace polygpu {
namespace detail {

void Capture::join(const Operation& operation, StreamState& stream) {
  const std::scoped_lock lock(mutex_);
  if (has_ended_)
    operation.fail(ErrorKind::bad_state, "the event was recorded in a graph capture that has ended");
  if (stream.capture().get() == this) return;
  stream.refuse_capture(operation, "joining a second capture");
  streams_.push_back(&stream);
  stream.set_capture(shared_from_this());
}

void Capture::hold(Block& block) {
  const std::scoped_lock lock(mutex_);
  if (!blocks_.contains(&block) && block.pool.retain(block)) blocks_.insert(&block);
}

std::set<Block*> Capture::end() {
  const std::scoped_lock lock(mutex_);
  has_ended_ = true;
  for (StreamState* stream : streams_) stream->set_capture(nullptr);
  return std::exchange(blocks_, {});
}

/// Owns the vendor's executable graph, and holds the blocks that it uses. Nothing changes after the capture,
/// so the threads that launch it need no lock.
struct GraphState {
  explicit GraphState(DeviceState& owner) : device(owner) {}
  GraphState(const GraphState&) = delete;
  GraphState& operator=(const GraphState&) = delete;
  ~GraphState() {
    for (Block* block : blocks) release(block);
    if (handle == nullptr || vendor_prohibition() != nullptr) return;
    try {
      const Call call("destroying a graph", device);
      call.check(backend::destroy(handle));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost device has taken the graph with it
    }
  }

  DeviceState& device;
  backend::Graph handle = nullptr;
  std::set<Block*> blocks;
};

}  // namespace detail

Graph Graph::capture(StreamAt stream, const std::function<void()>& enqueue) {
  const detail::Operation operation("capturing a graph", stream);
  detail::StreamState& origin = detail::state_of(stream.stream);
  auto graph = std::make_shared<detail::GraphState>(origin.device);
  const auto capture = std::make_shared<detail::Capture>();
  capture->join(operation, origin);

  bool has_begun = false;
  const auto finish = [&] {
    const backend::Status status =
        has_begun ? backend::end_capture(origin.handle, graph->handle) : backend::Status{};
    graph->blocks = capture->end();
    return status;
  };
  try {
    detail::Call(operation).check(backend::begin_capture(origin.handle));
    has_begun = true;
    enqueue();
  } catch (...) {
    static_cast<void>(finish());
    throw;
  }
  const detail::Call call(operation);
  if (const backend::Status status = finish(); !status.ok()) {
    call.fail(ErrorKind::bad_state,
              detail::explain(status) + "; the stream must wait for every stream that joined the capture");
  }
  return Graph(std::move(graph));
}

Device Graph::device() const noexcept { return state_->device.handle(); }

void Graph::launch(StreamAt stream) const {
  require_same_device("launching a graph", {{"graph", *this}, {"stream", stream.stream}});
  const detail::Call call("launching a graph", stream);
  detail::StreamState& queue = detail::state_of(stream.stream);
  queue.refuse_capture(call, "launching a graph");
  for (detail::Block* block : state_->blocks) detail::note_use(call, block, queue);
  const detail::trace::Work traced(queue, [] { return detail::trace::Label{Trace::Kind::compute, "graph"}; });
  call.check(backend::launch(state_->handle, queue.handle));
}

}  // namespace polygpu
