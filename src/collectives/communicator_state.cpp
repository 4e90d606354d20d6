#include "collectives/communicator_state.hpp"

#include <polygpu/copy.hpp>

#include <algorithm>

#include "collectives/operands.hpp"
#include "runtime/device/device_state.hpp"
#include "support/deadline.hpp"
#include "support/log.hpp"
#include "support/process.hpp"

namespace polygpu::detail {

using Kind = Collective::Kind;

Members::Members(std::size_t ranks, std::size_t first, DeviceGroup devices, std::chrono::nanoseconds deadline)
    : all_ranks(ranks), first_rank(first), group(std::move(devices)), timeout(usable_timeout(deadline)) {
  // Ahead of the computation that it overlaps, since other devices are waiting.
  for (const Device device : group) streams.emplace_back(device, Priority::high);
}

// The vendor's library must not be closed under work that is queued.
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

/// Arguments are refused before anything is queued. Any other failure leaves the ranks out of step.
template <class Work>
void CommunicatorState::guarded(Work work) {
  if (failure_) std::rethrow_exception(failure_);
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::invalid_argument || error.kind() == ErrorKind::bad_state) throw;
    failure_ = std::current_exception();
    abandon_queued_work();
    throw;
  }
}

void CommunicatorState::use(std::size_t place, const Region& memory, const char* name,
                            SourceLocation where) const {
  const Operation operation(name, {members.streams[place], where});
  state_of(members.streams[place]).refuse_capture(operation, "a collective");
  note_use(operation, memory.origin.block, state_of(members.streams[place]));
}

DeviceBuffer<std::byte> CommunicatorState::set_aside(std::size_t place, Region& memory,
                                                     SourceLocation where) const {
  const StreamAt stream(members.streams[place], where);
  DeviceBuffer<std::byte> spare(stream, memory.bytes());
  copy(stream, memory, region_of(spare));
  memory = region_of(spare);
  return spare;
}

void CommunicatorState::run(Collective collective, SourceLocation where) {
  guarded([&] {
    CheckedCollective checked = check_operands(members, std::move(collective), where);
    const CollectiveShape& shape = checked.shape;
    std::vector<DeviceBuffer<std::byte>> spares;
    for (std::size_t place = 0; place < members.streams.size(); ++place) {
      Region& input = checked.inputs[place];
      for (const Region& memory : {input, checked.outputs[place]}) use(place, memory, shape.name(), where);
      if (shape.kind == Kind::all_to_all && input.data == checked.outputs[place].data)
        spares.push_back(set_aside(place, input, where));
    }
    std::string description = describe(shape, checked.type, checked.reduction);
    if (processes != nullptr) processes->agree_on(description);
    if (shape.count == 0 && shape.kind != Kind::barrier) return;

    Engine& carrier = !shape.reduces() || engine().can_reduce(checked.type.number) ? engine() : *portable;
    const bool in_step = &carrier == portable.get();
    log_.begin(std::move(description), in_step);
    carrier.run(checked);
    log_.end(in_step);
  });
}

/// Returns the sends that are used, whose copies must last until their use has been queued.
std::list<CommunicatorState::EarlySend> CommunicatorState::pair_up(Exchange& exchange) {
  std::vector<const LocalMessage*> open;
  for (const EarlySend& early : early_sends_) open.push_back(&early.message);
  for (const LocalMessage& send : exchange.sends) open.push_back(&send);
  std::vector<LocalMessage> paired;
  for (const LocalMessage& receive : exchange.receives) {
    const auto found = std::ranges::find_if(open, [&](const LocalMessage* send) {
      return send->place == receive.peer && send->peer == receive.place;
    });
    const auto amount = [](const LocalMessage& side) {
      return describe(side.memory.bytes() / side.type.bytes, side.type);
    };
    const std::string sent = found != open.end() ? amount(**found) : "nothing, in this call or earlier,";
    if (sent != amount(receive))
      reject("send_and_receive: ", describe_mismatch(receive.peer, sent, receive.place, amount(receive)));
    paired.push_back(**found);
    open.erase(found);
  }

  std::list<EarlySend> used;
  const auto is_open = [&](const LocalMessage& send) { return std::ranges::count(open, &send) != 0; };
  for (auto next = early_sends_.begin(); next != early_sends_.end();) {
    if (const auto early = next++; !is_open(early->message)) used.splice(used.end(), early_sends_, early);
  }
  for (const LocalMessage& send : exchange.sends) {
    if (!is_open(send)) continue;
    EarlySend& early = early_sends_.emplace_back(EarlySend{send});
    early.copy = set_aside(send.place, early.message.memory, exchange.where);
  }
  exchange.sends = std::move(paired);
  return used;
}

void CommunicatorState::run(const std::vector<Send>& sends, const std::vector<Receive>& receives,
                            SourceLocation where) {
  guarded([&] {
    Exchange exchange = check_operands(members, sends, receives, where);
    for (const auto* messages : {&exchange.sends, &exchange.receives}) {
      for (const LocalMessage& message : *messages)
        use(message.place, message.memory, "send_and_receive", where);
    }
    if (processes != nullptr) processes->agree_on(exchange);
    const std::list<EarlySend> used = processes != nullptr ? std::list<EarlySend>() : pair_up(exchange);
    std::vector<std::string> routes;
    for (const LocalMessage& receive : exchange.receives)
      routes.push_back(text::concat(" from rank ", receive.peer, " to ", members.first_rank + receive.place));
    log_.begin("send_and_receive" + text::join(routes, ","), false);
    engine().run(exchange);
    log_.end(false);
  });
}

bool CommunicatorState::poll_streams(std::chrono::nanoseconds timeout, SourceLocation where) {
  const auto are_idle = [&] {
    engine().check_health();
    // All are asked, so that a lost device shows even behind a stream that waits for it.
    return std::ranges::count_if(members.streams,
                                 [&](const Stream& stream) { return !stream.is_idle(where); }) == 0;
  };
  return poll_for(timeout, are_idle);
}

void CommunicatorState::await_streams(std::chrono::nanoseconds timeout, SourceLocation where) {
  if (!poll_streams(timeout, where)) {
    throw Error(
        ErrorKind::timeout,
        text::concat("a communicator waited for ", format_duration(timeout), ": ", log_.explain_delay()),
        {.location = where});
  }
}

void CommunicatorState::synchronize(std::chrono::nanoseconds timeout, SourceLocation where) {
  guarded([&] { await_streams(timeout, where); });
  rethrow_from_callbacks();
}

bool CommunicatorState::wait_for(std::chrono::nanoseconds timeout, SourceLocation where) {
  bool has_finished = false;
  guarded([&] { has_finished = poll_streams(timeout, where); });
  if (has_finished) rethrow_from_callbacks();
  return has_finished;
}

void CommunicatorState::rethrow_from_callbacks() {
  for (const Stream& stream : members.streams) state_of(stream).callbacks.rethrow();
}

}  // namespace polygpu::detail
