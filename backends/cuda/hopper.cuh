// The Hopper instructions that the split-precision kernel uses.
#pragma once

#include <cstdint>

namespace polygpu::backend::hopper {

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

/// These two set the registers of each thread of the calling warpgroup. What one gives up, another can take.
template <unsigned count>
__device__ void give_up_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(count));
}
template <unsigned count>
__device__ void take_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count));
}

/// A barrier in shared memory, whose phase ends when enough threads, and all expected bytes, have arrived.
class Barrier {
 public:
  __device__ void initialize(unsigned arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals));
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }

  __device__ void arrive_expecting(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
                 "r"(bytes)
                 : "memory");
  }

  /// Waits for the end of a phase, counted from 0. Only the current phase and the one before can be told
  /// apart.
  __device__ void wait(unsigned phase) {
    unsigned has_ended = 0;
    while (has_ended == 0) {  // NOLINT(bugprone-infinite-loop): the assembly sets it
      asm volatile(
          "{ .reg .pred ended; mbarrier.try_wait.parity.shared::cta.b64 ended, [%1], %2; selp.u32 %0, 1, 0, "
          "ended; }"
          : "=r"(has_ended)
          : "r"(shared_address(this)), "r"(phase % 2)
          : "memory");
    }
  }

 private:
  std::uint64_t state_;
};

/// Starts a copy from global to shared memory, whose bytes arrive at `barrier`.
__device__ inline void copy_in_bulk(void* to, const void* from, unsigned bytes, Barrier& barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
          shared_address(to)),
      "l"(from), "r"(bytes), "r"(shared_address(&barrier))
      : "memory");
}

/// A matrix descriptor counts addresses and strides in units of this many bytes.
inline constexpr unsigned descriptor_unit_bytes = 16;

/// How wgmma is told of a matrix in shared memory: lines of 128 bytes, swizzled in groups of eight lines.
__device__ inline std::uint64_t matrix_descriptor(const void* lines) {
  constexpr unsigned group_bytes = 8 * 128;
  constexpr std::uint32_t address_mask = 0x3ffff;
  // The descriptor's fields begin at bits 62, 32, 16 and 0.
  constexpr std::uint64_t swizzle_128_bytes = std::uint64_t{1} << 62;
  constexpr std::uint64_t group_stride = std::uint64_t{group_bytes / descriptor_unit_bytes} << 32;
  constexpr std::uint64_t unused_leading_stride = std::uint64_t{1} << 16;
  return swizzle_128_bytes | group_stride | unused_leading_stride |
         (shared_address(lines) & address_mask) / descriptor_unit_bytes;
}

/// A thread's part of a warpgroup's 64 x 128 sums.
inline constexpr int sums_per_thread = 64;
using Sums = float[sums_per_thread];

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

#define POLYGPU_EIGHT(i)                                                                      \
  "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), \
      "+f"(d[i + 6]), "+f"(d[i + 7])

/// Starts d = a b, or d += a b, for 64 lines of A and 128 of B at a depth of 16.
__device__ inline void multiply(Sums& d, std::uint64_t a, std::uint64_t b, bool accumulate) {
  asm volatile(
      "{ .reg .pred accumulate; setp.ne.b32 accumulate, %66, 0;"
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
      "}, %64, %65, accumulate, 1, 1, 0, 0; }"
      : POLYGPU_EIGHT(0), POLYGPU_EIGHT(8), POLYGPU_EIGHT(16), POLYGPU_EIGHT(24), POLYGPU_EIGHT(32),
        POLYGPU_EIGHT(40), POLYGPU_EIGHT(48), POLYGPU_EIGHT(56)
      : "l"(a), "l"(b), "r"(static_cast<int>(accumulate)));
}

#undef POLYGPU_EIGHT

__device__ inline void finish_products(Sums& d) {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  // Keeps the compiler from reading the sums before the wait.
#pragma unroll
  for (float& sum : d) asm volatile("" : "+f"(sum)::"memory");
}

}  // namespace polygpu::backend::hopper
