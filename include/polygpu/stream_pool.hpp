#pragma once

#include <polygpu/stream.hpp>

#include <cstddef>
#include <mutex>
#include <vector>

namespace polygpu {

/// Streams of one device, handed out in turn and made when first needed. Any thread may use it.
/// Every device has one: Device::stream_pool().
class StreamPool {
 public:
  static constexpr std::size_t default_size = 4;
  static constexpr std::size_t max_size = 1024;

  explicit StreamPool(Device device, std::size_t size = default_size);

  [[nodiscard]] Device device() const noexcept { return device_; }
  /// The next stream in turn. Others may be using it too.
  [[nodiscard]] Stream next();
  [[nodiscard]] std::size_t size() const;
  /// Changes how many streams take turns. Those handed out earlier stay valid, and synchronize() still waits
  /// for them.
  void resize(std::size_t size);
  /// Waits for every stream that the pool has handed out.
  void synchronize() const;

 private:
  Device device_;
  mutable std::mutex mutex_;  // Guards the three members below.
  std::vector<Stream> streams_;
  std::size_t size_ = 0;
  std::size_t turn_ = 0;
};

}  // namespace polygpu
