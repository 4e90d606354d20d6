// Whether this process, and this thread, may call the vendor's runtime.
#pragma once

namespace polygpu::detail {

/// Registers the handlers that note an exit or a fork. Call it after the first vendor call: exit handlers run
/// in reverse order, so ours then runs before the vendor's.
void watch_process();

/// Why this thread must not call the vendor now (it is in a stream's callback, the process is exiting, or
/// this is the child of a fork), or null if it may.
const char* vendor_prohibition() noexcept;

/// False while the process exits and in the child of a fork, where destructors must leave everything alone:
/// the driver may be gone, and a lock may belong to a thread that no longer exists.
bool is_process_intact() noexcept;

/// While it lives, the calling thread counts as running a stream's callback. The mark is thread-local.
class CallbackScope {
 public:
  CallbackScope() noexcept;
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope();
};

}  // namespace polygpu::detail
