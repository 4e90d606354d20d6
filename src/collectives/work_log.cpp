#include "collectives/work_log.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/stream/event_state.hpp"
#include "seam/observation.hpp"

namespace polygpu::detail {
namespace {

/// After a burst of calls, the log shrinks back to so many entries.
constexpr std::size_t usual_log_entries = 64;

}  // namespace

std::string WorkLog::Entry::description() const {
  if (collective) return describe(*collective);
  std::vector<std::string> words;
  for (const auto& [from, to] : routes) words.push_back(text::concat(" from rank ", from, " to ", to));
  return exchange + text::join(words, ",");
}

WorkLog::Entry& WorkLog::begin_entry(Streams streams) {
  if (state_of(streams[0]).is_capturing()) {
    if (!captured_) captured_.emplace(Entry{CallEvents(members_.group)});
    captured_->events.begin(streams);
    return *captured_;
  }
  const auto has_oldest_finished = [&] {
    return !entries_.empty() && entries_.front().events.has_finished();
  };
  if (entries_.size() > usual_log_entries && has_oldest_finished()) entries_.pop_front();
  if (has_oldest_finished()) {
    entries_.splice(entries_.end(), entries_, entries_.begin());
  } else {
    entries_.push_back({CallEvents(members_.group)});
  }
  Entry& entry = entries_.back();
  entry.streams.clear();
  for (const Stream& stream : streams) entry.streams.push_back(&state_of(stream));
  entry.events.begin(streams);
  return entry;
}

CallEvents& WorkLog::begin(const CheckedCollective& collective) {
  Entry& entry = begin_entry(collective.streams);
  entry.collective = collective.signature();
  return entry.events;
}

CallEvents& WorkLog::begin(const Exchange& exchange) {
  Entry& entry = begin_entry(exchange.streams);
  entry.collective.reset();
  entry.exchange = exchange.name;
  entry.routes.clear();
  if (exchange.involves_all_ranks) return entry.events;
  for (const LocalMessage& receive : exchange.receives)
    entry.routes.emplace_back(receive.peer, members_.first_rank + receive.place);
  return entry.events;
}

void WorkLog::order_after_previous_call(Streams streams, SourceLocation where) const {
  if (entries_.empty()) return;
  const Entry& previous = entries_.back();
  for (std::size_t place = 0; place < streams.size(); ++place) {
    if (previous.streams[place] != &state_of(streams[place]))
      wait_for_event({streams[place], where}, previous.events.ended(place), WaitFor::order);
  }
}

void WorkLog::abandon_unfinished_calls() const noexcept {
  for (const Entry& entry : entries_) {
    for (std::size_t place = 0; place < entry.streams.size(); ++place) {
      bool is_through = false;
      ignoring_errors([&] { is_through = is_past(entry.events.ended(place)); });
      if (!is_through) entry.streams[place]->abandon();
    }
  }
}

template <class IsLate>
std::string WorkLog::name_late_ranks(IsLate is_late) const {
  // What is learnt here must not stand in for a wait that the user has left out.
  const backend::Unobserved unobserved;
  std::vector<std::string> ranks;
  for (std::size_t place = 0; place < members_.group.size(); ++place) {
    if (!is_late(place)) continue;
    ranks.push_back(
        text::concat("rank ", members_.first_rank + place, " (device ", members_.group[place].index(), ')'));
  }
  return text::join(ranks, ", ");
}

std::string WorkLog::explain_delay(Streams streams) const {
  const auto entry = std::ranges::find_if(entries_, [&](const Entry& call) {
    // The streams of arrays share a queue, and with it their dependencies.
    const auto is_on_another_queue = [](const StreamState* used, const Stream& awaited) {
      return &used->dependencies != &state_of(awaited).dependencies;
    };
    return !std::ranges::equal(call.streams, streams, is_on_another_queue) && !call.events.has_finished();
  });
  if (entry == entries_.end()) {
    const std::string busy = name_late_ranks([&](std::size_t place) { return !streams[place].is_idle({}); });
    if (captured_ || entries_.empty()) return "the work on " + busy + " has not finished";
    return "every collective has finished, but not the later work on " + busy;
  }
  const CallEvents& events = entry->events;
  const std::string late = name_late_ranks([&](std::size_t place) { return !is_past(events.begun(place)); });
  if (!late.empty()) return text::concat("earlier work keeps ", late, " from the ", entry->description());

  std::vector<int> devices;
  for (const Device device : members_.group) devices.push_back(device.index());
  const std::string suspects =
      members_.all_ranks > devices.size()
          ? "another rank, or the network"
          : "a link among devices " + text::join(devices, ", ") + "; POLYGPU_PEER=off avoids them";
  const std::string stuck = name_late_ranks([&](std::size_t place) { return !is_past(events.ended(place)); });
  return text::concat("the ", entry->description(), " is stuck on ", stuck, "; suspect ", suspects);
}

}  // namespace polygpu::detail
