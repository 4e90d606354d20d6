// Gives each rank a device, and settles what carries their data.
#include "collectives/mpi/connect.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "collectives/communicator_state.hpp"
#include "collectives/first_failure.hpp"
#include "collectives/vendor/trial.hpp"
#include "collectives/vendor/vendor_engine.hpp"
#include "runtime/device/device_state.hpp"
#include "support/log.hpp"

namespace polygpu {
namespace detail {
namespace {

/// Hashed, to be short.
std::string machine_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  check_mpi(MPI_Get_processor_name(name.data(), &length));
  return text::concat(std::hash<std::string>()(name.data()));
}

template <class Work>
std::optional<std::string> first_failure_of_any_rank(Ranks& ranks, const Work& work) {
  const auto failure = first_failure(work, [&](const std::string& own) { return ranks.gather(own); });
  return failure ? std::optional(failure->message) : std::nullopt;
}

/// Ranks that see the same devices on the same machine take them in turn.
std::optional<Device> choose_device_for_rank(Ranks& ranks) {
  std::vector<Device> usable = discover().selected;
  const auto is_integrated = [](Device device) { return device.properties().integrated; };
  if (!std::ranges::all_of(usable, is_integrated)) std::erase_if(usable, is_integrated);
  std::string seen;
  for (const Device device : usable)
    seen += text::concat(device.properties().uuid, state_of(device).partition);

  const std::string own = text::concat(machine_name(), ' ', std::hash<std::string>()(seen));
  const std::vector<std::string> all = ranks.gather(own);
  const auto turn = static_cast<std::size_t>(std::count(all.begin(), all.begin() + ranks.rank(), own));
  return usable.empty() ? std::nullopt : std::optional(usable[turn % usable.size()]);
}

std::optional<std::string> find_shared_gpu(Ranks& ranks, Device device) {
  // NCCL takes ranks with different NCCL_HOSTIDs for different machines.
  const std::vector<std::string> gpus = ranks.gather(
      text::concat(machine_name(), ' ', device.properties().uuid, ' ', device.properties().pci_address, ' ',
                   text::environment("NCCL_HOSTID").value_or("")));
  std::map<std::string, std::size_t> users;
  for (std::size_t rank = 0; rank < gpus.size(); ++rank) {
    if (const auto [user, is_new] = users.emplace(gpus[rank], rank); !is_new)
      return text::concat("ranks ", user->second, " and ", rank, " share a GPU");
  }
  return std::nullopt;
}

/// Returns why it could not be done, the same on every rank.
std::optional<std::string> start_vendor_library(Ranks& ranks, CommunicatorState& state,
                                                const backend::nccl::Library& library) {
  const DeviceGroup& group = state.members.group;
  Ranks::Requests requests(ranks);
  auto& id = requests.keep(backend::nccl::UniqueId{});
  auto obstacle = first_failure_of_any_rank(ranks, [&] {
    if (const auto own = find_vendor_obstacle(library, group)) throw Error(ErrorKind::unsupported, *own);
  });
  if (!obstacle) obstacle = find_shared_gpu(ranks, group.primary());
  if (!obstacle) {
    obstacle = first_failure_of_any_rank(ranks, [&] {
      if (ranks.rank() == 0) id = make_unique_id(library);
    });
  }
  if (obstacle) return obstacle;
  check_mpi(MPI_Ibcast(&id, sizeof id, MPI_BYTE, 0, ranks.comm(), requests.add()));
  requests.finish("making a communicator");

  obstacle = first_failure_of_any_rank(
      ranks, [&] { state.vendor = make_vendor_engine(library, state.members, id); });
  if (!obstacle) obstacle = first_failure_of_any_rank(ranks, [&] { run_trial_all_reduce(state); });
  if (obstacle) log(LogLevel::warn, library.name, " does not work: ", *obstacle);
  return obstacle;
}

std::shared_ptr<CommunicatorState> make_state_of_rank(const std::shared_ptr<Ranks>& ranks, Device device,
                                                      std::chrono::nanoseconds timeout) {
  auto state = std::make_shared<CommunicatorState>(Members(
      static_cast<std::size_t>(ranks->size()), static_cast<std::size_t>(ranks->rank()), {device}, timeout));
  state->processes = ranks.get();
  state->portable = make_mpi_engine(
      ranks, [own = state.get()](Streams streams) { own->await_streams(streams, own->members.timeout, {}); });
  return state;
}

}  // namespace

Communicator connect_ranks(const std::shared_ptr<Ranks>& ranks, std::optional<Device> device,
                           const CommunicatorOptions& options,
                           const backend::nccl::Library& (*load_library)()) {
  constexpr std::array transports{"automatic", "vendor", "portable"};
  ranks->agree_on(text::concat("make_communicator with Transport::",
                               transports.at(static_cast<std::size_t>(options.transport))));
  std::shared_ptr<CommunicatorState> state;
  const auto renew_state = [&] {
    const auto failure = first_failure_of_any_rank(*ranks, [&] {
      if (!device) throw Error(ErrorKind::no_device, "no device: " + discover().problem);
      state = make_state_of_rank(ranks, *device, options.timeout);
    });
    if (failure) throw Error(ErrorKind::no_device, *failure);
  };
  renew_state();

  std::optional<std::string> obstacle = "it was asked for";
  if (options.transport != Transport::portable) {
    obstacle = start_vendor_library(*ranks, *state, load_library());
    if (obstacle) {
      state->abandon({});
      if (options.transport == Transport::vendor) throw Error(ErrorKind::unsupported, *obstacle);
      renew_state();  // A trial may have left the first one's stream stuck.
    }
  }
  state->transport_reason =
      obstacle.value_or("the ranks have distinct GPUs, and a trial gave the right sums");
  const CommunicatorOptions for_parts{state->vendor ? options.transport : Transport::portable,
                                      options.timeout};
  ranks->connect_part = [for_parts, load_library](const std::shared_ptr<Ranks>& part, Device its_device) {
    return connect_ranks(part, its_device, for_parts, load_library);
  };
  return Access::make<Communicator>(state, state->members.streams);
}

}  // namespace detail

Communicator make_communicator(MPI_Comm ranks, const CommunicatorOptions& options) {
  const auto own = std::make_shared<detail::Ranks>(ranks, options.timeout);
  return detail::connect_ranks(own, detail::choose_device_for_rank(*own), options);
}

Communicator make_communicator(MPI_Comm ranks, Device device, const CommunicatorOptions& options) {
  return detail::connect_ranks(std::make_shared<detail::Ranks>(ranks, options.timeout), device, options);
}

}  // namespace polygpu
