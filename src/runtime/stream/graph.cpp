#include <polygpu/buffer.hpp>
#include <polygpu/detail/assignment_watch.hpp>
#include <polygpu/graph.hpp>

#include <utility>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"
#include "runtime/stream/stream_state.hpp"
#include "runtime/trace/trace.hpp"
#include "runtime/transfer/link_state.hpp"
#include "support/process.hpp"

namespace polygpu {
namespace detail {

namespace {

std::atomic<int> open_capture_count = 0;

}  // namespace

std::uint64_t& AssignmentWatch::count_of_this_thread() noexcept {
  thread_local std::uint64_t count = 0;
  return count;
}

Capture::Capture() noexcept {
  const backend::Unobserved unobserved;
  ++open_capture_count;
}

bool Capture::are_any_open() noexcept { return open_capture_count != 0; }

void Capture::join(const Operation& operation, StreamState& stream) {
  const std::scoped_lock lock(mutex_);
  if (has_ended_)
    operation.fail(ErrorKind::bad_state, "the event was recorded in a graph capture that has ended");
  if (stream.capture().get() == this) return;
  stream.refuse_capture(operation, "joining a second capture");
  resources_.needs.add(stream.device);
  streams_.reserve(streams_.size() + 1);  // so that a stream which has entered is sure to leave
  streams_.push_back(&stream.enter_capture(operation, shared_from_this()));
}

void Capture::hold(Block& block) {
  const std::scoped_lock lock(mutex_);
  if (!resources_.blocks.contains(&block) && block.pool.retain(block)) resources_.blocks.insert(&block);
}

void Capture::add(LinkState& link) {
  const std::scoped_lock lock(mutex_);
  resources_.needs.add(link);
}

void Capture::keep(std::shared_ptr<void> object) {
  const std::scoped_lock lock(mutex_);
  resources_.kept.insert(std::move(object));
}

Capture::Resources Capture::end() {
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(mutex_);
  has_ended_ = true;
  for (StreamState* stream : streams_) stream->leave_capture();
  --open_capture_count;
  return std::exchange(resources_, {});
}

/// Owns the vendor's executable graph, and holds the blocks that it uses. Any thread may launch it. `mutex`
/// guards last_launch, and nothing else changes after the capture.
struct GraphState {
  explicit GraphState(DeviceState& owner) : device(owner) {}
  GraphState(const GraphState&) = delete;
  GraphState& operator=(const GraphState&) = delete;
  ~GraphState() {
    for (Block* block : resources.blocks) release(block);
    if (handle == nullptr || vendor_prohibition() != nullptr) return;
    try {
      const Call call("destroying a graph", device);
      call.check(backend::destroy(handle));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost device has taken the graph with it
    }
  }

  DeviceState& device;
  backend::Graph handle = nullptr;
  Capture::Resources resources;

  mutable backend::PrivateMutex mutex;
  mutable Dependencies last_launch;
};

}  // namespace detail

Graph Graph::capture(StreamAt stream, const std::function<void()>& enqueue) {
  const detail::Operation operation("capturing a graph", stream);
  detail::StreamState& origin = detail::state_of(stream.stream);
  auto graph = std::make_shared<detail::GraphState>(origin.device);
  const auto capture = std::make_shared<detail::Capture>();

  bool has_begun = false;
  const auto finish = [&] {
    const backend::Status status =
        has_begun ? backend::end_capture(origin.handle, graph->handle) : backend::Status{};
    graph->resources = capture->end();
    return status;
  };
  try {
    capture->join(operation, origin);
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
  if (graph->resources.needs.devices.size() > 1 && !backend::graphs_may_span_gpus()) {
    call.fail(ErrorKind::unsupported,
              "on AMD, all streams of a graph must be on one GPU; for a copy to or from another, call "
              "probe_link() first");
  }
  return Graph(std::move(graph));
}

Device Graph::device() const noexcept { return state_->device.handle(); }

void Graph::launch(StreamAt stream) const {
  require_same_device("launching a graph", {{"graph", *this}, {"stream", stream.stream}});
  const detail::Call call("launching a graph", stream);
  detail::StreamState& queue = detail::state_of(stream.stream);
  queue.refuse_capture(call, "launching a graph");
  queue.require_recorded_if_due(call);
  for (detail::Block* block : state_->resources.blocks) detail::note_use(call, block, queue);
  const detail::trace::Work traced(queue, [] { return detail::trace::Label{Trace::Kind::compute, "graph"}; });
  const detail::Needs& needs = state_->resources.needs;
  const auto enqueue = [&] { call.check(backend::launch(state_->handle, queue.handle)); };
  if (needs.devices.size() == 1 && !detail::is_any_link_in_use()) return enqueue();

  // The vendor runs a graph's launches one after another, so this one is stuck if the last one is.
  const std::scoped_lock lock(state_->mutex);
  detail::Needs all{.devices = {}, .links = state_->last_launch.needs().links};
  all.add(needs);
  queue.dependencies.add_around(all, enqueue);
  if (needs.devices.size() > 1) queue.note_graph_on_other_gpus();
  state_->last_launch = queue.dependencies.snapshot();
}

}  // namespace polygpu
