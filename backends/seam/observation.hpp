// The seam's side of the simulator's checker. Without POLYGPU_CHECK all of this compiles to nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>

namespace polygpu::backend {

#ifdef POLYGPU_CHECK
inline constexpr bool is_checking = true;
#else
inline constexpr bool is_checking = false;
#endif

/// What the checker's hooks need to know of the calling thread, or of the fiber that it is running.
struct Watch {
  bool is_paused = false;               ///< The hooks ignore the thread.
  std::uintptr_t kernel_stack_top = 0;  ///< 0 in host code.
};
inline constinit thread_local Watch watch{};

/// For its lifetime the thread's accesses are not checked, and its locks and waits order none of the user's.
class Unobserved {
 public:
  [[gnu::always_inline]] Unobserved() noexcept {
    if constexpr (!is_checking) return;
    before_ = watch;
    watch.is_paused = true;
  }
  Unobserved(const Unobserved&) = delete;
  Unobserved& operator=(const Unobserved&) = delete;
  [[gnu::always_inline]] ~Unobserved() {
    if constexpr (is_checking) watch = before_;
  }

  /// Whether the checker was watching the thread before this, as it does when the program's own code calls.
  [[nodiscard]] bool was_observed() const noexcept { return is_checking && !before_.is_paused; }

 private:
  Watch before_;
};

/// A mutex for the library's own data, which the checker does not see. Otherwise two threads that happened to
/// take it one after the other would count as ordered, and that would hide races in the program.
class PrivateMutex {
 public:
  void lock() {
    const Unobserved unobserved;
    mutex_.lock();
  }
  void unlock() {
    const Unobserved unobserved;
    mutex_.unlock();
  }

 private:
  std::mutex mutex_;
};

}  // namespace polygpu::backend
