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
  /// Throws, with the reason, if there is no device of that index.
  static Device at(int index);

  [[nodiscard]] int index() const noexcept;
  [[nodiscard]] const DeviceProperties& properties() const noexcept;
  /// What the driver could still give, not counting what the pool has cached.
  [[nodiscard]] std::size_t free_memory() const;

  [[nodiscard]] StreamPool& stream_pool() const noexcept;
  [[nodiscard]] MemoryPool memory_pool() const noexcept;
  [[nodiscard]] MemoryPool pinned_pool() const noexcept;

  /// Checks that the device starts and runs this build's kernels. Any other use starts it, too.
  void start() const;
  /// Waits for every polygpu stream of this device.
  void synchronize() const;

  friend bool operator==(const Device&, const Device&) = default;

 private:
  friend detail::Access;
  explicit Device(detail::DeviceState* state) noexcept : state_(state) {}

  detail::DeviceState* state_;
};

struct Discovery {
  std::vector<Device> devices;   ///< All that the vendor's runtime shows, by index.
  std::vector<Device> selected;  ///< Those that POLYGPU_DEVICES lists, or all of them.
  std::string problem;           ///< Why `selected` is empty, if it is.
};

/// Finds the devices at the first call, and starts none of them.
const Discovery& discover() noexcept;

/// The devices of a list such as "0,2-3", in its order. Throws if it is malformed, repeats a device or names
/// one that does not exist.
std::vector<Device> parse_devices(std::string_view list);

/// An argument's name, and its device.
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
