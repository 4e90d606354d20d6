#include "runtime/stream/join.hpp"

#include <algorithm>

#include "runtime/stream/event_state.hpp"
#include "runtime/stream/stream_state.hpp"

namespace polygpu::detail {
namespace {

using PartnerLists = std::span<const std::vector<std::size_t>>;

void join_by_public_calls(std::span<const Stream> streams, std::span<Event> events, PartnerLists partners) {
  for (std::size_t place = 0; place < streams.size(); ++place) events[place].record({streams[place], {}});
  for (std::size_t place = 0; place < streams.size(); ++place) {
    for (const std::size_t other : partners[place]) streams[place].wait(events[other], {});
  }
}

}  // namespace

void join_partners(std::span<const Stream> streams, std::span<Event> events, PartnerLists partners) {
  // A capture and a timeline must hear of each record and each wait.
  const auto is_captured = [](const Stream& stream) { return state_of(stream).is_capturing(); };
  if (trace::is_on() || std::ranges::any_of(streams, is_captured))
    return join_by_public_calls(streams, events, partners);

  const DeviceMemo memo;
  for (std::size_t place = 0; place < streams.size(); ++place) {
    if (partners[place].empty()) continue;
    StreamState& queue = state_of(streams[place]);
    EventState& event = *Access::state(events[place]);
    event.dependencies =
        queue.dependencies.record(Call("joining streams", {streams[place], {}}), event.handle, queue.handle);
  }
  for (std::size_t place = 0; place < streams.size(); ++place) {
    StreamState& queue = state_of(streams[place]);
    queue.dependencies.wait_for_all(Call("joining streams", queue.device), queue.handle,
                                    [&](const auto& wait) {
                                      for (const std::size_t other : partners[place]) {
                                        const EventState& event = *Access::state(events[other]);
                                        wait(event.handle, event.dependencies);
                                      }
                                    });
  }
}

}  // namespace polygpu::detail
