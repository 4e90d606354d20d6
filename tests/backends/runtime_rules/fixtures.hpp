// What the rules work with. Nothing is given back, since each rule has a process to itself.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "rule.hpp"

namespace rules {

inline GPU(Stream_t) new_stream() {
  GPU(Stream_t) stream = nullptr;
  prepare(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)));
  return stream;
}

inline GPU(Event_t) new_event(unsigned flags = GPU(EventDisableTiming)) {
  GPU(Event_t) event = nullptr;
  prepare(GPU(EventCreateWithFlags)(&event, flags));
  return event;
}

inline GPU(Event_t) recorded_on(GPU(Stream_t) stream, unsigned flags = GPU(EventDisableTiming)) {
  GPU(Event_t) event = new_event(flags);
  prepare(GPU(EventRecord)(event, stream));
  return event;
}

/// One byte of device memory, which holds 0.
inline char* new_byte() {
  void* byte = nullptr;
  prepare(GPU(Malloc)(&byte, 1));
  prepare(GPU(Memset)(byte, 0, 1));
  prepare(GPU(DeviceSynchronize)());
  return static_cast<char*>(byte);
}

/// Whether the condition comes true within a time in which any runtime does what it is free to do.
template <class Condition>
bool soon(Condition is_true) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  while (!is_true()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

/// A callback that holds its stream up until open().
class BlockingCallback {
 public:
  explicit BlockingCallback(GPU(Stream_t) stream) {
    const auto block = [](GPU(Stream_t), GPU(Error_t), void* self) {
      auto& callback = *static_cast<BlockingCallback*>(self);
      callback.has_begun_ = true;
      callback.is_open_.wait(false);
    };
    prepare(GPU(StreamAddCallback)(stream, block, this, 0));
  }

  [[nodiscard]] bool has_begun() const { return has_begun_; }
  void open() {
    is_open_ = true;
    is_open_.notify_all();
  }

 private:
  std::atomic<bool> has_begun_ = false;
  std::atomic<bool> is_open_ = false;
};

}  // namespace rules
