#pragma once

#include <atomic>
#include <thread>

namespace polygpu::sim::check {

/// A lock of one byte, for data that is held for a moment at each access.
class SpinLock {
 public:
  void lock() noexcept {
    while (is_locked_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() noexcept { is_locked_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_locked_ = false;
};

}  // namespace polygpu::sim::check
