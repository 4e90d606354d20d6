#include "sim/check/order.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <ranges>
#include <set>
#include <unordered_map>

namespace polygpu::sim::check {

/// The releases of one lock or atomic. Those of kernels' threads are entries; the host's are only in the
/// clocks.
struct ReleaseLog {
  struct Entry {
    std::size_t position;
    Release release;
  };

  VectorClock before;   ///< What happens before the releases.
  VectorClock through;  ///< The same, and the whole of each kernel that released.
  std::size_t length = 0;
  /// By epoch and block.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Entry>> by_block;
};

namespace {

/// Owns every log, for ever, and hands out the timelines' numbers. Any thread may use it. `mutex` guards all
/// but `has_any`, which spares an acquire the lock until something has been released.
struct ReleaseLogs {
  std::mutex mutex;
  std::unordered_map<const void*, ReleaseLog> by_object;
  std::atomic<bool> has_any = false;
  /// Timelines that have ended, with their last ticks.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ended;
  std::uint32_t timelines = 0;
};

ReleaseLogs& logs() {
  static ReleaseLogs& kept = *new ReleaseLogs;
  return kept;
}

/// The caller holds the logs' mutex, as for the next function.
void join_locked(VectorClock& ours, const VectorClock& theirs) {
  if (ours.ticks.size() < theirs.ticks.size()) ours.ticks.resize(theirs.ticks.size());
  for (std::size_t timeline = 0; timeline < theirs.ticks.size(); ++timeline)
    ours.ticks[timeline] = std::max(ours.ticks[timeline], theirs.ticks[timeline]);
  const auto is_overtaken = [&](LogPrefix prefix) { return ours.covers(prefix.log->through); };
  std::erase_if(ours.prefixes, is_overtaken);
  for (const LogPrefix prefix : theirs.prefixes) {
    if (!is_overtaken(prefix)) add_prefix(ours.prefixes, prefix);
  }
}

bool prefix_covers(LogPrefix prefix, AccessRecord record) {
  const ReleaseLog& log = *prefix.log;
  const auto [epoch, block] = history().segments[record.segment];
  if (record.thread == AccessRecord::whole_epoch) return log.through.covers(history().epochs[epoch]);
  if (log.before.covers(history().epochs[epoch])) return true;
  const auto entries = log.by_block.find({epoch, block});
  if (entries == log.by_block.end()) return false;
  return std::ranges::any_of(entries->second | std::views::reverse, [&](const ReleaseLog::Entry& entry) {
    const auto& [of, thread, warp_size, thread_time, warp_time, block_time, atomics_time] = entry.release;
    const std::uint32_t own_time = record.kind() > AccessKind::write ? atomics_time : thread_time;
    const bool is_same_warp = record.thread / warp_size == thread / warp_size;
    const std::uint32_t released_until =
        std::max({block_time, is_same_warp ? warp_time : 0, record.thread == thread ? own_time : 0});
    return entry.position < prefix.length && record.segment <= released_until;
  });
}

}  // namespace

void add_prefix(std::vector<LogPrefix>& prefixes, LogPrefix added) {
  const auto place = std::ranges::lower_bound(prefixes, added.log, {}, &LogPrefix::log);
  if (place != prefixes.end() && place->log == added.log) {
    place->length = std::max(place->length, added.length);
  } else {
    prefixes.insert(place, added);
  }
}

bool any_prefix_covers(const std::vector<LogPrefix>& prefixes, AccessRecord record) {
  if (prefixes.empty()) return false;
  const std::scoped_lock lock(logs().mutex);
  std::vector<LogPrefix> pending = prefixes;
  std::set<const ReleaseLog*> followed;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const LogPrefix prefix = pending[next];
    if (prefix_covers(prefix, record)) return true;
    if (followed.insert(prefix.log).second)
      std::ranges::copy(prefix.log->before.prefixes, std::back_inserter(pending));
  }
  return false;
}

bool VectorClock::covers(const VectorClock& other) const noexcept {
  for (std::uint32_t timeline = 0; timeline < other.ticks.size(); ++timeline) {
    if (other.ticks[timeline] != 0 && !covers(timeline, other.ticks[timeline])) return false;
  }
  return true;
}

void VectorClock::join(const VectorClock& other) {
  const std::scoped_lock lock(logs().mutex);
  join_locked(*this, other);
}

Timeline::~Timeline() {
  const std::scoped_lock lock(logs().mutex);
  if (number_ != unassigned) logs().ended.emplace_back(number_, clock.ticks[number_]);
}

// A timeline that begins after another has ended takes over its number, which keeps the clocks short.
std::uint32_t Timeline::begin(Epoch epoch) {
  if (number_ == unassigned) {
    const std::scoped_lock lock(logs().mutex);
    auto& ended = logs().ended;
    const auto known =
        std::ranges::find_if(ended, [&](const auto& last) { return clock.covers(last.first, last.second); });
    if (known != ended.end()) {
      number_ = known->first;
      ended.erase(known);
    } else {
      number_ = logs().timelines++;
    }
    if (clock.ticks.size() <= number_) clock.ticks.resize(number_ + 1);
  }
  epoch.timeline = number_;
  epoch.tick = ++clock.ticks[number_];
  const std::uint32_t added = history().epochs.add(epoch);
  history().epochs[added].first_segment = history().segments.add({added, 0});
  return added;
}

void release(const void* object, const VectorClock& clock) {
  if (clock.ticks.empty()) return;
  const std::scoped_lock lock(logs().mutex);
  ReleaseLog& log = logs().by_object[object];
  join_locked(log.before, clock);
  join_locked(log.through, {clock.ticks, {}});
  logs().has_any = true;
}

void release(const void* object, const Release& own, const VectorClock& kernel_clock,
             const std::vector<LogPrefix>& acquired) {
  const std::scoped_lock lock(logs().mutex);
  ReleaseLog& log = logs().by_object[object];
  const Epoch& kernel = history().epochs[own.of.epoch];
  if (!log.through.covers(kernel)) {
    VectorClock earlier = kernel_clock;
    --earlier.ticks[kernel.timeline];
    join_locked(log.before, earlier);
    join_locked(log.through, {kernel_clock.ticks, {}});
  }
  for (const LogPrefix prefix : acquired) {
    if (prefix.log == &log) continue;
    add_prefix(log.before.prefixes, prefix);
    join_locked(log.through, prefix.log->through);
  }
  log.by_block[{own.of.epoch, own.of.block}].push_back({log.length++, own});
  logs().has_any = true;
}

void acquire(const void* object, VectorClock& clock) {
  if (!logs().has_any) return;
  const std::scoped_lock lock(logs().mutex);
  const auto found = logs().by_object.find(object);
  if (found == logs().by_object.end()) return;
  const ReleaseLog& log = found->second;
  if (log.length != 0) add_prefix(clock.prefixes, {&log, log.length});
  join_locked(clock, log.before);
}

void acquire(const void* object, std::vector<LogPrefix>& acquired) {
  if (!logs().has_any) return;
  const std::scoped_lock lock(logs().mutex);
  const auto found = logs().by_object.find(object);
  if (found != logs().by_object.end()) add_prefix(acquired, {&found->second, found->second.length});
}

}  // namespace polygpu::sim::check
