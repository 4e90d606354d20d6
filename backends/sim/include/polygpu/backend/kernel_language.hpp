// The kernel language for a plain C++ compiler.
#pragma once

#include <polygpu/backend/runtime.hpp>
#include <polygpu/detail/kernel_entry.hpp>
#include <polygpu/sim/atomics.hpp>
#include <polygpu/sim/kernel.hpp>

#include <cmath>
#include <cstdint>
#include <memory>
#include <utility>

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
// A block stays on one host thread, and a host thread runs one block at a time.
#define __shared__ thread_local

#define POLYGPU_UNROLL

using polygpu::sim::blockDim;
using polygpu::sim::blockIdx;
using polygpu::sim::gridDim;
using polygpu::sim::threadIdx;
using polygpu::sim::warpSize;

inline void __syncthreads() { polygpu::sim::block_barrier(); }

namespace polygpu::detail {

template <class... Parameters, std::size_t... index>
std::unique_ptr<const sim::Kernel> bind_kernel(void (*kernel)(Parameters...),
                                               [[maybe_unused]] void** arguments,
                                               std::index_sequence<index...>) {
  auto body = [kernel, ... values = *static_cast<Parameters*>(arguments[index])] { kernel(values...); };
  return std::make_unique<sim::KernelOf<decltype(body)>>(std::move(body));
}

/// The simulator cannot look a kernel's parameters up, so its entry brings a function that knows them.
template <class... Parameters>
KernelEntry entry_of(void (*kernel)(Parameters...)) noexcept {
  const auto bind = [](const void* function, void** arguments) {
    const auto typed = reinterpret_cast<void (*)(Parameters...)>(const_cast<void*>(function));
    return bind_kernel(typed, arguments, std::index_sequence_for<Parameters...>{}).release();
  };
  return {reinterpret_cast<const void*>(kernel), bind};
}

inline unsigned char* dynamic_shared_bytes() { return sim::dynamic_shared; }

inline constexpr std::uint64_t all_lanes = ~std::uint64_t{0};

inline int warp_width() { return warpSize; }
inline std::uint32_t warp_read(std::uint32_t word, int lane) {
  return static_cast<std::uint32_t>(sim::warp_exchange(all_lanes, word, lane & (warpSize - 1)).value);
}
inline std::uint64_t warp_vote(bool vote) { return sim::warp_exchange(all_lanes, vote ? 1 : 0, 0).nonzero; }
inline void warp_barrier() { sim::warp_exchange(all_lanes, 0, 0); }

}  // namespace polygpu::detail
