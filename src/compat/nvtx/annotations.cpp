#include "compat/nvtx/annotations.hpp"

#include <polygpu/error.hpp>

#include <atomic>
#include <map>

#include "runtime/trace/trace.hpp"
#include "seam/monitor.hpp"
#include "support/log.hpp"

namespace polygpu::port::annotations {
namespace {

namespace trace = detail::trace;

/// What the timeline and the vendor's profiler call a range.
struct RangeHandles {
  trace::HostRange in_timeline{};
  backend::StartedRange in_profiler{};
};

/// A thread's ranges of all domains form one list, the latest first. It is no container, since that would be
/// destroyed before the static objects whose destructors still push and pop.
struct PushedRange {
  const Domain* domain;
  int level;
  RangeHandles handles;
  PushedRange* earlier;
};
thread_local PushedRange* latest_pushed = nullptr;

/// The link that leads to the domain's latest range, or the null at the list's end.
PushedRange*& link_to_latest(const Domain& domain) {
  PushedRange** link = &latest_pushed;
  while (*link != nullptr && (*link)->domain != &domain) link = &(*link)->earlier;
  return *link;
}

/// The ranges that start() has begun, for all threads. It is never destroyed, and `mutex` guards it.
struct StartedRanges {
  std::mutex mutex;
  std::map<std::uint64_t, RangeHandles> running;
  std::uint64_t count = 0;
};

StartedRanges& started_ranges() {
  static StartedRanges& ranges = *new StartedRanges;
  return ranges;
}

std::atomic<bool> is_timeline_paused = false;

bool has_timeline() noexcept {
  const backend::Unobserved unobserved;
  [[maybe_unused]] static const bool has_tried = [] {
    try {
      if (!trace::is_on()) trace::start_if_asked();
    } catch (const Error& error) {
      detail::log(detail::LogLevel::warn, error.what());
    }
    return true;
  }();
  return trace::is_recording.load();
}

trace::HostLabel label_of(const Annotation& annotation) {
  trace::HostLabel label{or_empty(annotation.message), annotation.details};
  if (annotation.domain.name != nullptr)
    label.details += R"(,"domain":)" + detail::json_string(annotation.domain.name);
  return label;
}

trace::HostRange open_in_timeline(const Annotation& annotation) {
  return is_recording() ? trace::open_host_range(label_of(annotation)) : trace::HostRange{};
}

void close_in_timeline(trace::HostRange range, trace::Nesting nesting) {
  if (range != trace::HostRange{} && has_timeline()) trace::close_host_range(range, nesting);
}

}  // namespace

bool is_recording() noexcept { return has_timeline() && !is_timeline_paused; }

void set_paused(bool is_paused) noexcept { is_timeline_paused = is_paused; }

// The checker must not take the locks below for the program's own, or they would hide its races.

void mark(const Annotation& annotation) {
  const backend::Unobserved unobserved;
  backend::mark_moment(or_empty(annotation.message));
  if (is_recording()) trace::note_moment("mark", label_of(annotation));
}

int push(const Annotation& annotation) {
  const backend::Unobserved unobserved;
  RangeHandles handles{open_in_timeline(annotation)};
  // ROCTx has one stack for a thread, on which a second domain would pop the wrong range.
  if (annotation.domain.name == nullptr) {
    backend::push_range(or_empty(annotation.message));
  } else {
    handles.in_profiler = backend::start_range(or_empty(annotation.message));
  }
  const PushedRange* outer = link_to_latest(annotation.domain);
  latest_pushed =
      new PushedRange{&annotation.domain, outer != nullptr ? outer->level + 1 : 0, handles, latest_pushed};
  return latest_pushed->level;
}

int pop(const Domain& domain) {
  const backend::Unobserved unobserved;
  PushedRange*& link = link_to_latest(domain);
  if (link == nullptr) return -1;
  const std::unique_ptr<PushedRange> range(link);
  const auto nesting = link == latest_pushed ? trace::Nesting::nested : trace::Nesting::overlapping;
  link = range->earlier;
  if (domain.name == nullptr) {
    backend::pop_range();
  } else {
    backend::stop_range(range->handles.in_profiler);
  }
  close_in_timeline(range->handles.in_timeline, nesting);
  return range->level;
}

std::uint64_t start(const Annotation& annotation) {
  const backend::Unobserved unobserved;
  const RangeHandles handles{open_in_timeline(annotation),
                             backend::start_range(or_empty(annotation.message))};
  StartedRanges& ranges = started_ranges();
  const std::scoped_lock lock(ranges.mutex);
  ranges.running.emplace(++ranges.count, handles);
  return ranges.count;
}

void stop(std::uint64_t range) {
  const backend::Unobserved unobserved;
  std::unique_lock lock(started_ranges().mutex);
  const auto found = started_ranges().running.extract(range);
  lock.unlock();
  if (found.empty()) return;
  backend::stop_range(found.mapped().in_profiler);
  close_in_timeline(found.mapped().in_timeline, trace::Nesting::overlapping);
}

void name_thread(int thread, const char* name) {
  if (has_timeline()) trace::name_host_thread(thread, or_empty(name));
}

void name_resource(const char* kind, std::uint64_t handle, const char* name) {
  if (!has_timeline()) return;
  trace::note_moment("name", {or_empty(name), text::concat(R"(,"of":")", kind, R"(","handle":)", handle)});
}

}  // namespace polygpu::port::annotations
