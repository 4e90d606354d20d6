// Work is timed by an event on each side of it. A thread writes out what has finished, ten times a second.
#include "runtime/trace/trace.hpp"

#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "runtime/device/device_state.hpp"
#include "runtime/trace/trace_file.hpp"
#include "seam/monitor.hpp"
#include "support/deadline.hpp"
#include "support/process.hpp"

namespace polygpu {
namespace detail::trace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = Trace::Seconds;

struct Ending {
  const StreamState* stream;
  bool is_settled = false;
  Seconds time{};
  std::string place{};  ///< The fields that put an arrow's tail there. Empty if the work was not timed.
};

struct Slice {
  StreamState& stream;
  Label label;
  backend::Event start = nullptr;
  backend::Event stop = nullptr;
  Clock::time_point queued = Clock::now();
  Causes causes{};
  std::shared_ptr<Ending> ending = std::make_shared<Ending>(Ending{&stream});
};

namespace {

constexpr std::size_t slices_between_collections = 1024;

std::string metadata(const char* what, int process, int thread, const std::string& name) {
  return text::concat(R"("ph":"M","name":")", what, R"(","pid":)", process, R"(,"tid":)", thread,
                      R"(,"args":{"name":)", json_string(name), '}');
}

void merge(Causes& into, const Causes& more) {
  for (const auto& cause : more) {
    std::erase_if(into, [&](const auto& known) { return known->stream == cause->stream; });
    into.push_back(cause);
  }
}

class Recorder {
 public:
  explicit Recorder(const std::string& path) : file_(path) {
    file_.add(metadata("process_name", 0, 0, "host"));
  }

  /// Runs a member under the lock, unless the timeline has ended.
  template <class Member, class... Arguments>
  void locked(Member member, Arguments&&... arguments) {
    const backend::Unobserved unobserved;
    if (!is_process_intact()) return;
    const std::scoped_lock lock(mutex_);
    if (is_on()) (this->*member)(std::forward<Arguments>(arguments)...);
  }

  /// The first time, it reads the device's clock, which waits for the device and so is done without the lock.
  void anchor(const Call& call) {
    const backend::Unobserved unobserved;
    DeviceState& device = call.device();
    if (const std::scoped_lock lock(mutex_); timelines_[&device].anchor != nullptr) return;
    const Stream stream(device.handle(), Priority::high);
    backend::Event event = nullptr;
    call.check(backend::create_event(true, event));
    // The time before the record, which errs early: write() can mend that, and not the opposite.
    Seconds now{};
    for (int attempt = 0; attempt < 20; ++attempt) {
      now = Clock::now() - origin_;
      call.check(backend::record(event, state_of(stream).handle));
      call.check(backend::synchronize(event));
      if (Clock::now() - origin_ - now < 30us) break;
    }
    const std::scoped_lock lock(mutex_);
    Timeline& timeline = timelines_[&device];
    if (timeline.anchor != nullptr) return timeline.spare_events.push_back(event);
    timeline.anchor = event;
    timeline.anchor_time = now;
    file_.add(metadata("process_name", device.index + 1, 0,
                       text::concat("device ", device.index, ": ", device.properties.name)));
  }

  void begin(Slice& slice) {
    for (backend::Event* event : {&slice.start, &slice.stop}) {
      auto& spare = timelines_[&slice.stream.device].spare_events;
      if (spare.empty() && !backend::create_event(true, spare.emplace_back()).ok()) return spare.pop_back();
      *event = spare.back();
      spare.pop_back();
    }
    slice.causes = std::exchange(track_of(slice.stream).causes, {});
  }

  void end(std::unique_ptr<Slice>& slice) {
    Track& track = track_of(slice->stream);
    track.latest = slice->ending;
    track.pending.push_back(std::move(slice));
    // So that a program which outruns the thread still needs bounded memory.
    if (++slices_ % slices_between_collections == 0) collect();
  }

  void record(const StreamState& stream, Causes& of_event) {
    const Track& track = track_of(stream);
    of_event = track.causes;
    if (track.latest) merge(of_event, {track.latest});
  }

  void wait(const StreamState& stream, const Causes& of_event) {
    Causes& causes = track_of(stream).causes;
    merge(causes, of_event);
    std::erase_if(causes, [&](const auto& cause) { return cause->stream == &stream; });
  }

  void count_memory(const DeviceState& device, MemorySpace space, std::size_t bytes) {
    file_.add(text::concat(R"("ph":"C","name":")", space == MemorySpace::device ? "device" : "pinned",
                           R"( memory","pid":)", device.index + 1, R"(,"ts":)",
                           trace_time(Clock::now() - origin_), R"(,"args":{"bytes":)", bytes, '}'));
  }

  void add_range(const std::string& name, Clock::time_point start) {
    file_.add(text::concat(R"("ph":"X","cat":"range","name":)", json_string(name), R"(,"pid":0,"tid":)",
                           gettid(), R"(,"ts":)", trace_time(start - origin_), R"(,"dur":)",
                           trace_time(Clock::now() - start)));
  }

  /// Returns whether all has been written.
  bool collect() {
    bool has_advanced = true;
    while (std::exchange(has_advanced, false)) {
      for (auto& [stream, track] : tracks_) {
        for (; !track.pending.empty() && settle(*track.pending.front(), track); track.pending.pop_front())
          has_advanced = true;
      }
    }
    file_.flush();
    return std::ranges::all_of(
        tracks_, [](const auto& entry) { return entry.second.pending.empty() || entry.first->is_abandoned; });
  }

  void finish() {
    poll_for(2s, [this] { return collect(); });
    file_.add(R"("ph":"M","pid":0,"name":"polygpu_end","args":{})");
    file_.flush();
    is_recording = false;
  }

 private:
  /// An event whose time on the host's clock is known.
  struct Timeline {
    backend::Event anchor = nullptr;
    Seconds anchor_time{};
    std::vector<backend::Event> spare_events;
    int streams = 0;
  };

  struct Track {
    int number;
    int thread;
    std::deque<std::unique_ptr<Slice>> pending{};
    Causes causes{};
    std::shared_ptr<const Ending> latest{};
    Seconds written_until{};
  };

  Track& track_of(const StreamState& stream) {
    if (const auto found = tracks_.find(&stream); found != tracks_.end()) return found->second;
    // Above any of the host's, since viewers take a thread's number to be unique.
    const Track& track = tracks_
                             .emplace(&stream, Track{timelines_[&stream.device].streams++,
                                                     (1 << 23) + static_cast<int>(tracks_.size())})
                             .first->second;
    file_.add(metadata("thread_name", stream.device.index + 1, track.thread,
                       text::concat("stream ", track.number)));
    return tracks_.at(&stream);
  }

  /// Writes a slice that has finished, or drops one that never will.
  bool settle(Slice& slice, Track& track) {
    if (!std::ranges::all_of(slice.causes, [](const auto& cause) { return cause->is_settled; })) return false;
    Timeline& timeline = timelines_[&slice.stream.device];
    try {
      const Call call("tracing", slice.stream.device);
      if (!call.is_done(backend::query(slice.stop))) return false;
      float offset = 0;
      float length = 0;
      call.check(backend::read_elapsed(timeline.anchor, slice.start, offset));
      call.check(backend::read_elapsed(slice.start, slice.stop, length));
      const Seconds start = timeline.anchor_time + Seconds(offset / 1e3);
      write(slice, track, start, start + Seconds(length / 1e3));
      // The vendors give a float, which is too coarse far from the anchor.
      if (start - timeline.anchor_time > 1s) {
        std::swap(timeline.anchor, slice.start);
        timeline.anchor_time = start;
      }
      timeline.spare_events.insert(timeline.spare_events.end(), {slice.start, slice.stop});
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the program hears of a lost device by itself
    }
    slice.ending->is_settled = true;
    return true;
  }

  void write(const Slice& slice, Track& track, Seconds start, Seconds end) {
    // Clocks are compared to within microseconds, which must not put work before its causes.
    Seconds earliest = slice.queued - origin_;
    for (const auto& cause : slice.causes) earliest = std::max(earliest, cause->time);
    if (start < earliest) end += earliest - std::exchange(start, earliest);
    // Threads that share a stream interleave their events, and viewers refuse slices that overlap.
    start = std::max(start, track.written_until);
    end = std::max(start, end);
    track.written_until = end + 2ns;
    const auto place = [&](Seconds time) {
      return text::concat(R"(,"pid":)", slice.stream.device.index + 1, R"(,"tid":)", track.thread,
                          R"(,"ts":)", trace_time(time));
    };
    const auto& [kind, name, details] = slice.label;
    file_.add(text::concat(R"("ph":"X","cat":")", kind == Trace::Kind::copy ? "copy" : "compute",
                           R"(","name":)", json_string(name), place(start), R"(,"dur":)",
                           trace_time(end - start), R"(,"args":{"device":)", slice.stream.device.index,
                           R"(,"stream":)", track.number, details, '}'));
    slice.ending->time = end;
    slice.ending->place = place(std::max<Seconds>(start, end - 2ns));
    for (const auto& cause : slice.causes) {
      if (cause->place.empty()) continue;
      const std::string arrow = text::concat(R"(,"cat":"wait","name":"wait","id":)", ++arrows_);
      file_.add(R"("ph":"s")" + arrow + cause->place);
      file_.add(R"("ph":"f","bp":"e")" + arrow + place(start));
    }
  }

  std::mutex mutex_;
  TraceFile file_;
  const Clock::time_point origin_ = Clock::now();
  std::map<const DeviceState*, Timeline> timelines_;
  std::map<const StreamState*, Track> tracks_;
  std::size_t slices_ = 0;
  std::size_t arrows_ = 0;
};

Recorder* recorder = nullptr;

}  // namespace

void start(const std::string& path) {
  const backend::Unobserved unobserved;
  recorder = new Recorder(path);
  is_recording = true;
  std::atexit([] { recorder->locked(&Recorder::finish); });
  std::thread([] {
    while (is_on()) {
      std::this_thread::sleep_for(100ms);
      recorder->locked(&Recorder::collect);
    }
  }).detach();
}

void Work::begin(StreamState& stream, Label label) {
  if (stream.is_capturing()) return;
  const backend::Unobserved unobserved;
  const Call call("tracing", stream.device);
  recorder->anchor(call);
  auto slice = std::make_unique<Slice>(Slice{stream, std::move(label)});
  recorder->locked(&Recorder::begin, *slice);
  if (slice->stop == nullptr) return;
  call.check(backend::record(slice->start, stream.handle));
  slice_ = slice.release();
}

void Work::end() noexcept {
  const backend::Unobserved unobserved;
  std::unique_ptr<Slice> slice(slice_);
  try {
    Call("tracing", slice->stream.device).check(backend::record(slice->stop, slice->stream.handle));
    recorder->locked(&Recorder::end, slice);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the work itself has failed, and said so
  }
}

void note_record(const StreamState& stream, Causes& of_event) {
  if (is_on()) recorder->locked(&Recorder::record, stream, of_event);
}

void note_wait(const StreamState& stream, const Causes& of_event) {
  if (is_on()) recorder->locked(&Recorder::wait, stream, of_event);
}

void note_memory(const DeviceState& device, MemorySpace space, std::size_t used_bytes) noexcept {
  recorder->locked(&Recorder::count_memory, device, space, used_bytes);
}

}  // namespace detail::trace

TraceRange::TraceRange(std::string name) : name_(std::move(name)) {
  static_cast<void>(discover());
  start_ = std::chrono::steady_clock::now();
  backend::push_range(name_.c_str());
}

TraceRange::~TraceRange() {
  using namespace detail::trace;
  backend::pop_range();
  if (is_on()) recorder->locked(&Recorder::add_range, name_, start_);
}

}  // namespace polygpu
