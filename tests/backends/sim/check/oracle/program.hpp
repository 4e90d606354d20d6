// Small programs as data. generator.cpp makes them, interpreter.cu runs them under the checker, and model.cpp
// finds their races by brute force, with none of the checker's code.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace oracle {

// Global memory, and each block's shared memory, is some bytes of data and then some flags. Each write to a
// flag stores the number of its step, so the value that an access finds tells which write it follows.
inline constexpr unsigned data_bytes = 32;
inline constexpr unsigned flag_count = 2;
inline constexpr unsigned flag_bytes = sizeof(unsigned);
inline constexpr unsigned memory_bytes = data_bytes + flag_count * flag_bytes;

inline constexpr unsigned stream_count = 3;
inline constexpr unsigned event_count = 2;
inline constexpr unsigned max_blocks = 4;
inline constexpr unsigned warp_size = 32;
inline constexpr unsigned full_mask = 0xffffffff;

constexpr int device_of(unsigned stream) { return stream == stream_count - 1 ? 1 : 0; }

enum class Scope : std::uint8_t { block, device, system };

enum class Action : std::uint8_t {
  nothing,
  // Of a kernel's thread, or of the host, whose atomics acquire and release.
  read,
  write,
  load,
  store,
  exchange,
  // Of a kernel's thread.
  volatile_load,
  volatile_store,
  fence,
  barrier,
  grid_barrier,
  sync_warp,
  yield,
  exit,
  // Of the host.
  launch,
  fill,
  download,
  record_event,
  wait_for_event,
  synchronize,
};

struct Step {
  static constexpr unsigned every_thread = ~0U;

  Action action = Action::nothing;
  unsigned thread = every_thread;  ///< For sync_warp, the warp.
  unsigned mask = 0;
  Scope scope = Scope::system;
  bool is_shared = false;
  unsigned offset = 0, bytes = 0;
  unsigned stream = 0;
  unsigned kernel_or_event = 0;

  [[nodiscard]] bool is_on_flag() const { return offset >= data_bytes; }
  [[nodiscard]] constexpr bool is_for(unsigned number) const {
    if (action == Action::sync_warp)
      return number / warp_size == thread && (mask >> number % warp_size & 1) != 0;
    return thread == every_thread || thread == number;
  }
};

/// Some of a program's steps, by their numbers.
struct Script {
  unsigned first = 0, end = 0;
};

/// Each thread goes through its block's script, and takes the steps that are for it.
struct Kernel {
  unsigned blocks = 1, threads = 1;
  bool uses_shared = false;
  bool is_cooperative = false;
  Script scripts[max_blocks];
};

struct Program {
  std::vector<Step> steps{Step{}};  ///< Step 0 stands for the zeros that memory starts with.
  std::vector<Kernel> kernels;
  Script host;
};

/// By step: what a flag held when the step touched it.
using Observations = std::vector<unsigned>;

struct Race {
  unsigned one, other;  ///< Steps.
};

struct Judgement {
  std::vector<Race> races;
  bool counts_on_flags = false;  ///< Whether any two accesses are ordered by fences and flags alone.
};

Program generate(std::mt19937& random);
/// Runs the program to its end.
Observations run(const Program& program);
Judgement judge(const Program& program, const Observations& observations);

// The interpreter's own accesses. They are in a file that the checker does not see.
unsigned peek(const unsigned* flag);
Step read_step(const Step* steps, unsigned number);
void observe(unsigned* observations, unsigned number, unsigned value);

}  // namespace oracle
