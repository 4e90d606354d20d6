#include "collectives/call_events.hpp"

#include <algorithm>

#include "runtime/device/device_state.hpp"
#include "runtime/stream/event_state.hpp"

namespace polygpu::detail {
namespace {

void record_on_each(Streams streams, std::vector<Event>& events) {
  for (std::size_t place = 0; place < streams.size(); ++place) events[place].record({streams[place], {}});
}

void make_first_wait(Streams streams, const std::vector<Event>& events) {
  for (std::size_t place = 1; place < streams.size(); ++place) streams[0].wait(events[place], {});
}

}  // namespace

CallEvents::CallEvents(const DeviceGroup& group) : fork_(group.primary()) {
  for (const Device device : group) {
    begun_.emplace_back(device);
    ended_.emplace_back(device);
  }
}

void CallEvents::begin(Streams streams) { record_on_each(streams, begun_); }

void CallEvents::join_into_first(Streams streams) const { make_first_wait(streams, begun_); }

// Through the first stream, which takes 2n waits where all pairs would take n^2.
void CallEvents::join_all(Streams streams) {
  join_into_first(streams);
  fork_from_first(streams);
}

void CallEvents::fork_from_first(Streams streams) {
  fork_.record({streams[0], {}});
  for (const Stream& stream : streams.subspan(1)) stream.wait(fork_, {});
}

void CallEvents::end_separately(Streams streams) {
  ending_ = Ending::separately;
  record_on_each(streams, ended_);
}

void CallEvents::end_with_first(Streams streams) {
  ending_ = Ending::with_first;
  fork_from_first(streams);
}

void CallEvents::end_together(Streams streams) {
  ending_ = Ending::together;
  record_on_each(streams, ended_);
  make_first_wait(streams, ended_);
  fork_from_first(streams);
}

const Event& CallEvents::ended(std::size_t place) const {
  return ending_ == Ending::with_first ? fork_ : ended_[place];
}

bool CallEvents::has_finished() const {
  return ending_ == Ending::separately ? std::ranges::all_of(ended_, is_past) : is_past(fork_);
}

bool is_past(const Event& event) {
  const backend::Unobserved unobserved;
  return has_ended(Operation::even_if_lost("querying an event", state_of(event).device), event);
}

}  // namespace polygpu::detail
