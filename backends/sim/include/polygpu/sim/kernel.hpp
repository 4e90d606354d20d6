// How a kernel runs on the CPU. A block's threads run one after another in a plain loop, and become fibers
// only from the moment that one of them has to wait.
#pragma once

#include <polygpu/sim/runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

// Initial-exec, so that reading an index is one load even in position-independent code.
#define POLYGPU_SIM_PER_THREAD [[gnu::tls_model("initial-exec")]] inline constinit thread_local

namespace polygpu::sim {

POLYGPU_SIM_PER_THREAD uint3 threadIdx{};
POLYGPU_SIM_PER_THREAD uint3 blockIdx{};
POLYGPU_SIM_PER_THREAD dim3 blockDim{};
POLYGPU_SIM_PER_THREAD dim3 gridDim{};
POLYGPU_SIM_PER_THREAD int warpSize = 32;
POLYGPU_SIM_PER_THREAD unsigned char* dynamic_shared = nullptr;
POLYGPU_SIM_PER_THREAD bool threads_are_fibers = false;

/// A kernel with its arguments.
class Kernel {
 public:
  virtual ~Kernel() = default;
  /// Runs the block's threads from threadIdx on; once they are fibers, that thread alone.
  virtual void run_threads() const = 0;
};

template <class Body>
class KernelOf final : public Kernel {
 public:
  explicit KernelOf(Body body) : body_(std::move(body)) {}

  void run_threads() const override {
    // Local copies, which the kernel's own stores cannot alias, stay in registers.
    const Body body = body_;
    const dim3 size = blockDim;
    for (uint3 at = threadIdx; at.z < size.z; ++at.z, at.y = 0) {
      for (; at.y < size.y; ++at.y, at.x = 0) {
        threadIdx = at;
        for (; at.x < size.x; ++at.x) {
          threadIdx.x = at.x;
          body();
          if (threads_are_fibers) return;
        }
      }
    }
  }

 private:
  Body body_;
};

struct LaunchConfiguration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  polygpuSimStream_t stream = nullptr;
};

/// `function` identifies the kernel to polygpuSimFuncSetAttribute.
polygpuSimError_t launch(const LaunchConfiguration& configuration, const void* function,
                         std::unique_ptr<const Kernel> kernel);

/// Waits for every live thread of the block, and returns how many of them voted yes.
int block_barrier(bool vote = false);

struct WarpResult {
  std::uint64_t value;    ///< The source lane's value, or the caller's own if that lane took no part.
  std::uint64_t nonzero;  ///< The lanes whose value was not zero.
  std::uint64_t lanes;    ///< The lanes that took part.
};

/// Meets the live lanes of `mask`. Where some never come, because they have diverged, those that have come
/// to the same `site` go on by themselves.
WarpResult warp_exchange(std::uint64_t mask, std::uint64_t value, int source_lane, int site = 0);

/// Says that the calling thread may be spinning until another one writes, so that the other gets its turn.
void hint_spinning();

/// Ends the kernel and loses its device, as a fault does on a GPU.
[[noreturn]] void fault(polygpuSimError_t error);

}  // namespace polygpu::sim
