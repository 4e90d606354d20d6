// Copies from global to shared memory that run beside a thread's arithmetic. From Ampere on, NVIDIA's GPUs
// make them by themselves. Elsewhere the data waits in registers.
#pragma once

#include <polygpu/annotations.hpp>

#include <cstdint>

#if defined(__NVCC__) && !defined(POLYGPU_AS_NVCC)
#define POLYGPU_IS_NVIDIA_CODE 1
#else
#define POLYGPU_IS_NVIDIA_CODE 0
#endif

namespace polygpu::detail {

/// Whether a block has at least 96 KiB of shared memory, and asynchronous copies to it, on all of this
/// backend's GPUs with matrix cores.
inline constexpr bool has_deep_pipelines = POLYGPU_IS_NVIDIA_CODE == 1;

/// What one copy moves.
template <class T>
struct alignas(16) CopiedChunk {
  static constexpr unsigned size = 16 / sizeof(T);
  T values[size];
};

/// One copy at a time. Its data is there after start(), finish(), close_copy_group() and a
/// wait_for_copy_groups() that covers the group. If `is_inside` is false, it writes zeros and reads nothing.
#if POLYGPU_IS_NVIDIA_CODE && __CUDA_ARCH__ >= 800

template <class T>
class ChunkCopy {
 public:
  __device__ void start(T* to, const T* from, bool is_inside) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                     static_cast<std::uint32_t>(__cvta_generic_to_shared(to))),
                 "l"(from), "r"(is_inside ? 16 : 0)
                 : "memory");
  }
  __device__ void finish(T* /*to*/) {}
};

__device__ inline void close_copy_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Waits for all of the thread's groups but the latest `left`.
template <int left>
__device__ void wait_for_copy_groups() {
  asm volatile("cp.async.wait_group %0;" ::"n"(left) : "memory");
}

#else

template <class T>
class ChunkCopy {
 public:
  POLYGPU_DEVICE void start(T* /*to*/, const T* from, bool is_inside) {
    for (std::uint32_t& word : held_) word = 0;
    if (!is_inside) return;
    for (unsigned i = 0; i < words; ++i) held_[i] = reinterpret_cast<const Words*>(from)->values[i];
  }
  POLYGPU_DEVICE void finish(T* to) {
    for (unsigned i = 0; i < words; ++i) reinterpret_cast<Words*>(to)->values[i] = held_[i];
  }

 private:
  // Word by word. Clang would give each 16-bit number a register of its own, and keep a whole struct in
  // memory.
  static constexpr unsigned words = 4;
  struct [[gnu::may_alias]] alignas(16) Words {
    std::uint32_t values[words];
  };

  std::uint32_t held_[words];
};

POLYGPU_DEVICE inline void close_copy_group() {}

template <int left>
POLYGPU_DEVICE void wait_for_copy_groups() {}

#endif

}  // namespace polygpu::detail

#undef POLYGPU_IS_NVIDIA_CODE
