#include "runtime/stream/stream_state.hpp"

#include <algorithm>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"
#include "runtime/stream/event_state.hpp"
#include "runtime/transfer/link_state.hpp"
#include "support/atomic_max.hpp"

namespace polygpu::detail {

StreamState::StreamState(DeviceState& owner, backend::Stream vendor_stream, Priority level)
    : device(owner),
      handle(vendor_stream),
      priority(level),
      dependencies(own_dependencies_),
      mutex_(own_mutex_) {}

StreamState::StreamState(StreamState* its_host)
    : device(its_host->device),
      host(its_host),
      handle(its_host->handle.load()),
      priority(its_host->priority),
      dependencies(its_host->dependencies),
      mutex_(its_host->mutex_) {}

void StreamState::require_usable(const Operation& operation) {
  const backend::Unobserved unobserved;
  dependencies.repeat_failure();
  mark(nullptr);
  if (host == nullptr || is_capturing_) return;
  if (const auto foreign = host->capture(); foreign && !foreign->is_by_this_thread()) {
    operation.fail(ErrorKind::bad_state,
                   "another thread is capturing the native stream that all distributed arrays share on this "
                   "device; capture on a stream of your own");
  }
}

backend::Stream StreamState::expose() noexcept {
  const backend::Unobserved unobserved;
  is_handle_exposed = true;
  queue().is_any_handle_exposed = true;
  return handle;
}

/// A lost device runs nothing any more, but what its stream has handed to other devices still runs. The parts
/// of a graph are on no stream that could be asked, so they never count as ended.
template <class HasEnded>
bool StreamState::has_work_elsewhere_ended(HasEnded has_ended) {
  return is_known_past(last_wide_graph_) && std::ranges::all_of(companions(), has_ended);
}

bool StreamState::has_passed(const Operation& operation, Stamp stamp) {
  if (is_known_past(stamp)) return true;
  if (const auto answer =
          unless_lost(operation, device, [&](const Call& call) { return ask_whether_passed(call, stamp); }))
    return *answer;
  return has_work_elsewhere_ended(
      [&](StreamState* other) { return other->has_passed(operation, other->stamp()); });
}

void StreamState::list_vendor_streams(std::vector<backend::Stream>& list) {
  const backend::Unobserved unobserved;
  list.push_back(handle);
  if (device.gpu.loss() == nullptr) return;
  for (StreamState* other : companions()) other->list_vendor_streams(list);
}

bool StreamState::ask_whether_passed(const Call& call, Stamp stamp) {
  const std::scoped_lock lock(mutex_);
  if (is_capturing()) return false;

  const bool is_fence_pending = !is_known_past(fenced_);
  if (is_fence_pending && call.is_done(backend::query(fence_))) raise_to(passed_, fenced_);
  if (is_known_past(stamp) || has_no_work_left(call)) return true;
  // A pending fence is left where it is. If each call moved it on, a busy stream would never reach it.
  if (is_known_past(fenced_)) record_fence(call);
  return false;
}

bool StreamState::has_no_work_left(const Call& call) {
  const Stamp queued = close_epoch();
  if (!call.is_done(backend::query(handle))) return false;
  raise_to(passed_, queued);
  return true;
}

Dependencies StreamState::record_fence(const Call& call) {
  if (fence_ == nullptr) call.check(backend::create_event(false, fence_));
  const Stamp queued = close_epoch();
  Dependencies needed = dependencies.record(call, fence_, handle);
  fenced_ = queued;
  return needed;
}

void StreamState::queue_before(const Operation& operation, StreamState& other, WaitFor purpose) {
  const Dependencies needed = record_fence(Call(operation.on(device)));
  other.dependencies.wait(Call(operation.on(other.device)), other.handle, fence_, needed, purpose);
}

void StreamState::order_before(const Operation& operation, StreamState& other) {
  const std::scoped_lock lock(mutex_);
  refuse_capture(operation.on(device), "using a buffer of that stream on another");
  queue_before(operation, other, WaitFor::order);
}

void StreamState::continue_on(const Call& call, backend::Stream next) {
  const std::scoped_lock lock(mutex_);
  record_fence(call);
  call.check(backend::wait(next, fence_));
  handle = next;
}

bool StreamState::is_idle(const Call& call) {
  refuse_capture(call, "querying");
  const Dependencies needed = dependencies.snapshot();
  if (!has_no_work_left(call)) return false;
  needed.confirm(call);
  return true;
}

void StreamState::synchronize(const Call& call) {
  refuse_capture(call, "waiting on the host");
  // Where there are links, another thread may queue a transfer that hangs just before the vendor's wait
  // begins.
  if (is_any_link_in_use()) return synchronize_despite_capture(call);
  const Dependencies needed = dependencies.snapshot();
  if (!needed.are_local()) return synchronize_despite_capture(call);
  const Stamp queued = close_epoch();
  call.check(backend::synchronize(handle));
  raise_to(passed_, queued);
  needed.confirm(call);
}

void StreamState::synchronize_despite_capture(const Call& call) {
  const WaitResult result = wait_for_queued_work(call);
  if (result.hang) result.dependencies.give_up(*result.hang);
  result.dependencies.confirm(call);
}

// It waits for an event and not for the stream, which another thread may add to or begin to capture
// meanwhile.
StreamState::WaitResult StreamState::wait_for_queued_work(const Call& call) {
  std::unique_lock lock(mutex_);
  if (is_capturing()) {
    const std::optional<Stream> stand_in = stand_in_;
    lock.unlock();
    if (host != nullptr) return host->wait_for_queued_work(call);
    return stand_in ? state_of(*stand_in).wait_for_queued_work(call) : WaitResult{};
  }
  if (Dependencies needed = dependencies.snapshot(); has_no_work_left(call)) return {std::move(needed)};

  const EventState end(device, Timing::off);
  const Stamp queued = close_epoch();
  WaitResult result{dependencies.record(call, end.handle, handle)};
  lock.unlock();
  result.hang = result.dependencies.wait_for(call, end.handle);
  if (!result.hang) raise_to(passed_, queued);
  return result;
}

bool StreamState::wait_unless_stuck(const Operation& operation) {
  if (backend::Unobserved unobserved; dependencies.is_abandoned()) return has_passed(operation, stamp());
  if (const auto has_ended =
          unless_lost(operation, device, [&](const Call& call) { return !wait_for_queued_work(call).hang; }))
    return *has_ended;
  return has_work_elsewhere_ended([&](StreamState* other) { return other->wait_unless_stuck(operation); });
}

std::shared_ptr<Capture> StreamState::capture() {
  if (!is_capturing()) return nullptr;
  const std::scoped_lock lock(mutex_);
  return capture_ || host == nullptr ? capture_ : host->capture_;
}

StreamState& StreamState::enter_capture(const Operation& operation, std::shared_ptr<Capture> capture) {
  // The user may launch on the handle that they have kept, so that very one has to be captured.
  if (host != nullptr && is_handle_exposed) return host->enter_capture(operation, std::move(capture));

  const backend::Unobserved unobserved;
  std::optional<Stream> stand_in;
  if (host == nullptr && !has_passed(operation, stamp())) stand_in = device.lease_stream(priority);
  const std::scoped_lock lock(mutex_);
  if (stand_in) queue_before(operation, state_of(*stand_in), WaitFor::data);
  if (host != nullptr) {
    if (handle_for_captures_ == nullptr)
      handle_for_captures_ = device.create_vendor_stream(Call(operation.on(device)), priority);
    handle = handle_for_captures_;
  }
  stand_in_ = stand_in;
  capture_ = std::move(capture);
  is_capturing_ = true;
  return *this;
}

void StreamState::leave_capture() noexcept {
  std::optional<Stream> stand_in;  // Its lease ends after the lock has been let go.
  const std::scoped_lock lock(mutex_);
  stand_in.swap(stand_in_);
  capture_ = nullptr;
  is_capturing_ = false;
  mark(nullptr);  // What was captured has not been queued.
  if (host != nullptr) handle = host->handle.load();
}

void StreamState::refuse_capture(const Operation& operation, const char* what) const {
  if (is_capturing())
    operation.fail(ErrorKind::bad_state,
                   text::concat(what, " is not possible while the stream is captured into a graph"));
}

void StreamState::require_recorded_if_due(const Operation& operation) const {
  if (Capture::is_thread_recording() && !is_capturing()) {
    operation.fail(
        ErrorKind::bad_state,
        "the stream is not among those that are being recorded; give it to the Recording, or make it wait "
        "for one of them");
  }
}

Stream StreamState::companion(DeviceState& other) {
  std::unique_lock lock(companions_mutex_);
  if (const auto found = companions_.find(&other); found != companions_.end()) return found->second;
  lock.unlock();
  const Stream made = other.lease_stream(priority);
  lock.lock();
  const auto [place, is_new] = companions_.try_emplace(&other, made);
  if (is_new) state_of(made).dependencies.serve(dependencies);
  Stream kept = place->second;
  lock.unlock();
  return kept;
}

std::vector<StreamState*> StreamState::companions() {
  const std::scoped_lock lock(companions_mutex_);
  std::vector<StreamState*> all;
  for (const auto& [other, stream] : companions_) all.push_back(&state_of(stream));
  return all;
}

void synchronize_quietly(const Stream& stream) noexcept {
  StreamState& queue = state_of(stream);
  try {
    // A stream that has failed or is lost refuses the usual wait, yet may have work that still uses memory.
    if (!queue.wait_unless_stuck(Operation::even_if_lost("waiting", queue.device))) queue.abandon();
    static_cast<void>(stream.wait_for({}, {}));
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace polygpu::detail
