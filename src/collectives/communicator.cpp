#include "collectives/communicator_state.hpp"
#include "collectives/operands.hpp"
#include "collectives/vendor/trial.hpp"
#include "collectives/vendor/vendor_engine.hpp"
#include "support/errors.hpp"
#include "support/log.hpp"

namespace polygpu {

// Chooses the transport. An obstacle is a reason not to use the vendor's library, which transport_reason()
// reports.
Communicator detail::make_communicator(const DeviceGroup& group, const CommunicatorOptions& options,
                                       const backend::nccl::Library& library) {
  const auto make_state = [&] {
    auto made = std::make_shared<CommunicatorState>(Members(group.size(), 0, group, options.timeout));
    made->portable = make_built_in_engine(made->members);
    return made;
  };
  auto state = make_state();
  const bool is_forced = options.transport != Transport::automatic;
  std::optional<std::string> obstacle;
  if (options.transport == Transport::portable) {
    obstacle = "it was asked for";
  } else if (group.size() == 1 && !is_forced) {
    obstacle = "there is one device";
  } else {
    obstacle = find_vendor_obstacle(library, group);
  }
  if (obstacle && options.transport == Transport::vendor) throw Error(ErrorKind::unsupported, *obstacle);
  try {
    if (!obstacle) {
      state->vendor = make_vendor_engine(library, state->members, std::nullopt);
      run_trial_all_reduce(*state);
    }
  } catch (const Error& error) {
    state->abandon({});
    if (is_forced) throw;
    log(LogLevel::warn, "using the built-in collectives: ", error.what());
    obstacle = error.what();
    state = make_state();  // The trial may have left the first one's streams stuck.
  }
  state->transport_reason =
      obstacle.value_or("the devices are distinct GPUs, and a trial gave the right sums");
  const CommunicatorOptions for_parts{state->vendor ? options.transport : Transport::portable,
                                      options.timeout};
  state->make_part = [for_parts, &library](const DeviceGroup& part) {
    return make_communicator(part, for_parts, library);
  };
  return Access::make<Communicator>(state, state->members.streams);
}

detail::CommunicatorState& detail::state_of(const Communicator& communicator) {
  if (!Access::state(communicator)) reject("the communicator was moved from");
  return *Access::state(communicator);
}

std::vector<std::string> detail::all_gather_on_host(Communicator& communicator,
                                                    const std::vector<std::string>& own) {
  constexpr const char* name = "all_gather_on_host";
  CommunicatorState& state = state_of(communicator);
  std::vector<std::string> all;
  state.abandon_on_failure({}, [&] {
    state.check_and_agree(name,
                          [&] { check_one_for_each_device(name, "a string", state.members, own.size()); });
    all = state.processes != nullptr ? state.processes->all_gather(name, own[0]) : own;
  });
  return all;
}

Communicator::Communicator(const DeviceGroup& group, const CommunicatorOptions& options)
    : Communicator(detail::make_communicator(group, options, backend::nccl::library())) {}
Communicator::Communicator(std::shared_ptr<detail::CommunicatorState> state,
                           std::vector<Stream> streams) noexcept
    : state_(std::move(state)), streams_(std::move(streams)) {}
Communicator::Communicator(Communicator&&) noexcept = default;
Communicator& Communicator::operator=(Communicator&&) noexcept = default;
Communicator::~Communicator() = default;

detail::CommunicatorState& Communicator::state() const { return detail::state_of(*this); }

Communicator Communicator::on(std::vector<Stream> streams, SourceLocation where) const {
  detail::check_streams("Communicator::on", state().members, streams, where);
  return {state_, std::move(streams)};
}

std::size_t Communicator::size() const { return state().members.all_ranks; }

const DeviceGroup& Communicator::group() const { return state().members.group; }

std::size_t Communicator::rank(std::size_t place) const {
  static_cast<void>(group()[place]);  // Throws if there is no such place.
  return state().members.first_rank + place;
}

const Stream& Communicator::stream(std::size_t place) const {
  static_cast<void>(group()[place]);  // Throws if there is no such place.
  return streams_[place];
}

Transport Communicator::transport() const { return state().vendor ? Transport::vendor : Transport::portable; }

std::string_view Communicator::transport_name() const { return state().engine().name(); }

const std::string& Communicator::transport_reason() const { return state().transport_reason; }

void Communicator::run(detail::Collective collective, SourceLocation where) {
  state().run(streams_, std::move(collective), where);
}

void Communicator::send_and_receive(const std::vector<Send>& sends, const std::vector<Receive>& receives,
                                    SourceLocation where) {
  state().run(streams_, sends, receives, where);
}

bool Communicator::wait_for(std::chrono::nanoseconds timeout, SourceLocation where) {
  return state().wait_for(streams_, timeout, where);
}

void Communicator::abandon() { state().abandon(streams_); }

void Communicator::synchronize(SourceLocation where) { synchronize(state().members.timeout, where); }

void Communicator::synchronize(std::chrono::nanoseconds timeout, SourceLocation where) {
  state().synchronize(streams_, timeout, where);
}

}  // namespace polygpu
