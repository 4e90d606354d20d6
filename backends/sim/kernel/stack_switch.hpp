// Switches between stacks. Boost.Context does it, except in ordinary builds for x86-64. There Boost's switch
// would be half of the time of a barrier: it saves the floating-point state, which a kernel's threads never
// change, and its return is mispredicted unless both threads are at the same barrier.
#pragma once

#include <cstddef>
#include <span>

#include "sim/kernel/sanitizers.hpp"

#if defined(__x86_64__) && !defined(POLYGPU_SIM_ASAN) && !defined(POLYGPU_SIM_TSAN)
#define POLYGPU_SIM_OWN_STACK_SWITCH
#endif

namespace polygpu::sim {

/// What it takes to resume a suspended stack. It is good for one switch.
using StackContext = void*;

/// The first switch to it calls entry(argument), which must never return.
StackContext make_context(std::span<std::byte> stack, void (*entry)(void*), void* argument);

/// Saves the running stack's context in `left`, and resumes `next`.
[[gnu::visibility("hidden")]] void switch_stacks(StackContext& left,
                                                 StackContext next) asm("polygpu_sim_switch_stacks");

}  // namespace polygpu::sim
