// How a kernel runs on the CPU. A block's threads run one after another in a plain loop, and become fibers
// only from the moment that one of them has to wait.
#pragma once

#include <polygpu/sim/runtime_api.h>

#include <polygpu/source_location.hpp>

#include <climits>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// The library defines these. As inline variables, a shared library that hides its symbols would have its own.
#define POLYGPU_SIM_PER_THREAD [[gnu::visibility("default")]] extern constinit thread_local

// For a function whose accesses the checker must not take for the program's.
#ifdef POLYGPU_CHECK
#define POLYGPU_SIM_UNCHECKED [[gnu::noinline]] __attribute__((no_sanitize("thread")))
#else
#define POLYGPU_SIM_UNCHECKED [[gnu::always_inline]]
#endif

namespace polygpu::sim {

/// How the threads of the calling host thread's block are running.
enum class Threads : std::uint8_t {
  none,          ///< There is no block.
  looping,       ///< One after another: none has had to wait yet.
  side_by_side,  ///< In a loop that may be vectorised. Only here does threadIdx not name the running thread.
  retracing,     ///< One after another again, to find the one that has faulted side by side.
  fibers,        ///< Each on a fiber of its own.
  finished,      ///< The loop has run them all.
};

POLYGPU_SIM_PER_THREAD uint3 threadIdx;
POLYGPU_SIM_PER_THREAD uint3 blockIdx;
POLYGPU_SIM_PER_THREAD dim3 blockDim;
POLYGPU_SIM_PER_THREAD dim3 gridDim;
POLYGPU_SIM_PER_THREAD int warpSize;
POLYGPU_SIM_PER_THREAD unsigned char* dynamic_shared;
POLYGPU_SIM_PER_THREAD Threads block_threads;
POLYGPU_SIM_PER_THREAD const char* running_kernel;  ///< Its name, for reports.

class BlockRunner;
POLYGPU_SIM_PER_THREAD BlockRunner* current_runner;
/// A kernel passes this to the functions that wait. It finds a thread-local variable sooner than a library
/// does.
POLYGPU_SIM_UNCHECKED inline BlockRunner* own_runner() noexcept { return current_runner; }

inline bool is_in_kernel() noexcept { return block_threads != Threads::none; }

/// Chooses between the two sides of a __host__ __device__ function that tests __CUDA_ARCH__.
constexpr bool is_device_side(bool in_constant_expressions = false) noexcept {
  return std::is_constant_evaluated() ? in_constant_expressions : is_in_kernel();
}

/// The calling host thread's dynamic shared memory. It is at the same address for all the kernels that the
/// thread ever runs, so that a reference to it can be kept.
void* dynamic_shared_of_thread();

/// As on a GPU, arguments travel as bytes: no constructor or destructor of theirs runs for a launch or a
/// thread.
template <class Body>
class BytesOf {
 public:
  explicit BytesOf(const Body& body) noexcept {
    __builtin_memcpy(bytes_, static_cast<const void*>(&body), sizeof body);
  }
  Body& operator*() noexcept { return *reinterpret_cast<Body*>(bytes_); }
  const Body& operator*() const noexcept { return *reinterpret_cast<const Body*>(bytes_); }

 private:
  alignas(Body) unsigned char bytes_[sizeof(Body)];
};

/// What a kernel's body is given in the place of the variables above. These stay in registers, where the
/// variables must be read again after each store through a pointer.
struct Indices {
  uint3 threadIdx;
  uint3 blockIdx;
  dim3 blockDim;
};

/// The same, for a body that never waits and calls nothing that asks which thread is running.
struct IndependentIndices : Indices {};

/// Tells the checker that the running thread has returned.
void note_thread_end();

/// Runs the block's threads from threadIdx on; once they are fibers, that thread alone.
template <class Body>
[[gnu::noinline]] void run_threads_in_turn(const Body& given) {
  // Local copies, which the kernel's own stores cannot alias, stay in registers.
  const BytesOf<Body> body(given);
  const uint3 block = blockIdx;
  const dim3 size = blockDim;
  for (uint3 at = threadIdx; at.z < size.z; ++at.z, at.y = 0) {
    for (; at.y < size.y; ++at.y, at.x = 0) {
      threadIdx = at;
      for (; at.x < size.x; ++at.x) {
        threadIdx.x = at.x;
        // No access may move to another thread, which a fault or the checker's hooks would then blame.
        asm volatile("" ::: "memory");
        BytesOf<Body> own = body;
        (*own)(IndependentIndices{{at, block, size}});
#ifdef POLYGPU_CHECK
        note_thread_end();
#endif
        if (block_threads >= Threads::fibers) return;
      }
    }
  }
  block_threads = Threads::finished;
}

inline constexpr unsigned max_block_width = 1024;

/// Runs the block's threads with nothing between them, so that the compiler can vectorise across them. It
/// does so only if a thread's index in the grid is a plain loop counter. So the loop counts that, and the
/// body's `blockIdx.x * blockDim.x + threadIdx.x` cancels out to it.
template <class Body>
[[gnu::noinline]] void run_threads_side_by_side(const Body& given) {
  const BytesOf<Body> body(given);
  const uint3 block = blockIdx;
  const dim3 size = blockDim;
  const unsigned block_start = block.x * size.x;
  if (block_start > INT_MAX - max_block_width || size.x > max_block_width) __builtin_unreachable();
  const int block_end = static_cast<int>(block_start) + static_cast<int>(size.x);
  for (unsigned z = 0; z < size.z; ++z) {
    for (unsigned y = 0; y < size.y; ++y) {
      for (int in_grid = static_cast<int>(block_start); in_grid < block_end; ++in_grid) {
        BytesOf<Body> own = body;
        (*own)(IndependentIndices{{{static_cast<unsigned>(in_grid) - block_start, y, z}, block, size}});
      }
    }
  }
}

/// Unoptimized code gains nothing side by side, and a debugger wants threadIdx, as the checker does.
#if defined(__OPTIMIZE__) && !defined(POLYGPU_CHECK)
template <class Body>
inline constexpr bool may_run_side_by_side = !std::is_invocable_v<Body&, Indices>;
#else
template <class Body>
inline constexpr bool may_run_side_by_side = false;
#endif

/// To hand out a small block takes a good part of its time, so those that never wait go in batches of this
/// many.
inline constexpr unsigned blocks_in_a_batch = 16;
/// Takes the rest of the running block's batch, if that is worth it, and returns how many blocks those are.
unsigned take_following_blocks();

template <class Body>
void run_threads_of(const Body& body) {
  if constexpr (may_run_side_by_side<Body>) {
    const bool counter_fits =
        (std::uint64_t{blockIdx.x} + blocks_in_a_batch) * blockDim.x <= INT_MAX - max_block_width;
    if (block_threads == Threads::looping && counter_fits) {
      block_threads = Threads::side_by_side;
      const unsigned last_block = blockIdx.x + take_following_blocks();
      run_threads_side_by_side(body);
      while (blockIdx.x != last_block) {
        ++blockIdx.x;
        run_threads_side_by_side(body);
      }
      block_threads = Threads::finished;
      return;
    }
  }
  run_threads_in_turn(body);
}

/// A kernel with its arguments.
class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual void run_threads() const = 0;
  [[nodiscard]] virtual std::size_t bytes() const noexcept = 0;
};

/// Owns a copy of a kernel's body and its arguments. It never changes, so the threads that run blocks share
/// it with no lock.
template <class Body>
class KernelOf final : public Kernel {
 public:
  explicit KernelOf(const Body& body) : body_(body) {}
  void run_threads() const override { run_threads_of(*body_); }
  [[nodiscard]] std::size_t bytes() const noexcept override { return sizeof *this; }

 private:
  BytesOf<Body> body_;
};

// The functions that wait return nothing, so that they can end in a tail call. A second function gives the
// result.

/// Waits for every live thread of the block.
void block_barrier(bool vote, SourceLocation where, BlockRunner* runner = own_runner());
/// How many voted yes at the last barrier.
int barrier_votes();
/// Faults unless the launch is cooperative.
void grid_barrier(SourceLocation where);
bool is_cooperative();

/// Says that the calling thread may be spinning until another one writes, so that the other gets its turn.
void hint_spinning();
/// Set by an atomic that changes memory, and by reading the clock. The runner clears it.
POLYGPU_SIM_PER_THREAD bool has_done_more_than_wait;

/// An update that changes nothing is how a spinning thread reads.
POLYGPU_SIM_UNCHECKED inline void note_update(bool has_changed_memory) {
  if (!has_changed_memory) return hint_spinning();
  has_done_more_than_wait = true;
}

/// Ends the kernel and loses its device, as a fault does on a GPU.
[[noreturn]] void fault(polygpuSimError_t error);

// What the rewriter puts in the place of the C library's functions in device code.
long long cycles();  ///< A simulated device's clock runs at 1 GHz.
[[gnu::format(printf, 1, 2)]] int print(const char* format, ...);
[[noreturn]] void assertion_failed(const char* assertion, const char* file, unsigned line,
                                   const char* function);

// And in the place of what cannot run here. The compiler complains unless the code is never used, though
// clang only if the call cannot throw.
[[gnu::error("inline assembly other than PTX is not supported on the sim backend")]] void
inline_assembly() noexcept;
[[gnu::error("dynamic parallelism is not supported on the sim backend")]] void dynamic_parallelism() noexcept;

}  // namespace polygpu::sim
