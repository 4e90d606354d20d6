#pragma once

#include <polygpu/detail/region.hpp>
#include <polygpu/device_properties.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace polygpu {

class MemoryPool;
class StreamPool;

/// A GPU, or a partition of one. A cheap handle that stays valid for the whole process.
class Device {
 public:
  /// The device of that index, counted from 0. Throws, with the reason, if there is none.
  static Device at(int index);

  [[nodiscard]] int index() const noexcept;
  [[nodiscard]] const DeviceProperties& properties() const noexcept;
  /// The bytes that the driver could still allocate. Memory that the pool has cached does not count as free.
  [[nodiscard]] std::size_t free_memory() const;

  /// Streams that all users of the device may share.
  [[nodiscard]] StreamPool& stream_pool() const noexcept;
  /// The pool that the device's DeviceBuffers come from.
  [[nodiscard]] MemoryPool memory_pool() const noexcept;
  /// The pool that the PinnedBuffers of its streams come from.
  [[nodiscard]] MemoryPool pinned_pool() const noexcept;

  /// Starts the device, and throws unless it can run this build's kernels. The call is optional: the first
  /// use of a device starts it too.
  void start() const;
  /// Waits for every polygpu stream of this device.
  void synchronize() const;

  friend bool operator==(const Device&, const Device&) = default;

 private:
  friend detail::Access;
  explicit Device(detail::DeviceState* state) noexcept : state_(state) {}

  detail::DeviceState* state_;
};

/// What discover() found.
struct Discovery {
  std::vector<Device> devices;   ///< All that the vendor's runtime shows, by index.
  std::vector<Device> selected;  ///< Those that POLYGPU_DEVICES lists, or all of them.
  std::string problem;           ///< Why `selected` is empty, if it is.
};

/// Lists the devices without starting any, and never throws. Later calls return the first one's result.
const Discovery& discover() noexcept;

/// The devices of a list such as "0,2-3", in its order. Throws if it is malformed, repeats a device or names
/// one that does not exist.
std::vector<Device> parse_devices(std::string_view list);

/// An argument's name and its device, for require_same_device().
struct NamedDevice {
  NamedDevice(std::string_view argument, Device its_device) noexcept : name(argument), device(its_device) {}
  /// For a stream, an event, a buffer or a span.
  template <class OnDevice>
  NamedDevice(std::string_view argument, const OnDevice& value) : name(argument), device(value.device()) {}

  std::string_view name;
  Device device;
};

/// Throws an error that names the arguments and their devices unless all are on one:
/// `require_same_device("axpy", {{"x", x}, {"y", y}, {"stream", stream}})`.
void require_same_device(std::string_view operation, std::initializer_list<NamedDevice> arguments);

}  // namespace polygpu
