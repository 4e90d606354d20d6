#include "sim/check/order.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <ranges>
#include <set>
#include <unordered_map>

namespace polygpu::sim::check {

struct Log {
  struct Entry {
    std::size_t position;
    Release release;
  };

  Knowledge before;   ///< What the releasers knew.
  Knowledge through;  ///< The same with their kernels, whole.
  std::size_t length = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Entry>> by_block;
};

namespace {

struct Logs {
  std::mutex mutex;
  std::unordered_map<const void*, Log> by_object;
  std::atomic<bool> has_any = false;
  /// Timelines that have ended, with their last ticks.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ended;
  std::uint32_t timelines = 0;
};

Logs& logs() {
  static Logs& kept = *new Logs;
  return kept;
}

void join_locked(Knowledge& ours, const Knowledge& theirs) {
  if (ours.ticks.size() < theirs.ticks.size()) ours.ticks.resize(theirs.ticks.size());
  for (std::size_t timeline = 0; timeline < theirs.ticks.size(); ++timeline)
    ours.ticks[timeline] = std::max(ours.ticks[timeline], theirs.ticks[timeline]);
  const auto is_overtaken = [&](Excerpt excerpt) { return ours.covers(excerpt.log->through); };
  std::erase_if(ours.excerpts, is_overtaken);
  for (const Excerpt excerpt : theirs.excerpts) {
    if (!is_overtaken(excerpt)) add_excerpt(ours.excerpts, excerpt);
  }
}

bool tells_of(Excerpt excerpt, Record record) {
  const Log& log = *excerpt.log;
  const auto [event, block] = history().segments[record.segment];
  if (record.thread == Record::whole_event) return log.through.covers(history().events[event]);
  if (log.before.covers(history().events[event])) return true;
  const auto entries = log.by_block.find({event, block});
  return entries != log.by_block.end() &&
         std::ranges::any_of(entries->second | std::views::reverse, [&](const Log::Entry& entry) {
           const auto& [of, thread, warp_size, thread_time, warp_time, block_time, atomics_time] =
               entry.release;
           const std::uint32_t own_time = record.touch() > Touch::write ? atomics_time : thread_time;
           const bool is_same_warp = record.thread / warp_size == thread / warp_size;
           return entry.position < excerpt.length &&
                  record.segment <= std::max({block_time, is_same_warp ? warp_time : 0,
                                              record.thread == thread ? own_time : 0});
         });
}

}  // namespace

void add_excerpt(std::vector<Excerpt>& excerpts, Excerpt added) {
  const auto place = std::ranges::lower_bound(excerpts, added.log, {}, &Excerpt::log);
  if (place != excerpts.end() && place->log == added.log) {
    place->length = std::max(place->length, added.length);
  } else {
    excerpts.insert(place, added);
  }
}

bool tell_of(const std::vector<Excerpt>& excerpts, Record record) {
  if (excerpts.empty()) return false;
  const std::scoped_lock lock(logs().mutex);
  std::vector<Excerpt> pending = excerpts;
  std::set<const Log*> followed;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const Excerpt excerpt = pending[next];
    if (tells_of(excerpt, record)) return true;
    if (followed.insert(excerpt.log).second)
      std::ranges::copy(excerpt.log->before.excerpts, std::back_inserter(pending));
  }
  return false;
}

bool Knowledge::covers(const Knowledge& other) const noexcept {
  for (std::uint32_t timeline = 0; timeline < other.ticks.size(); ++timeline) {
    if (other.ticks[timeline] != 0 && !covers(timeline, other.ticks[timeline])) return false;
  }
  return true;
}

void Knowledge::join(const Knowledge& other) {
  const std::scoped_lock lock(logs().mutex);
  join_locked(*this, other);
}

Timeline::~Timeline() {
  const std::scoped_lock lock(logs().mutex);
  if (number_ != unassigned) logs().ended.emplace_back(number_, knowledge.ticks[number_]);
}

// One that begins after another has ended can go on in its place, which keeps the clocks short.
std::uint32_t Timeline::begin(Event event) {
  if (number_ == unassigned) {
    const std::scoped_lock lock(logs().mutex);
    auto& ended = logs().ended;
    const auto known = std::ranges::find_if(
        ended, [&](const auto& last) { return knowledge.covers(last.first, last.second); });
    number_ = known != ended.end() ? known->first : logs().timelines++;
    if (known != ended.end()) ended.erase(known);
    if (knowledge.ticks.size() <= number_) knowledge.ticks.resize(number_ + 1);
  }
  event.timeline = number_;
  event.tick = ++knowledge.ticks[number_];
  const std::uint32_t added = history().events.add(event);
  history().events[added].first_segment = history().segments.add({added, 0});
  return added;
}

void release(const void* object, const Knowledge& knowledge) {
  if (knowledge.ticks.empty()) return;
  const std::scoped_lock lock(logs().mutex);
  Log& log = logs().by_object[object];
  join_locked(log.before, knowledge);
  join_locked(log.through, {knowledge.ticks, {}});
  logs().has_any = true;
}

void release(const void* object, const Release& own, const Knowledge& of_kernel,
             const std::vector<Excerpt>& acquired) {
  const std::scoped_lock lock(logs().mutex);
  Log& log = logs().by_object[object];
  const Event& kernel = history().events[own.of.event];
  if (!log.through.covers(kernel)) {
    Knowledge earlier = of_kernel;
    --earlier.ticks[kernel.timeline];
    join_locked(log.before, earlier);
    join_locked(log.through, {of_kernel.ticks, {}});
  }
  for (const Excerpt excerpt : acquired) {
    if (excerpt.log == &log) continue;
    add_excerpt(log.before.excerpts, excerpt);
    join_locked(log.through, excerpt.log->through);
  }
  log.by_block[{own.of.event, own.of.block}].push_back({log.length++, own});
  logs().has_any = true;
}

void acquire(const void* object, Knowledge& knowledge) {
  if (!logs().has_any) return;
  const std::scoped_lock lock(logs().mutex);
  const auto found = logs().by_object.find(object);
  if (found == logs().by_object.end()) return;
  const Log& log = found->second;
  if (log.length != 0) add_excerpt(knowledge.excerpts, {&log, log.length});
  join_locked(knowledge, log.before);
}

void acquire(const void* object, std::vector<Excerpt>& acquired) {
  if (!logs().has_any) return;
  const std::scoped_lock lock(logs().mutex);
  const auto found = logs().by_object.find(object);
  if (found != logs().by_object.end()) add_excerpt(acquired, {&found->second, found->second.length});
}

}  // namespace polygpu::sim::check
