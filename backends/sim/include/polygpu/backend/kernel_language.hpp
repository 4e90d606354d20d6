// The kernel language for a plain C++ compiler.
#pragma once

#include <polygpu/backend/runtime.hpp>
#include <polygpu/sim/alignment.hpp>
#include <polygpu/sim/atomics.hpp>
#include <polygpu/sim/control_flow.hpp>
#include <polygpu/sim/default_stream.hpp>
#include <polygpu/sim/launch.hpp>
#include <polygpu/sim/qualifiers.hpp>
#include <polygpu/sim/variables.hpp>
#include <polygpu/sim/warps.hpp>

#include <cmath>
#include <cstdint>

#define POLYGPU_UNROLL
#define POLYGPU_DO_NOT_UNROLL

using polygpu::sim::blockDim;
using polygpu::sim::blockIdx;
using polygpu::sim::gridDim;
using polygpu::sim::threadIdx;
using polygpu::sim::warpSize;

inline void __syncthreads(polygpu::SourceLocation where = polygpu::SourceLocation::current()) {
  polygpu::sim::block_barrier(false, where);
}

namespace polygpu::sim {
using Launch = Chevrons<uses_per_thread_stream>;
}  // namespace polygpu::sim

namespace polygpu::detail {

inline constexpr bool launch_bounds_count_blocks = true;

using sim::entry_of;

inline void check_on_simulator(bool holds, const char* rule,
                               SourceLocation where = SourceLocation::current()) {
  if (!holds) sim::assertion_failed(rule, where.file, static_cast<unsigned>(where.line), "polygpu");
}

inline unsigned char* dynamic_shared_bytes() { return sim::dynamic_shared; }

inline int warp_width() { return warpSize; }
inline std::uint32_t warp_read(std::uint32_t word, int lane) {
  return static_cast<std::uint32_t>(sim::warp_exchange(sim::all_lanes, word, lane & (warpSize - 1)).value);
}
inline std::uint64_t warp_vote(bool vote) {
  return sim::warp_exchange(sim::all_lanes, vote ? 1 : 0, 0).nonzero;
}
inline void warp_barrier() { sim::warp_exchange(sim::all_lanes, 0, 0); }

}  // namespace polygpu::detail
