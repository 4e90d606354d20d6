// What the compiler's hooks and the interposed functions have in common.
#pragma once

#include "seam/observation.hpp"
#include "sim/check/actor.hpp"

namespace polygpu::sim::check {

/// On the host, only memory that the runtime knows is checked. In a kernel, all is but its stack and its
/// indices.
[[gnu::always_inline]] inline bool needs_check(std::uintptr_t address) {
  // threadIdx and the other indices are the thread-local variables that kernels read most. They lie within
  // this many bytes of threadIdx, so one comparison skips them all.
  constexpr std::uintptr_t index_reach = 256;

  const backend::Watch& watch = backend::watch;
  if (watch.is_paused) return false;
  if (watch.kernel_stack_top == 0)
    return reserved_bounds.contain(address) || borrowed_bounds.contain(address);
  const bool is_on_own_stack = address < watch.kernel_stack_top &&
                               address >= reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (is_on_own_stack) return false;
  const std::uintptr_t lowest_index = reinterpret_cast<std::uintptr_t>(&threadIdx) - index_reach;
  return address - lowest_index > 2 * index_reach;  // an address below wraps around
}

/// Calls tell(actor) unless the thread is not being observed.
template <class Tell>
[[gnu::always_inline]] inline void if_observed(Tell tell) {
  if (backend::watch.is_paused) return;
  const backend::Unobserved unobserved;
  tell(Actor::current());
}

// These two are for the host's locks, and do nothing in a kernel. A kernel gets here only inside the C++
// runtime, as for a static's guard, which orders none of its own accesses.

inline void note_release(const void* object) {
  if (backend::watch.kernel_stack_top == 0) if_observed([&](Actor& actor) { actor.release(object); });
}

inline void note_acquire(const void* object) {
  if (backend::watch.kernel_stack_top == 0) if_observed([&](Actor& actor) { actor.acquire(object); });
}

}  // namespace polygpu::sim::check
