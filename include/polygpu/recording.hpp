#pragma once

#include <polygpu/device_group.hpp>
#include <polygpu/stream.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace polygpu {

namespace detail {
class RecordingState;

/// The address of what a handle owns, which moves with it when it is swapped.
template <class Owner>
const void* identity_of(const Owner& owner) {
  if constexpr (Located<Owner>) {
    return owner.data();
  } else if constexpr (requires { owner.on(0); }) {
    return owner.on(0).data();
  } else {
    return owner.shards().data();
  }
}
}  // namespace detail

/// Two arrays, scalars or buffers that change places after each step of a Recording.
class BufferSwap {
 public:
  template <class Owner>
  BufferSwap(Owner& one, Owner& other)
      : swap_([&one, &other] { std::swap(one, other); }), identities_([&one, &other] {
          return std::pair(detail::identity_of(one), detail::identity_of(other));
        }) {}

 private:
  friend detail::RecordingState;

  std::function<void()> swap_;
  std::function<std::pair<const void*, const void*>()> identities_;
};

struct RecordingOptions {
  /// These are done in their order after each step. `{{now, next}}` is a double buffer, and
  /// `{{before, now}, {now, next}}` turns three.
  std::vector<BufferSwap> swaps{};
  /// A graph of several steps lets the devices run on from one step into the next, which matters where a step
  /// takes microseconds. Each of its steps has scratch memory of its own.
  std::size_t steps_per_graph = 1;
};

/// One step of work on several devices, recorded once as a graph, and replayed for far less than its calls
/// would cost. The step may call for_each_point(), algorithms, collectives, launches and copies.
///
/// A replay repeats the work on the devices, with the host's values as they were when it was recorded. So put
/// what changes in a DeviceScalar, and leave the swapping of buffers to RecordingOptions::swaps. Where the
/// step cannot be a graph, replay() calls it instead, so all that it names must outlive the Recording. One
/// thread uses it.
class Recording {
 public:
  /// Records a step on the arrays of a group's devices. `step` is called, perhaps several times, but none of
  /// its work runs. Meanwhile, other threads' calls on arrays of those devices are refused.
  Recording(const DeviceGroup& group, std::function<void()> step, RecordingOptions options = {});
  /// The same for a step on these streams, which are on different devices.
  Recording(const std::vector<Stream>& streams, std::function<void()> step, RecordingOptions options = {});
  Recording(Recording&& other) noexcept;
  Recording& operator=(Recording&& other) noexcept;
  ~Recording();

  /// Queues so many steps, after the work on the streams and before what you queue there next. It makes the
  /// swaps.
  void replay(std::size_t steps = 1, SourceLocation where = SourceLocation::current());

  /// Whether replay() launches a graph.
  [[nodiscard]] bool is_graph() const;
  /// Why it does not, in words, or else nothing.
  [[nodiscard]] const std::string& reason() const;

 private:
  [[nodiscard]] detail::RecordingState& state() const;

  std::unique_ptr<detail::RecordingState> state_;
};

}  // namespace polygpu
