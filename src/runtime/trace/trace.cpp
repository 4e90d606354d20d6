// Records the timeline, in Chrome's trace format. Each piece of work is timed by a vendor event on either
// side of it, and a background thread writes out what has finished. In the file, each device is a "process"
// and each stream is a "thread".
#include "runtime/trace/trace.hpp"

#include <pthread.h>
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

/// Where and when a slice ended, for the arrows of the work that waited for it. The recorder's mutex guards
/// it.
struct SliceEnd {
  const StreamState* stream;
  bool is_settled = false;  ///< The slice has been written or dropped, so the fields below are final.
  Seconds time{};
  std::string place{};  ///< The fields that put an arrow's tail there. Empty if the work was not timed.
};

/// One piece of work on a stream. A Work owns it until both events are recorded, and then the recorder does.
struct Slice {
  StreamState& stream;
  Label label;
  backend::Event start = nullptr;
  backend::Event stop = nullptr;
  Clock::time_point queued = Clock::now();
  Causes causes{};
  std::shared_ptr<SliceEnd> ending = std::make_shared<SliceEnd>(SliceEnd{&stream});
};

namespace {

// How often the background thread writes, which is about what a killed program loses.
constexpr auto collection_interval = 100ms;
// A program that outruns that thread writes for itself this often, so that memory stays bounded.
constexpr std::size_t slices_between_collections = 1024;
// At exit, work that has not finished within this time is left out.
constexpr auto final_collection_timeout = 2s;
// A device's clock is compared with the host's until a round trip is this short, which bounds the error.
constexpr auto good_clock_round_trip = 30us;
constexpr int max_clock_attempts = 20;
// The vendors give elapsed times as a float, which is too coarse further from the anchor than this.
constexpr auto max_anchor_age = 1s;
// The file's times are rounded to nanoseconds. This much keeps slices apart, and an arrow's tail inside its
// slice.
constexpr auto rounding_margin = 2ns;
// Above Linux's thread ids, which end at 2^22, since viewers take a thread's number to be unique.
constexpr int first_stream_thread_id = 1 << 23;
constexpr double milliseconds_per_second = 1e3;

/// The host is process 0.
int process_id_of(const DeviceState& device) { return device.index + 1; }

std::string metadata_fields(const char* what, int process, int thread, const std::string& name) {
  return text::concat(R"("ph":"M","name":")", what, R"(","pid":)", process, R"(,"tid":)", thread,
                      R"(,"args":{"name":)", json_string(name), '}');
}

/// Adds causes. Each replaces the earlier one of its stream.
void merge_causes(Causes& into, const Causes& more) {
  for (const auto& cause : more) {
    std::erase_if(into, [&](const auto& known) { return known->stream == cause->stream; });
    into.push_back(cause);
  }
}

/// The process's one timeline. It owns the file, the timing events, and the slices that have not been written
/// yet.
///
/// Threads that queue work, the background thread and the exit handler all use it. mutex_ guards every
/// member: call anchor() directly, and all else through locked().
class Recorder {
 public:
  explicit Recorder(const std::string& path) : file_(path) {
    file_.add(metadata_fields("process_name", 0, 0, "host"));
  }

  /// Calls a member function under the lock, unless the timeline has ended.
  template <class Member, class... Arguments>
  void locked(Member member, Arguments&&... arguments) {
    const backend::Unobserved unobserved;
    if (!is_process_intact()) return;
    const std::scoped_lock lock(mutex_);
    if (is_on()) (this->*member)(std::forward<Arguments>(arguments)...);
  }

  /// Relates a device's clock to the host's, unless that has been done. It waits for the device without the
  /// lock.
  void anchor(const Call& call) {
    const backend::Unobserved unobserved;
    DeviceState& device = call.device();
    if (const std::scoped_lock lock(mutex_); timelines_[&device].anchor != nullptr) return;
    const Stream stream(device.handle(), Priority::high);
    backend::Event event = nullptr;
    call.check(backend::create_event(true, event));
    // Takes the host's time before the record, which errs early: write() can mend that, but not the opposite.
    Seconds now{};
    for (int attempt = 0; attempt < max_clock_attempts; ++attempt) {
      now = Clock::now() - origin_;
      call.check(backend::record(event, state_of(stream).handle));
      call.check(backend::synchronize(event));
      if (Clock::now() - origin_ - now < good_clock_round_trip) break;
    }
    const std::scoped_lock lock(mutex_);
    Timeline& timeline = timelines_[&device];
    if (timeline.anchor != nullptr) {  // Another thread was faster.
      timeline.spare_events.push_back(event);
      return;
    }
    timeline.anchor = event;
    timeline.anchor_time = now;
    file_.add(metadata_fields("process_name", process_id_of(device), 0,
                              text::concat("device ", device.index, ": ", device.properties.name)));
  }

  /// Gives the slice its two events and its causes. If an event cannot be made, `slice.stop` stays null.
  void begin(Slice& slice) {
    auto& spare = timelines_[&slice.stream.device].spare_events;
    for (backend::Event* event : {&slice.start, &slice.stop}) {
      if (spare.empty()) {
        backend::Event made = nullptr;
        if (!backend::create_event(true, made).ok()) return;
        spare.push_back(made);
      }
      *event = spare.back();
      spare.pop_back();
    }
    slice.causes = std::exchange(track_of(slice.stream).causes, {});
  }

  void end(std::unique_ptr<Slice>& slice) {
    Track& track = track_of(slice->stream);
    track.latest = slice->ending;
    track.pending.push_back(std::move(slice));
    ++slices_;
    if (slices_ % slices_between_collections == 0) collect();
  }

  void record(const StreamState& stream, Causes& of_event) {
    const Track& track = track_of(stream);
    of_event = track.causes;
    if (track.latest) merge_causes(of_event, {track.latest});
  }

  void wait(const StreamState& stream, const Causes& of_event) {
    Causes& causes = track_of(stream).causes;
    merge_causes(causes, of_event);
    std::erase_if(causes, [&](const auto& cause) { return cause->stream == &stream; });
  }

  void count_memory(const DeviceState& device, MemorySpace space, std::size_t bytes) {
    file_.add(text::concat(R"("ph":"C","name":")", space == MemorySpace::device ? "device" : "pinned",
                           R"( memory","pid":)", process_id_of(device), R"(,"ts":)",
                           trace_time(Clock::now() - origin_), R"(,"args":{"bytes":)", bytes, '}'));
  }

  void add_range(const std::string& name, Clock::time_point start) { host_.add_range({name}, start); }
  void open_range(HostLabel label, HostRange& opened) { opened = host_.open(std::move(label)); }
  void close_range(HostRange range, Nesting nesting) { host_.close(range, nesting); }
  void add_moment(const char* category, const HostLabel& label) { host_.add_moment(category, label); }
  void name_thread(int thread, const std::string& name) {
    file_.add(metadata_fields("thread_name", 0, thread, name));
  }

  /// Writes the slices that have finished. Returns whether that was all of them, but for abandoned streams.
  bool collect() {
    // A slice is written after its causes, which are on other tracks, so one pass may make way for another.
    bool has_advanced = true;
    while (has_advanced) {
      has_advanced = false;
      for (auto& [stream, track] : tracks_) {
        while (!track.pending.empty() && settle(*track.pending.front(), track)) {
          track.pending.pop_front();
          has_advanced = true;
        }
      }
    }
    file_.flush();
    return std::ranges::all_of(tracks_, [](const auto& entry) {
      return entry.second.pending.empty() || entry.first->dependencies.is_abandoned();
    });
  }

  void finish() {
    poll_for(final_collection_timeout, [this] { return collect(); });
    host_.close_all();
    file_.add(R"("ph":"M","pid":0,"name":"polygpu_end","args":{})");
    file_.flush();
    is_recording = false;
  }

 private:
  /// What is kept for each device.
  struct Timeline {
    backend::Event anchor = nullptr;  ///< An event whose time on the host's clock is known.
    Seconds anchor_time{};
    std::vector<backend::Event> spare_events;
    int streams = 0;
  };

  /// What is kept for each stream.
  struct Track {
    int number;  ///< Among its device's streams.
    int thread;  ///< Its thread id in the file.
    std::deque<std::unique_ptr<Slice>> pending{};
    Causes causes{};  ///< What the stream has waited for since its last slice.
    std::shared_ptr<const SliceEnd> latest{};
    Seconds written_until{};
  };

  Track& track_of(const StreamState& stream) {
    if (const auto found = tracks_.find(&stream); found != tracks_.end()) return found->second;
    const int number = timelines_[&stream.device].streams++;
    const int thread = first_stream_thread_id + static_cast<int>(tracks_.size());
    file_.add(metadata_fields("thread_name", process_id_of(stream.device), thread,
                              text::concat("stream ", number)));
    return tracks_.emplace(&stream, Track{number, thread}).first->second;
  }

  /// Writes a slice that has finished, or drops one that never will. Returns false if it must wait.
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
      const Seconds start = timeline.anchor_time + Seconds(offset / milliseconds_per_second);
      write(slice, track, start, start + Seconds(length / milliseconds_per_second));
      if (start - timeline.anchor_time > max_anchor_age) {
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
    if (start < earliest) {
      end += earliest - start;
      start = earliest;
    }
    // Threads that share a stream interleave their events, and viewers refuse slices that overlap.
    start = std::max(start, track.written_until);
    end = std::max(start, end);
    track.written_until = end + rounding_margin;
    const auto place = [&](Seconds time) {
      return text::concat(R"(,"pid":)", process_id_of(slice.stream.device), R"(,"tid":)", track.thread,
                          R"(,"ts":)", trace_time(time));
    };
    const auto& [kind, name, details] = slice.label;
    file_.add(text::concat(R"("ph":"X","cat":")", kind == Trace::Kind::copy ? "copy" : "compute",
                           R"(","name":)", json_string(name), place(start), R"(,"dur":)",
                           trace_time(end - start), R"(,"args":{"device":)", slice.stream.device.index,
                           R"(,"stream":)", track.number, details, '}'));
    slice.ending->time = end;
    slice.ending->place = place(std::max<Seconds>(start, end - rounding_margin));
    for (const auto& cause : slice.causes) {
      if (cause->place.empty()) continue;
      ++arrows_;
      const std::string arrow = text::concat(R"(,"cat":"wait","name":"wait","id":)", arrows_);
      file_.add(R"("ph":"s")" + arrow + cause->place);
      file_.add(R"("ph":"f","bp":"e")" + arrow + place(start));
    }
  }

  std::mutex mutex_;
  TraceFile file_;
  const Clock::time_point origin_ = Clock::now();
  HostEvents host_{file_, origin_};
  std::map<const DeviceState*, Timeline> timelines_;
  std::map<const StreamState*, Track> tracks_;
  std::size_t slices_ = 0;
  std::size_t arrows_ = 0;
};

// Set before is_recording, and never destroyed. The mutex guards the setting of these two.
Recorder* recorder = nullptr;
pid_t recording_process = 0;
std::mutex recorder_start_mutex;

}  // namespace

void start_if_asked() {
  const auto path = text::environment("POLYGPU_TRACE");
  if (!path || path->empty()) return;
  const backend::Unobserved unobserved;
  const std::scoped_lock lock(recorder_start_mutex);
  if (recording_process != getpid() && is_process_intact()) {
    recorder = new Recorder(std::string(*path));
    recording_process = getpid();
    is_recording = true;
    // The file stays the parent's. A child that goes on to use polygpu starts its own.
    pthread_atfork(nullptr, nullptr, [] { is_recording = false; });
    std::thread([] {
      while (is_on()) {
        std::this_thread::sleep_for(collection_interval);
        recorder->locked(&Recorder::collect);
      }
    }).detach();
  }
  std::atexit([] {
    if (is_on()) recorder->locked(&Recorder::finish);
  });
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

HostRange open_host_range(HostLabel label) {
  HostRange opened{};
  recorder->locked(&Recorder::open_range, std::move(label), opened);
  return opened;
}

void close_host_range(HostRange range, Nesting nesting) {
  recorder->locked(&Recorder::close_range, range, nesting);
}

void note_moment(const char* category, const HostLabel& label) {
  recorder->locked(&Recorder::add_moment, category, label);
}

void name_host_thread(int thread, const std::string& name) {
  recorder->locked(&Recorder::name_thread, thread, name);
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
