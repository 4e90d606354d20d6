#include "collectives/communicator_state.hpp"

#include <polygpu/copy.hpp>

#include <algorithm>

#include "collectives/operands.hpp"
#include "runtime/device/device_state.hpp"
#include "support/deadline.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

namespace polygpu::detail {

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
    await_streams(members.timeout, {});
  } catch (const std::exception& error) {
    log(LogLevel::warn, error.what());
    abandon_queued_work();
  }
}

void CommunicatorState::abandon() {
  if (const char* prohibition = vendor_prohibition()) throw Error(ErrorKind::bad_state, prohibition);
  if (failure_) return;
  failure_ =
      std::make_exception_ptr(Error(ErrorKind::bad_state, "the communicator was abandoned; make a new one"));
  abandon_queued_work();
}

void CommunicatorState::abandon_queued_work() noexcept {
  for (Engine* engine : {vendor.get(), portable.get()}) {
    if (engine != nullptr) engine->abandon();
  }
  for (const Stream& stream : members.streams) state_of(stream).abandon();
}

/// Runs `work`, unless the communicator has failed before. A call that is refused has queued nothing, and so
/// does no harm. Nor does one that finds no memory before it begins, unless other processes are waiting for
/// it. Any other failure leaves the ranks out of step, and ends the communicator.
template <class Work>
void CommunicatorState::abandon_on_failure(Work work) {
  if (failure_) std::rethrow_exception(failure_);
  has_call_begun_ = false;
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::invalid_argument || error.kind() == ErrorKind::bad_state) throw;
    if (error.kind() == ErrorKind::out_of_memory && !has_call_begun_ && processes == nullptr) throw;
    failure_ = std::current_exception();
    abandon_queued_work();
    throw;
  }
}

void CommunicatorState::note_operand(std::size_t place, const Region& memory, const char* name,
                                     SourceLocation where) const {
  const Operation operation(name, {members.streams[place], where});
  state_of(members.streams[place]).refuse_capture(operation, "a collective");
  note_use(operation, memory.origin.block, state_of(members.streams[place]));
}

DeviceBuffer<std::byte> CommunicatorState::copy_to_scratch(std::size_t place, Region& memory,
                                                           SourceLocation where) const {
  const StreamAt stream(members.streams[place], where);
  DeviceBuffer<std::byte> scratch(stream, memory.bytes());
  copy(stream, memory, region_of(scratch));
  memory = region_of(scratch);
  return scratch;
}

void CommunicatorState::run(Collective collective, SourceLocation where) {
  abandon_on_failure([&] {
    CheckedCollective checked = check_operands(members, std::move(collective), where);
    const CollectiveShape& shape = checked.shape;
    std::vector<DeviceBuffer<std::byte>> scratch_buffers;
    for (std::size_t place = 0; place < members.streams.size(); ++place) {
      Region& input = checked.inputs[place];
      for (const Region& memory : {input, checked.outputs[place]})
        note_operand(place, memory, shape.name(), where);
      // In place, an all-to-all would overwrite parts that other ranks have yet to read.
      if (shape.kind == Collective::Kind::all_to_all && input.data == checked.outputs[place].data)
        scratch_buffers.push_back(copy_to_scratch(place, input, where));
    }
    std::string description = describe(shape, checked.type, checked.reduction);
    if (processes != nullptr) processes->agree_on(description);
    if (shape.count == 0 && shape.kind != Collective::Kind::barrier) return;

    // The vendor's library cannot reduce every element type.
    const bool needs_portable = shape.reduces() && !engine().can_reduce(checked.type.number);
    Engine& chosen = needs_portable ? *portable : engine();
    // The vendor's library orders the ranks' streams itself. For the portable engine, the log does it.
    const bool in_step = &chosen == portable.get();
    chosen.reserve(checked);
    has_call_begun_ = true;
    log_.begin(std::move(description), in_step);
    chosen.run(checked);
    log_.end(in_step);
  });
}

/// For ranks that are all in this process. Replaces the exchange's sends by the oldest matching send for each
/// of its receives, from this call or an earlier one, and keeps the others as early sends. Returns the early
/// sends that were matched, whose buffers must live until the exchange has been queued.
std::list<CommunicatorState::EarlySend> CommunicatorState::match_local_messages(Exchange& exchange) {
  std::vector<const LocalMessage*> unmatched;
  for (const EarlySend& early : early_sends_) unmatched.push_back(&early.message);
  for (const LocalMessage& send : exchange.sends) unmatched.push_back(&send);
  std::vector<LocalMessage> paired;
  for (const LocalMessage& receive : exchange.receives) {
    const auto found = std::ranges::find_if(unmatched, [&](const LocalMessage* send) {
      return send->place == receive.peer && send->peer == receive.place;
    });
    const auto amount = [](const LocalMessage& side) {
      return describe(side.memory.bytes() / side.type.bytes, side.type);
    };
    const std::string sent = found != unmatched.end() ? amount(**found) : "nothing, in this call or earlier,";
    if (sent != amount(receive))
      reject("send_and_receive: ", describe_mismatch(receive.peer, sent, receive.place, amount(receive)));
    paired.push_back(**found);
    unmatched.erase(found);
  }

  std::list<EarlySend> used;
  const auto is_unmatched = [&](const LocalMessage& send) {
    return std::ranges::count(unmatched, &send) != 0;
  };
  // The copies come first, so that nothing has changed if there is no memory for one.
  std::list<EarlySend> added;
  for (const LocalMessage& send : exchange.sends) {
    if (!is_unmatched(send)) continue;
    EarlySend& early = added.emplace_back(EarlySend{send});
    early.copy = copy_to_scratch(send.place, early.message.memory, exchange.where);
  }
  for (auto next = early_sends_.begin(); next != early_sends_.end();) {
    const auto early = next++;
    if (!is_unmatched(early->message)) used.splice(used.end(), early_sends_, early);
  }
  early_sends_.splice(early_sends_.end(), added);
  exchange.sends = std::move(paired);
  return used;
}

void CommunicatorState::run(const std::vector<Send>& sends, const std::vector<Receive>& receives,
                            SourceLocation where) {
  abandon_on_failure([&] {
    Exchange exchange = check_operands(members, sends, receives, where);
    for (const auto* messages : {&exchange.sends, &exchange.receives}) {
      for (const LocalMessage& message : *messages)
        note_operand(message.place, message.memory, "send_and_receive", where);
    }
    std::list<EarlySend> kept_until_queued;
    if (processes != nullptr) {
      processes->agree_on(exchange);
    } else {
      engine().reserve(exchange);
      kept_until_queued = match_local_messages(exchange);
    }
    has_call_begun_ = true;
    std::vector<std::string> routes;
    for (const LocalMessage& receive : exchange.receives)
      routes.push_back(text::concat(" from rank ", receive.peer, " to ", members.first_rank + receive.place));
    constexpr bool in_step = false;  // Only the ranks that exchange messages wait for each other.
    log_.begin("send_and_receive" + text::join(routes, ","), in_step);
    engine().run(exchange);
    log_.end(in_step);
  });
}

bool CommunicatorState::are_streams_idle(SourceLocation where) {
  engine().check_health();
  // All are asked, so that a lost device shows even behind a stream that waits for it.
  return std::ranges::count_if(members.streams,
                               [&](const Stream& stream) { return !stream.is_idle(where); }) == 0;
}

void CommunicatorState::await_streams(std::chrono::nanoseconds timeout, SourceLocation where) {
  const auto is_done = [&] { return are_streams_idle(where); };
  const auto watch = [&](auto waited) {
    for (const Stream& stream : members.streams) {
      const Operation operation("synchronizing a communicator", {stream, where});
      state_of(stream).dependencies.snapshot().give_up_if_stuck(operation, waited);
    }
  };
  if (!poll_for(timeout, is_done, watch)) {
    throw Error(
        ErrorKind::timeout,
        text::concat("a communicator waited for ", format_duration(timeout), ": ", log_.explain_delay()),
        {.location = where});
  }
}

void CommunicatorState::synchronize(std::chrono::nanoseconds timeout, SourceLocation where) {
  abandon_on_failure([&] { await_streams(timeout, where); });
  rethrow_from_callbacks();
}

bool CommunicatorState::wait_for(std::chrono::nanoseconds timeout, SourceLocation where) {
  bool has_finished = false;
  abandon_on_failure([&] { has_finished = poll_for(timeout, [&] { return are_streams_idle(where); }); });
  if (has_finished) rethrow_from_callbacks();
  return has_finished;
}

void CommunicatorState::rethrow_from_callbacks() {
  for (const Stream& stream : members.streams) state_of(stream).callbacks.rethrow();
}

}  // namespace polygpu::detail
