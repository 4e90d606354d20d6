#include "collectives/work_log.hpp"

#include "common/text.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/stream/event_state.hpp"
#include "seam/observation.hpp"

namespace polygpu::detail {

// The streams are joined through the first one, which takes 2n waits where all pairs would take n^2.
std::vector<Event> WorkLog::record_events(bool joins_streams) {
  std::vector<Event> events;
  for (const Stream& stream : members_.streams) events.push_back(stream.record({}));
  if (!joins_streams || events.size() == 1) return events;
  const Stream& first_stream = members_.streams[0];
  for (std::size_t place = 1; place < events.size(); ++place) first_stream.wait(events[place], {});
  const Event all = first_stream.record({});
  for (std::size_t place = 1; place < events.size(); ++place) members_.streams[place].wait(all, {});
  return events;
}

void WorkLog::begin(std::string description, bool joins_streams) {
  entries_.push_back({std::move(description), record_events(joins_streams)});
}

void WorkLog::end(bool joins_streams) {
  entries_.back().ended = record_events(joins_streams);
  forget_finished();
}

std::vector<std::string> WorkLog::ranks_not_at(const std::vector<Event>& events) const {
  // What is learnt here must not stand in for a wait that the user has left out.
  const backend::Unobserved unobserved;
  std::vector<std::string> ranks;
  for (std::size_t place = 0; place < events.size(); ++place) {
    const Operation operation("querying an event", state_of(members_.group[place]));
    if (has_ended(operation, events[place])) continue;
    ranks.push_back(
        text::concat("rank ", members_.first_rank + place, " (device ", members_.group[place].index(), ')'));
  }
  return ranks;
}

void WorkLog::forget_finished() {
  while (!entries_.empty() && ranks_not_at(entries_.front().ended).empty()) entries_.pop_front();
}

std::string WorkLog::explain_delay() {
  forget_finished();
  if (entries_.empty()) {
    return "every collective has finished, but not the later work on " +
           text::join(ranks_not_at(record_events(false)), ", ");
  }
  const Entry& entry = entries_.front();
  if (const auto late = ranks_not_at(entry.begun); !late.empty())
    return text::concat("earlier work keeps ", text::join(late, ", "), " from the ", entry.description);

  std::vector<int> devices;
  for (const Device device : members_.group) devices.push_back(device.index());
  const std::string suspects =
      members_.all_ranks > devices.size()
          ? "another rank, or the network"
          : "a link among devices " + text::join(devices, ", ") + "; POLYGPU_PEER=off avoids them";
  return text::concat("the ", entry.description, " is stuck on ", text::join(ranks_not_at(entry.ended), ", "),
                      "; suspect ", suspects);
}

}  // namespace polygpu::detail
