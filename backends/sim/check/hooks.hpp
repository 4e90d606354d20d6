// What the compiler's hooks and the interposed functions have in common.
#pragma once

#include "seam/observation.hpp"
#include "sim/check/actor.hpp"

namespace polygpu::sim::check {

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
