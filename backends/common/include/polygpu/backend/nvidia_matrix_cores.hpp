// NVIDIA's tensor cores, through mma.sync. The simulator's matrix_cores.hpp says what each function is for.
#pragma once

#include <polygpu/backend/tile_layouts.hpp>

#include <cstdint>

namespace polygpu::detail::tiles {

template <class T>
POLYGPU_HOST_DEVICE constexpr LaneLayout<T> layout() {
#if __CUDA_ARCH__ >= 800
  return {Cores::nvidia, 32};
#else
  return {Cores::none, 32};
#endif
}

template <class T>
inline constexpr unsigned most_words = layout<T>().words();
inline constexpr unsigned most_sums = layout<Half>().sums();
inline constexpr unsigned most_lanes = 32;

template <class T>
inline constexpr bool may_have_cores = layout<T>().cores != Cores::none;

#define POLYGPU_MMA_16_BITS(type)                                            \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                 \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                       \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[2 * band]), "r"(b[2 * band + 1]))

// An instruction takes one band of eight columns.
template <class T>
__device__ void multiply_on_cores(Sum<T>* sums, const Word<T>* a, const Word<T>* b) {
#pragma unroll
  for (unsigned band = 0; band < 2; ++band) {
    Sum<T>* d = sums + 4 * band;
    if constexpr (std::is_same_v<T, Half>) {  // NOLINT(bugprone-branch-clone): their PTX differs
      POLYGPU_MMA_16_BITS("f16");
    } else if constexpr (std::is_same_v<T, BFloat16>) {
      POLYGPU_MMA_16_BITS("bf16");
    } else {
#if __CUDA_ARCH__ >= 900
      // Hopper runs the older shape at half its speed.
      asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, "
          "%3};"
          : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
          : "d"(a[0]), "d"(a[1]), "d"(b[band]));
#else
#pragma unroll
      for (unsigned rows = 0; rows < 2; ++rows) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(d[2 * rows]), "+d"(d[2 * rows + 1])
            : "d"(a[rows]), "d"(b[band]));
      }
#endif
    }
  }
}

#undef POLYGPU_MMA_16_BITS

template <class T>
inline constexpr bool loads_shared_tiles = may_have_cores<T> && !is_double<T>;

#define POLYGPU_LDMATRIX(order)                                                            \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" order ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])            \
               : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(row)))            \
               : "memory")

// Each word comes from a square of 8 by 8 elements, and each lane points at one row of one square.
template <class Locate>
__device__ void load_shared_tile(std::uint32_t* words, Side side, unsigned lane, bool is_depth_contiguous,
                                 Locate locate) {
  const OperandPlace corner = layout<Half>().place_of_word(side, 0, lane / 8);
  if (is_depth_contiguous) {
    const void* row = locate({corner.line + lane % 8, corner.k});
    POLYGPU_LDMATRIX("");
  } else {
    const void* row = locate({corner.line, corner.k + lane % 8});
    POLYGPU_LDMATRIX(".trans");
  }
}

#undef POLYGPU_LDMATRIX

}  // namespace polygpu::detail::tiles
