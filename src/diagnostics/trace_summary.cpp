#include <polygpu/trace.hpp>

#include <algorithm>
#include <map>

namespace polygpu {
namespace {

/// The length of a union of intervals, which are added in the order of their starts.
struct Coverage {
  void add(const Trace::Work& work) {
    const Trace::Seconds start = std::max(work.start, end.value_or(work.start));
    length += std::max(work.end, start) - start;
    end = std::max(work.end, start);
  }

  Trace::Seconds length{};
  std::optional<Trace::Seconds> end;
};

}  // namespace

TraceSummary summarize(const Trace& trace, std::size_t most_stalls) {
  struct Times {
    Coverage busy, computing, copying;
  };
  std::vector<const Trace::Work*> in_order;
  for (const Trace::Work& work : trace.work) in_order.push_back(&work);
  std::ranges::stable_sort(in_order, {}, &Trace::Work::start);

  TraceSummary summary{};
  std::map<int, Times> devices;
  for (const Trace::Work* work : in_order) {
    Times& times = devices[work->device];
    if (const auto idle_from = times.busy.end; idle_from && work->start > *idle_from) {
      const Trace::Seconds length = work->start - *idle_from;
      summary.stalls.insert(
          std::ranges::upper_bound(summary.stalls, length, std::greater(), &TraceSummary::Stall::length),
          {work->device, *idle_from, length, work->name});
      if (summary.stalls.size() > most_stalls) summary.stalls.pop_back();
    }
    times.busy.add(*work);
    if (work->kind == Trace::Kind::copy) {
      times.copying.add(*work);
    } else {
      times.computing.add(*work);
    }
    summary.duration = std::max(summary.duration, work->end - in_order[0]->start);
  }
  for (const auto& [device, times] : devices) {
    const auto& [busy, computing, copying] = times;
    // What is counted twice is the time in which it did both. The clamp absorbs rounding.
    const Trace::Seconds hidden =
        std::clamp(computing.length + copying.length - busy.length, Trace::Seconds{}, copying.length);
    summary.devices.push_back({device, busy.length, computing.length, copying.length, hidden});
  }
  return summary;
}

}  // namespace polygpu
