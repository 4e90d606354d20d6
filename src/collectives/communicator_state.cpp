#include "collectives/communicator_state.hpp"

#include <algorithm>

#include "collectives/operands.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/stream/capture.hpp"
#include "support/deadline.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

namespace polygpu::detail {
namespace {

/// Tells the memory's pool that the stream uses it.
void note_operand(const char* name, const StreamAt& stream, const Region& memory) {
  note_use({name, stream}, memory.origin.block, state_of(stream.stream));
}

void rethrow_from_callbacks(Streams streams) {
  for (const Stream& stream : streams) state_of(stream).callbacks.rethrow();
}

}  // namespace

Members::Members(std::size_t ranks, std::size_t first, DeviceGroup devices, std::chrono::nanoseconds deadline)
    : all_ranks(ranks), first_rank(first), group(std::move(devices)), timeout(usable_timeout(deadline)) {
  // High priority puts a collective ahead of the computation that it overlaps, since other devices are
  // waiting.
  for (const Device device : group) streams.emplace_back(device, Priority::high);
}

// The vendor's library must not be closed while it has work queued, so that work is waited for or aborted.
// While an exception unwinds the stack it is aborted at once, since the other ranks may never make their
// calls.
CommunicatorState::~CommunicatorState() {
  if (!vendor || failure_ || vendor_prohibition() != nullptr) return;
  if (std::uncaught_exceptions() > exceptions_at_start_) {
    abandon_queued_work();
    return;
  }
  try {
    await_all_calls({});
  } catch (const std::exception& error) {
    log(LogLevel::warn, error.what());
    abandon_queued_work();
    log_.abandon_unfinished_calls();
  }
}

void CommunicatorState::abandon(Streams streams) {
  if (const char* prohibition = vendor_prohibition()) throw Error(ErrorKind::bad_state, prohibition);
  if (failure_) return;
  failure_ =
      std::make_exception_ptr(Error(ErrorKind::bad_state, "the communicator was abandoned; make a new one"));
  abandon_queued_work();
  abandon_callers_streams(streams);
}

void CommunicatorState::abandon_queued_work() noexcept {
  for (Engine* engine : {vendor.get(), portable.get()}) {
    if (engine != nullptr) engine->abandon();
  }
  for (const Stream& stream : members.streams) state_of(stream).abandon();
}

/// The caller's streams outlive the communicator, so only those that still have work are given up: the
/// streams of unfinished calls, and those of the handle that is giving up, which may be stuck in a graph.
void CommunicatorState::abandon_callers_streams(Streams streams) noexcept {
  log_.abandon_unfinished_calls();
  const backend::Unobserved unobserved;
  for (const Stream& stream : streams) {
    ignoring_errors([&] {
      if (!stream.is_idle({})) state_of(stream).abandon();
    });
  }
}

// A call that is refused has queued nothing, and so does no harm. Nor does one that finds no memory before it
// begins, unless other processes are waiting for it. Any other failure leaves the ranks out of step.
void CommunicatorState::note_failure(const Error& error, Streams streams) {
  const ErrorKind kind = error.kind();
  if (kind == ErrorKind::invalid_argument || kind == ErrorKind::bad_state) return;
  if (kind == ErrorKind::unsupported && !has_call_begun_) return;
  if (kind == ErrorKind::out_of_memory && !has_call_begun_ && processes == nullptr) return;
  failure_ = std::current_exception();
  abandon_queued_work();
  if (kind == ErrorKind::timeout) abandon_callers_streams(streams);
}

// They take it for a disagreement, and so hear the cause at once.
void CommunicatorState::tell_others_of_refusal(const std::string& description, const Error& error) const {
  if (processes == nullptr || error.kind() != ErrorKind::invalid_argument) return;
  try {
    processes->agree_on(text::concat(description, " with bad arguments (", error.what(), ')'));
  } catch (const Error& outcome) {
    if (outcome.kind() != ErrorKind::invalid_argument) throw;
  }
}

bool CommunicatorState::check_capture(const char* name, Streams streams, const Engine& used,
                                      SourceLocation where) const {
  const auto captured =
      std::ranges::find_if(streams, [](const Stream& stream) { return state_of(stream).is_capturing(); });
  if (captured == streams.end()) {
    state_of(streams[0]).require_recorded_if_due({name, state_of(streams[0]).device, where});
    return false;
  }
  const Operation operation(name, {*captured, where});
  const std::shared_ptr<Capture> capture = state_of(*captured).capture();
  for (const Stream& stream : streams) {
    if (state_of(stream).capture() == capture) continue;
    operation.fail(
        ErrorKind::bad_state,
        text::concat("its stream is being captured into a graph, but the stream on device ",
                     stream.device().index(),
                     " is not in that capture; make every stream wait for the captured one first"));
  }
  if (!used.can_be_captured()) {
    operation.fail(
        ErrorKind::unsupported,
        text::concat("it cannot be captured into a graph, since ", used.name(),
                     " carries its data through the host; only NCCL and RCCL can, across processes"));
  }
  return true;
}

void CommunicatorState::begin_call(Streams streams, SourceLocation where) {
  // Half a call does no harm in a capture, where nothing runs, unless the vendor's library has seen it.
  has_call_begun_ = vendor || !state_of(streams[0]).is_capturing();
  if (!vendor) return;
  // That library runs a communicator's calls one after another, whichever streams they are on. The order is
  // made with waits of ours as well, so that a stream knows which links it may be stuck behind. Among graphs,
  // the library alone keeps it.
  if (const auto capture = state_of(streams[0]).capture()) {
    capture->keep(shared_from_this());  // The library cannot be closed while a graph has its kernels.
  } else {
    log_.order_after_previous_call(streams, where);
  }
}

void CommunicatorState::run(Streams streams, Collective collective, SourceLocation where) {
  abandon_on_failure(streams, [&] {
    CheckedCollective checked = check_operands(members, streams, std::move(collective), where);
    const CollectiveShape& shape = checked.shape;
    // The vendor's library cannot reduce every element type.
    const bool needs_portable = shape.reduces() && !engine().can_reduce(checked.type.number);
    Engine& chosen = needs_portable ? *portable : engine();
    const bool is_captured = check_capture(shape.name(), streams, chosen, where);

    const auto is_in_place = [&](std::size_t place) {
      return checked.inputs[place].data == checked.outputs[place].data;
    };
    // A rank by itself has the result already.
    if (members.all_ranks == 1 && !vendor && is_in_place(0)) return;
    std::vector<DeviceBuffer<std::byte>> scratch_buffers;
    for (std::size_t place = 0; place < streams.size(); ++place) {
      const StreamAt stream(streams[place], where);
      note_operand(shape.name(), stream, checked.inputs[place]);
      note_operand(shape.name(), stream, checked.outputs[place]);
      // In place, an all-to-all would overwrite parts that other ranks have yet to read.
      if (shape.kind == Collective::Kind::all_to_all && is_in_place(place))
        scratch_buffers.push_back(copy_to_scratch(stream, checked.inputs[place]));
    }
    if (processes != nullptr) {
      const CallSignature call = checked.signature();
      processes->agree_on(descriptions_.find_or_make(
          {call, is_captured}, [&] { return describe(call) + describe_capture(is_captured); }));
    }
    if (shape.count == 0 && shape.kind != Collective::Kind::barrier) return;

    chosen.reserve(checked);
    begin_call(streams, where);
    chosen.run(checked, log_.begin(checked));
  });
}

void CommunicatorState::run(Streams streams, const std::vector<Send>& sends,
                            const std::vector<Receive>& receives, SourceLocation where) {
  abandon_on_failure(streams, [&] {
    Exchange exchange = check_operands(members, streams, sends, receives, where);
    const bool is_captured = check_capture(exchange.name, streams, engine(), where);
    std::list<LocalMessages::EarlySend> kept_until_queued;
    if (processes != nullptr) {
      processes->agree_on(exchange, is_captured);
    } else {
      engine().reserve(exchange);  // before the matching, which cannot be undone
      kept_until_queued = local_messages_.match(exchange);
    }
    queue(exchange);
  });
}

void CommunicatorState::queue(const Exchange& exchange) {
  if (exchange.sends.empty() && exchange.receives.empty()) return;
  for (const auto* messages : {&exchange.sends, &exchange.receives}) {
    for (const LocalMessage& message : *messages)
      note_operand(exchange.name, {exchange.streams[message.place], exchange.where}, message.memory);
  }
  engine().reserve(exchange);
  begin_call(exchange.streams, exchange.where);
  engine().run(exchange, log_.begin(exchange));
}

bool CommunicatorState::are_streams_idle(Streams streams, SourceLocation where) {
  engine().check_health();
  // All are asked, so that a lost device shows even behind a stream that waits for it.
  return std::ranges::count_if(streams, [&](const Stream& stream) { return !stream.is_idle(where); }) == 0;
}

void CommunicatorState::await_streams(Streams streams, std::chrono::nanoseconds timeout,
                                      SourceLocation where) {
  const auto is_done = [&] { return are_streams_idle(streams, where); };
  const auto watch = [&](auto waited) {
    for (const Stream& stream : streams) {
      const Operation operation("synchronizing a communicator", {stream, where});
      state_of(stream).dependencies.snapshot().give_up_if_stuck(operation, waited);
    }
  };
  if (!poll_for(timeout, is_done, watch)) {
    throw Error(ErrorKind::timeout,
                text::concat("a communicator waited for ", format_duration(timeout), ": ",
                             log_.explain_delay(streams)),
                {.location = where});
  }
}

// With the vendor's library each call comes after the one before, so the last stands for all.
void CommunicatorState::await_all_calls(SourceLocation where) {
  log_.order_after_previous_call(members.streams, where);
  await_streams(members.streams, members.timeout, where);
}

void CommunicatorState::synchronize(Streams streams, std::chrono::nanoseconds timeout, SourceLocation where) {
  abandon_on_failure(streams, [&] { await_streams(streams, timeout, where); });
  rethrow_from_callbacks(streams);
}

bool CommunicatorState::wait_for(Streams streams, std::chrono::nanoseconds timeout, SourceLocation where) {
  bool has_finished = false;
  abandon_on_failure(
      streams, [&] { has_finished = poll_for(timeout, [&] { return are_streams_idle(streams, where); }); });
  if (has_finished) rethrow_from_callbacks(streams);
  return has_finished;
}

}  // namespace polygpu::detail
