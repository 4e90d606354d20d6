// The clock that kernels read.
//
// A GPU's threads wait side by side, so a kernel in which each spins on the clock for a second takes a
// second. Ours run one after another. So once one of them has been seen to spin, each later one is told at
// its first reading the time at which that one began, as if it had started then and been held up since.
#include "sim/kernel/clock.hpp"

#include <polygpu/sim/kernel.hpp>

#include <chrono>
#include <optional>

#include "seam/observation.hpp"

namespace polygpu::sim {
namespace {

// A thread that reads the clock this often is waiting, and not timing its work.
constexpr unsigned readings_of_a_wait = 1000;

/// The kernel's thread that last read the clock on this host thread.
struct ClockReader {
  uint3 block{};
  uint3 thread{};
  long long first_reading = 0;
  unsigned readings = 0;
  std::optional<long long> wait_began;  ///< For the first thread of the launch that waited.
};
thread_local ClockReader clock_reader;

bool is_same_index(uint3 one, uint3 other) {
  return one.x == other.x && one.y == other.y && one.z == other.z;
}

}  // namespace

void restart_clock_waits() noexcept { clock_reader = {}; }

long long cycles() {
  const backend::Unobserved unobserved;
  const long long now = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
  has_done_more_than_wait = true;  // a loop that reads the clock has a time limit
  // Fibers take turns, so a change of reader would not show a first reading.
  if (block_threads != Threads::looping) return now;
  ClockReader& reader = clock_reader;
  if (reader.readings == 0 || !is_same_index(reader.block, blockIdx) ||
      !is_same_index(reader.thread, threadIdx)) {
    reader = {blockIdx, threadIdx, reader.wait_began.value_or(now), 1, reader.wait_began};
    return reader.first_reading;
  }
  if (++reader.readings == readings_of_a_wait) reader.wait_began = reader.first_reading;
  return now;
}

}  // namespace polygpu::sim
