#pragma once

#include <polygpu/buffer.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace polygpu::detail {

/// A test copy for the health and bandwidth checks, which can be repeated with new data: prepare(), start(),
/// verify(). It owns a stream and a buffer on each side. Every wait throws after the timeout. One thread uses
/// it, with no lock.
class Trial {
 public:
  /// A side without a device is pinned memory.
  Trial(std::optional<Device> from, std::optional<Device> to, std::size_t bytes,
        std::chrono::nanoseconds timeout);

  /// Fills the source with a new pattern and the target with another, and waits for that.
  void prepare();
  /// Queues the copy on stream().
  void start() const;
  /// Waits for the copy.
  void finish() const { wait_or_abandon(source_.stream); }
  /// Waits for the copy, and throws unless the target holds the source's pattern.
  void verify();

  [[nodiscard]] const Stream& stream() const noexcept { return source_.stream; }
  [[nodiscard]] std::size_t bytes() const noexcept { return source_.memory.bytes(); }

 private:
  struct Side {
    /// Without a device of its own, it is pinned memory with a stream of the other side's device.
    Side(std::optional<Device> own, Device other, std::size_t words);
    [[nodiscard]] std::uint32_t* words() const { return reinterpret_cast<std::uint32_t*>(memory.data); }

    Stream stream;
    DeviceBuffer<std::uint32_t> on_device;
    PinnedBuffer<std::uint32_t> pinned;
    Region memory;
  };

  void wait_or_abandon(const Stream& stream) const;

  std::string name_;
  std::chrono::nanoseconds timeout_;
  std::size_t words_;
  Side source_, target_;
  std::uint32_t seed_ = 0;
};

}  // namespace polygpu::detail
