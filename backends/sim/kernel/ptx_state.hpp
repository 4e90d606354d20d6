#pragma once

#include <polygpu/sim/ptx_state.hpp>
#include <polygpu/sim/tensor_cores.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace polygpu::sim {

/// What a block's PTX has left behind. Its BlockRunner owns it, makes it when it is first needed, and drops
/// it with the block.
struct PtxState {
  struct NumberedBarrier {
    unsigned arrived = 0;
    unsigned votes = 0;
    unsigned last_votes = 0;
    std::uint64_t completions = 0;
  };

  struct Copies {
    struct Entry {
      PendingCopy copy;
      std::int64_t group;
    };
    std::vector<Entry> pending;  ///< The oldest first.
    std::int64_t open_group = 0;
  };

  /// Where the host thread has its variables, among which is the static shared memory.
  struct ThreadLocals {
    std::vector<std::span<const std::byte>> parts;
    /// A library that was loaded late gets its part only when the thread first uses it.
    bool are_all_known = false;
  };

  std::array<NumberedBarrier, 16> barriers{};
  /// As a binary tree: those of the tiles of 512 threads are at 2 and 3, and those of 64 from 16 on.
  std::array<NumberedBarrier, 32> tile_barriers{};
  std::vector<Copies> copies;                              ///< By thread.
  std::array<std::unique_ptr<WarpMatrices>, 32> matrices;  ///< By warp of 32.
  /// By the high bits of a shared address, the host's address that goes with the lowest of them.
  std::vector<std::uintptr_t> shared_windows;
  ThreadLocals thread_locals;
};

}  // namespace polygpu::sim
