#pragma once

#include <polygpu/detail/partials.hpp>
#include <polygpu/device_scalar.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace polygpu {

/// The result of an algorithm that has been queued. Say where it is to go: to the host with value(), which
/// waits, or to the devices with into(), which does not. Over several processes, all must make the same call.
template <class T>
class Pending {
 public:
  explicit Pending(std::unique_ptr<detail::Partials> partials) noexcept : partials_(std::move(partials)) {}

  /// Waits for the result, and returns it.
  [[nodiscard]] T value(SourceLocation where = SourceLocation::current()) const {
    PinnedBuffer<T> on_host({partials_->stream(), where}, 1);
    into(on_host, where);
    partials_->wait(where);
    return on_host[0];
  }

  /// Queues the result's way into a scalar that was made for the same stream, or for an array on the same
  /// devices.
  void into(DeviceScalar<T>& scalar, SourceLocation where = SourceLocation::current()) const {
    std::vector<detail::Destination> destinations;
    for (const DeviceBuffer<T>& one : detail::Access::state(scalar))
      destinations.push_back({detail::region_of(one), &one.stream()});
    partials_->deliver(destinations, where);
  }

  /// Queues its way into a buffer or span of one element, on the algorithm's stream. For an array, that is
  /// the stream of the first shard.
  template <detail::Located Memory>
  void into(Memory&& destination, SourceLocation where = SourceLocation::current()) const {
    static_assert(std::is_same_v<detail::ElementOf<Memory>, T>,
                  "the destination must be writable and have the result's type");
    const detail::Destination only{detail::region_of(destination)};
    partials_->deliver({&only, 1}, where);
  }

 private:
  std::unique_ptr<detail::Partials> partials_;
};

}  // namespace polygpu
