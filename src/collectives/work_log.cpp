#include "collectives/work_log.hpp"

#include "common/text.hpp"
#include "seam/observation.hpp"

namespace polygpu::detail {

// Through the first stream, which takes 2n waits where all pairs would take n^2.
std::vector<Event> WorkLog::mark(bool in_step) {
  std::vector<Event> marks;
  for (const Stream& stream : members_.streams) marks.push_back(stream.record({}));
  if (!in_step || marks.size() == 1) return marks;
  const Stream& hub = members_.streams[0];
  for (std::size_t place = 1; place < marks.size(); ++place) hub.wait(marks[place], {});
  const Event all = hub.record({});
  for (std::size_t place = 1; place < marks.size(); ++place) members_.streams[place].wait(all, {});
  return marks;
}

void WorkLog::begin(std::string description, bool in_step) {
  entries_.push_back({std::move(description), mark(in_step)});
}

void WorkLog::end(bool in_step) {
  entries_.back().ended = mark(in_step);
  forget_finished();
}

std::vector<std::string> WorkLog::ranks_short_of(const std::vector<Event>& marks) const {
  // What is learnt here must not stand in for a wait that the user has left out.
  const backend::Unobserved unobserved;
  std::vector<std::string> ranks;
  for (std::size_t place = 0; place < marks.size(); ++place) {
    if (marks[place].is_reached({})) continue;
    ranks.push_back(
        text::concat("rank ", members_.first_rank + place, " (device ", members_.group[place].index(), ')'));
  }
  return ranks;
}

void WorkLog::forget_finished() {
  while (!entries_.empty() && ranks_short_of(entries_.front().ended).empty()) entries_.pop_front();
}

std::string WorkLog::explain_delay() {
  forget_finished();
  if (entries_.empty()) {
    return "every collective has finished, but not the later work on " +
           text::join(ranks_short_of(mark(false)), ", ");
  }
  const Entry& entry = entries_.front();
  if (const auto late = ranks_short_of(entry.begun); !late.empty())
    return text::concat("earlier work keeps ", text::join(late, ", "), " from the ", entry.description);

  std::vector<int> devices;
  for (const Device device : members_.group) devices.push_back(device.index());
  const std::string suspects =
      members_.all_ranks > devices.size()
          ? "another rank, or the network"
          : "a link among devices " + text::join(devices, ", ") + "; POLYGPU_PEER=off avoids them";
  return text::concat("the ", entry.description, " is stuck on ",
                      text::join(ranks_short_of(entry.ended), ", "), "; suspect ", suspects);
}

}  // namespace polygpu::detail
