#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/detail/assignment_watch.hpp>
#include <polygpu/error.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace polygpu {

/// One value that lives on the devices, such as the result of a reduction or a time step. Kernels read it
/// with no wait on the host, and a Recording sees its present value at each replay. Each device has a copy.
template <class T>
class DeviceScalar {
 public:
  /// A value on one stream's device.
  explicit DeviceScalar(StreamAt stream, const T& initial = T{}) {
    state_.emplace_back(stream, 1);
    set(initial);
  }

  /// A value on each device of a distributed array, in order with that array's work.
  template <class Array>
    requires requires(const Array& array) { array.shards(); }
  explicit DeviceScalar(const Array& array, const T& initial = T{}) {
    for (const auto& shard : array.shards()) state_.emplace_back(shard.stream(), 1);
    set(initial);
  }

  /// Queues the change on each device. The host does not wait.
  void set(const T& value, SourceLocation where = SourceLocation::current()) {
    for (DeviceBuffer<T>& one : state_) fill({one.stream(), where}, one, value);
  }

  /// Waits for the work before it on the first device, and returns the value.
  [[nodiscard]] T value(SourceLocation where = SourceLocation::current()) const {
    const StreamAt stream(state_[checked(0)].stream(), where);
    PinnedBuffer<T> on_host(stream, 1);
    copy(stream, state_[0], on_host);
    stream.stream.synchronize(where);
    return on_host[0];
  }

  /// The copy on the device at that place, as a span of one element for kernels. If they write, they must
  /// keep the copies equal.
  [[nodiscard]] DeviceSpan<T> on(std::size_t place = 0) { return state_[checked(place)]; }
  [[nodiscard]] DeviceSpan<const T> on(std::size_t place = 0) const { return state_[checked(place)]; }

 private:
  friend detail::Access;

  [[nodiscard]] std::size_t checked(std::size_t place) const {
    if (place < state_.size()) return place;
    throw Error(ErrorKind::invalid_argument, "a scalar on " + std::to_string(state_.size()) +
                                                 " devices has no place " + std::to_string(place));
  }

  std::vector<DeviceBuffer<T>> state_;  ///< The copies.
  detail::AssignmentWatch watch_;
};

}  // namespace polygpu
