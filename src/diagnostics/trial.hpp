#pragma once

#include <polygpu/buffer.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace polygpu::detail {

/// A copy that is made again and again, each time with new data that is verified.
class Trial {
 public:
  /// A side without a device is pinned memory.
  Trial(std::optional<Device> from, std::optional<Device> to, std::size_t bytes,
        std::chrono::nanoseconds timeout);

  /// These two return when their work is done. `start` only queues the copy, on stream().
  void prepare();
  void verify();
  void start() const;
  /// Waits for stream(), with the deadline.
  void finish() const { await(source_.stream); }

  [[nodiscard]] const Stream& stream() const noexcept { return source_.stream; }
  [[nodiscard]] std::size_t bytes() const noexcept { return source_.memory.bytes(); }

 private:
  struct Side {
    Side(std::optional<Device> own, Device other, std::size_t words);
    [[nodiscard]] std::uint32_t* words() const { return reinterpret_cast<std::uint32_t*>(memory.data); }

    Stream stream;
    DeviceBuffer<std::uint32_t> on_device;
    PinnedBuffer<std::uint32_t> pinned;
    Region memory;
  };

  void await(const Stream& stream) const;

  std::string name_;
  std::chrono::nanoseconds timeout_;
  std::size_t words_;
  Side source_, target_;
  std::uint32_t seed_ = 0;
};

}  // namespace polygpu::detail
