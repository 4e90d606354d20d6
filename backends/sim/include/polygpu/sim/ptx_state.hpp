// What translated PTX, and the functions of CUDA's that are like it, keep from one instruction to the next.
// `thread` is a thread's number in its block.
#pragma once

#include <polygpu/sim/kernel.hpp>
#include <polygpu/source_location.hpp>

#include <cstdint>

namespace polygpu::sim {

POLYGPU_SIM_PER_THREAD bool carry_flags[max_block_width];

/// Ends the running thread, from however deep in its calls. No destructor runs.
[[noreturn]] void exit_thread();

/// Ends the kernel with a report that begins with `complaint`.
[[noreturn]] void refuse_call(const char* complaint);

/// No other wide access to that address comes between these two. The thread must not wait there.
void begin_wide_access(const void* address);
void end_wide_access(const void* address);

/// One warp's, which one of its lanes makes.
struct BarrierArrival {
  unsigned number;
  unsigned threads;  ///< That the barrier waits for.
  bool waits;
  SourceLocation where;
  unsigned votes = 0;
};

/// If it waits, returns the votes of all the warps.
unsigned arrive_at_numbered_barrier(const BarrierArrival& arrival);

/// Waits for the running thread's tile of cooperative groups, which has that many threads: 64 or more.
void wait_for_tile(unsigned threads, SourceLocation where);

struct PendingCopy {
  void* destination;
  unsigned size;
  unsigned char data[16];
};

void defer_copy(unsigned thread, const PendingCopy& copy);
void close_copy_group(unsigned thread);
/// Takes the thread's oldest copy, if more than `groups_left` groups have been closed since it began.
bool take_copy(unsigned thread, int groups_left, PendingCopy& copy);

}  // namespace polygpu::sim
