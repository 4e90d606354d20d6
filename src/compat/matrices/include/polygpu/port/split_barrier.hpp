// PTX's mbarrier behind a pointer, for the barriers and pipelines of CUDA's headers. A phase is named by the
// token of an arrival in it, or by its parity, which is that token's lowest bit.
#pragma once

#include <polygpu/ptx/barriers.hpp>

#include <cstdint>

namespace polygpu::port::split_barrier {

using State = std::uint64_t;
using Token = std::uint64_t;

inline constexpr std::int64_t most_threads = (1 << 20) - 1;

POLYGPU_PTX_INLINED void start(State* barrier, std::int64_t expected) {
  ptx::platform::require(expected >= 0 && expected <= most_threads,
                         "a barrier can expect at most 2^20 - 1 arrivals");
  ptx::mbarrier_init<ptx::Space::generic>(__cvta_generic_to_global(barrier), static_cast<ptx::u32>(expected));
}

POLYGPU_PTX_INLINED Token count_down(State* barrier, ptx::BarrierChange change) {
  const ptx::MemoryBarrier before =
      ptx::change_mbarrier<ptx::Space::generic>(__cvta_generic_to_global(barrier), change);
  ptx::platform::require(before.pending >= change.arrivals, "a barrier gets more arrivals than it expects");
  return __builtin_bit_cast(Token, before);
}

POLYGPU_PTX_INLINED bool has_ended(const State* barrier, Token phase, SourceLocation where = {}) {
  return ptx::mbarrier_has_passed<false, ptx::Space::generic>(__cvta_generic_to_global(barrier), phase, 0,
                                                              where);
}

POLYGPU_PTX_INLINED void await_end(const State* barrier, Token phase, SourceLocation where) {
  while (!has_ended(barrier, phase, where)) {
  }
}

}  // namespace polygpu::port::split_barrier
