// Stacks to switch between on one host thread.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/kernel/sanitizers.hpp"
#include "sim/kernel/stack_switch.hpp"

#ifdef POLYGPU_SIM_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace polygpu::sim {

/// Owns a stack, and the registers that were saved when it was last left. It belongs to one BlockRunner, and
/// so to one host thread at a time.
class Fiber {
 public:
  using Entry = void (*)();

  /// Stands for the stack of whichever host thread switches away from it.
  Fiber() = default;
  /// `entry` must never return. `number` staggers the stacks, whose tops would otherwise share a cache set.
  Fiber(Entry entry, std::size_t number);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  /// Forgets where it was, so that it begins at its entry again. It must not be running.
  void restart();

  /// Suspends this fiber, which is the running one, until another switches back to it. Nothing is left to do
  /// after the switch, so it can be a tail call: each return after a switch would be mispredicted.
  void switch_to(Fiber& next) {
    announce_leaving(next);
    switch_stacks(context_, next.context_);
    announce_arrival();
  }

  [[nodiscard]] bool has_on_stack(const void* address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(stack_) <
           stack_bytes_;
  }

  /// Asks for the top of its stack to be brought into the cache.
  void prefetch() const noexcept {
    constexpr int cache_line = 64;
    __builtin_prefetch(context_);
    __builtin_prefetch(static_cast<const std::byte*>(context_) + cache_line);
  }

 private:
  static void begin(void* fiber);

// The address sanitizer must be told of each change of stack.
#ifdef POLYGPU_SIM_ASAN
  void announce_leaving(Fiber& next);
  void announce_arrival();
  void* fake_stack_ = nullptr;
  Fiber* resumed_by_ = nullptr;
#else
  void announce_leaving(Fiber&) {}
  void announce_arrival() {}
#endif

  StackContext context_ = nullptr;
  Entry entry_ = nullptr;
  const void* stack_ = nullptr;
  std::size_t stack_bytes_ = 0;
  std::size_t usable_bytes_ = 0;
};

/// Fibers that switch among themselves, and that one host thread after another enters. The thread sanitizer
/// takes them all for one thread: one for each would be slow, and would pass its limit on threads.
class FiberGroup {
 public:
#ifdef POLYGPU_SIM_TSAN
  FiberGroup() = default;
  FiberGroup(const FiberGroup&) = delete;
  FiberGroup& operator=(const FiberGroup&) = delete;
  ~FiberGroup() { __tsan_destroy_fiber(identity_); }
#endif

  /// Runs `first` until a fiber of the group calls leave().
  void enter(Fiber& first) {
#ifdef POLYGPU_SIM_TSAN
    void* const caller = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(identity_, 0);
#endif
    host_.switch_to(first);
#ifdef POLYGPU_SIM_TSAN
    __tsan_switch_to_fiber(caller, 0);
#endif
  }

  /// All of its fibers have been restarted, and will never return from the calls that they were in.
  void restart() {
#ifdef POLYGPU_SIM_TSAN
    __tsan_destroy_fiber(identity_);
    identity_ = __tsan_create_fiber(0);
#endif
  }

  void leave(Fiber& running) { running.switch_to(host_); }

 private:
  Fiber host_;
#ifdef POLYGPU_SIM_TSAN
  void* identity_ = __tsan_create_fiber(0);
#endif
};

}  // namespace polygpu::sim
