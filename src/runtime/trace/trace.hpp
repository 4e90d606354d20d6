// Where the library tells the timeline what it does. While tracing is off, each call is one load and a
// branch.
#pragma once

#include <polygpu/detail/kernel_entry.hpp>
#include <polygpu/detail/region.hpp>
#include <polygpu/trace.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "runtime/trace/host_events.hpp"
#include "seam/backend.hpp"

namespace polygpu::detail {

class DeviceState;
class StreamState;

namespace trace {

inline std::atomic<bool> is_recording = false;
inline bool is_on() noexcept { return is_recording.load(std::memory_order_relaxed); }

/// Starts recording if POLYGPU_TRACE names a file, and throws if that cannot be written. It calls no vendor
/// function. Before any work is recorded, call it (again) after the first vendor call, so that its exit
/// handler runs before the vendor's.
void start_if_asked();

/// How a piece of work is shown in the timeline.
struct Label {
  Trace::Kind kind;
  std::string name;
  std::string details{};  ///< More fields for the event's arguments, each after a comma.
};

Label kernel_label(const KernelEntry& kernel, const LaunchShape& shape, backend::Stream stream);
Label copy_label(const Region& from, const Region& to, const char* route);

struct Slice;

/// Times, on the device, what is queued on a stream while it lives. It belongs to the thread that queues the
/// work. `describe` returns a Label, and is called only while tracing is on.
class Work {
 public:
  template <class Describe>
  Work(StreamState& stream, Describe describe) {
    if (is_on()) [[unlikely]]
      begin(stream, describe());
  }
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  ~Work() {
    if (slice_ != nullptr) [[unlikely]]
      end();
  }

 private:
  void begin(StreamState& stream, Label label);
  void end() noexcept;

  Slice* slice_ = nullptr;
};

/// What a point in a stream has waited for: the latest such work of each other stream. The timeline draws an
/// arrow from each.
using Causes = std::vector<std::shared_ptr<const struct SliceEnd>>;

void note_record(const StreamState& stream, Causes& of_event);
void note_wait(const StreamState& stream, const Causes& of_event);
void note_memory(const DeviceState& device, MemorySpace space, std::size_t used_bytes) noexcept;

// What ported programs say of their host threads. Call these only while tracing is on.

HostRange open_host_range(HostLabel label);
/// Any thread may close a range.
void close_host_range(HostRange range, Nesting nesting);
/// Something with no duration, on the calling thread.
void note_moment(const char* category, const HostLabel& label);
void name_host_thread(int thread, const std::string& name);

}  // namespace trace
}  // namespace polygpu::detail
