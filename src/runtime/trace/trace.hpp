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

#include "seam/backend.hpp"

namespace polygpu::detail {

class DeviceState;
class StreamState;

namespace trace {

inline std::atomic<bool> is_recording = false;
inline bool is_on() noexcept { return is_recording.load(std::memory_order_relaxed); }

/// Call after the first vendor call, as watch_process().
void start(const std::string& path);

struct Label {
  Trace::Kind kind;
  std::string name;
  std::string details{};  ///< More fields for the event's arguments, each after a comma.
};

Label kernel_label(const KernelEntry& kernel, const LaunchShape& shape, backend::Stream stream);
Label copy_label(const Region& from, const Region& to, const char* route);

struct Slice;

/// Times, on the device, what is queued on a stream during its life.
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

/// The latest work on each stream that some point in a stream comes after: where its arrows start.
using Causes = std::vector<std::shared_ptr<const struct Ending>>;

void note_record(const StreamState& stream, Causes& of_event);
void note_wait(const StreamState& stream, const Causes& of_event);
void note_memory(const DeviceState& device, MemorySpace space, std::size_t used_bytes) noexcept;

}  // namespace trace
}  // namespace polygpu::detail
