// Whether this process, and this thread, may call the vendor's runtime.
#pragma once

namespace polygpu::detail {

/// Call after the first vendor call: exit handlers run in reverse, so ours then runs before the vendor's.
void watch_process();

/// Null if the vendor may be called, otherwise the reason why not.
const char* vendor_prohibition() noexcept;

/// False while the process exits and in the child of a fork, where destructors must leave everything alone:
/// the driver may be gone, and a lock may belong to a thread that no longer exists.
bool is_process_intact() noexcept;

/// Marks the calling thread as running a stream's callback.
class CallbackScope {
 public:
  CallbackScope() noexcept;
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope();
};

}  // namespace polygpu::detail
