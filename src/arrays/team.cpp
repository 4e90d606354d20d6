#include <polygpu/detail/team.hpp>

#include <algorithm>
#include <utility>

#include "collectives/first_failure.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/stream/join.hpp"
#include "runtime/transfer/links.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

DeviceGroup group_of_streams(const std::vector<Stream>& streams) {
  std::vector<Device> devices;
  for (const Stream& stream : streams) devices.push_back(stream.device());
  return DeviceGroup(std::move(devices));
}

std::vector<Event> event_for_each(const DeviceGroup& group) { return {group.begin(), group.end()}; }

}  // namespace

std::vector<Stream> array_queues(const DeviceGroup& group) {
  std::vector<Stream> streams;
  for (const Device device : group) streams.push_back(state_of(device).array_queue());
  return streams;
}

Team::Team(std::vector<Stream> its_streams)
    : streams(std::move(its_streams)),
      group(group_of_streams(streams)),
      ranks(streams.size()),
      first_rank(0),
      events_(event_for_each(group)) {}

Team::Team(std::vector<Stream> its_streams, const Communicator& its_communicator)
    : streams(std::move(its_streams)),
      group(its_communicator.group()),
      ranks(its_communicator.size()),
      first_rank(its_communicator.rank()),
      events_(event_for_each(group)),
      communicator_(its_communicator.on(streams)) {}

// The answer is not kept, since a link may die or come back.
bool Team::is_direct() const {
  const auto reaches_all = [&](const Stream& from) {
    return std::ranges::all_of(group, [&](Device to) {
      return detail::is_direct(state_of(from), state_of(from).device, state_of(to));
    });
  };
  return is_in_one_process() && std::ranges::all_of(streams, reaches_all);
}

void Team::reach(std::size_t place, std::size_t other, bool writes) const {
  StreamState& reader = state_of(streams[place]);
  DeviceState& owner = state_of(streams[other]).device;
  if (&owner.gpu == &reader.device.gpu) return;
  const Operation operation("reaching another shard", reader.device);
  require_direct(operation, reader, owner, reader.device);
  if (writes) require_direct(operation, reader, reader.device, owner);
}

void Team::reach(const Partners& partners) const {
  if (is_on_one_gpu) return;
  for (std::size_t place = 0; place < places(); ++place) {
    for (const std::size_t other : partners[place]) reach(place, other);
  }
}

bool Team::are_on_one_gpu(const DeviceGroup& devices) {
  return std::ranges::all_of(
      devices, [&](Device device) { return &state_of(device).gpu == &state_of(devices.primary()).gpu; });
}

Communicator& Team::communicator() {
  // The vendor's library takes seconds to start, so it is used only where the user has asked for it.
  if (!communicator_) communicator_ = Communicator(group, {.transport = Transport::portable}).on(streams);
  return *communicator_;
}

bool Team::has_been_idle_since_join() const {
  return has_joined_ && std::ranges::all_of(streams, [this](const Stream& stream) {
           return state_of(stream).has_mark(this);
         });
}

void Team::note_join(const std::shared_ptr<const Partners>& partners) {
  has_joined_ = true;
  if (joined_ != partners) joined_ = partners;
  for (const Stream& stream : streams) state_of(stream).mark(this);
}

// A stencil joins before its kernels and after them, so in a loop of steps every other join is needless.
void Team::join(const std::shared_ptr<const Partners>& partners) {
  if (places() == 1) return;
  if (has_been_idle_since_join() && (!joined_ || joined_ == partners || *joined_ == *partners)) return;
  join_partners(streams, events_, *partners);
  note_join(partners);
}

void Team::on_first_stream(const std::function<void()>& work) {
  if (places() == 1) return work();
  for (std::size_t place = 1; place < places(); ++place) {
    events_[place].record({streams[place], {}});
    streams[0].wait(events_[place], {});
  }
  join_in_any_case(std::cref(work), [&] {
    events_[0].record({streams[0], {}});
    for (std::size_t place = 1; place < places(); ++place) streams[place].wait(events_[0], {});
  });
  ++full_joins_;
  note_join(nullptr);
}

void Team::join_all() {
  if (joined_ || !has_been_idle_since_join()) on_first_stream([] {});
}

void Team::overlap(const std::function<void()>& meanwhile,
                   const std::function<void(const std::vector<Stream>&)>& beside) {
  // Other ranks are waiting for this work, so it goes first.
  while (side_streams_.size() < places())
    side_streams_.emplace_back(group[side_streams_.size()], Priority::high);
  const auto order = [&](const std::vector<Stream>& earlier, const std::vector<Stream>& later) {
    for (std::size_t place = 0; place < places(); ++place) {
      events_[place].record({earlier[place], {}});
      later[place].wait(events_[place], {});
    }
  };
  order(streams, side_streams_);
  const auto queue_both = [&] {
    meanwhile();  // First, since MPI's calls block the host.
    beside(side_streams_);
  };
  join_in_any_case(queue_both, [&] { order(side_streams_, streams); });
}

void Team::synchronize() {
  // The communicator has a deadline, for work that waits for another process.
  if (!is_in_one_process()) return communicator().synchronize(SourceLocation{});
  try_each(streams, [](const Stream& stream) { stream.synchronize(SourceLocation{}); });
}

std::vector<std::string> Team::all_gather(const std::vector<std::string>& own) {
  return is_in_one_process() ? own : all_gather_on_host(communicator(), own);
}

std::vector<std::size_t> Team::all_gather(const std::vector<std::size_t>& own) {
  std::vector<std::string> texts;
  for (const std::size_t number : own) texts.push_back(std::to_string(number));
  std::vector<std::size_t> all;
  for (const std::string& digits : all_gather(texts)) all.push_back(std::stoull(digits));
  return all;
}

void Team::succeed_together(const std::function<void()>& work) {
  if (is_in_one_process()) return work();
  const auto failure =
      first_failure(work, [&](const std::string& own) { return all_gather(std::vector(places(), own)); });
  if (!failure) return;
  if (failure->kind == ErrorKind::out_of_memory) throw OutOfMemory(failure->message, {}, {});
  throw Error(failure->kind, failure->message);
}

void Team::require_agreement(const char* verb, const std::string& words) {
  const std::vector<std::string> all = all_gather(std::vector(places(), words));
  const auto odd = std::ranges::find_if(all, [&](const std::string& theirs) { return theirs != all[0]; });
  if (odd != all.end())
    reject("the ranks disagree: rank 0 ", verb, ' ', all[0], ", but rank ", odd - all.begin(), ' ', verb, ' ',
           *odd);
}

void Team::refuse_capture(const char* operation) const {
  if (std::ranges::any_of(streams, [](const Stream& stream) { return state_of(stream).is_capturing(); }))
    throw Error(ErrorKind::unsupported,
                text::concat(operation, " of an array waits on the host, and so cannot be part of a graph"));
}

void Team::require_same_queues(const char* operation, const Team& other) const {
  if (&other == this) return;
  if (ranks != other.ranks || first_rank != other.first_rank || !std::ranges::equal(group, other.group))
    reject(operation, ": the arrays must be on the same devices, in the same order");
  if (std::ranges::equal(streams, other.streams, share_a_queue)) return;
  // A fault lies between the two, and the older one's streams can say which.
  for (const Team* team : {this, &other}) {
    for (const Stream& stream : team->streams) stream.synchronize(SourceLocation{});
  }
  throw Error(ErrorKind::bad_state,
              text::concat(operation, ": one of the arrays is from before a fault; make it anew"));
}

}  // namespace polygpu::detail
