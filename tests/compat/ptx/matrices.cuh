// The matrices of tensor cores. The elements are small whole numbers, so that no product depends on the order
// of its additions, which PTX leaves open. Only the first blocks multiply, since that is slow to simulate.
#pragma once

#include "rows.cuh"

namespace intrinsics {

inline constexpr unsigned blocks_that_multiply = 4;

/// A stream of numbers from a sample.
class Elements {
 public:
  __device__ explicit Elements(const Operands& given)
      : state_(given.longs.x ^ given.longs.z << 7 ^ threadIdx.x) {}

  __device__ unsigned word() {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return static_cast<unsigned>(state_ >> 32);
  }
  __device__ int near_overflow() { return static_cast<int>(0x80000000 + word() % 4096 - 2048); }
  __device__ float single() { return static_cast<float>(word() % 9) - 4; }
  __device__ double wide() { return single(); }
  /// With low bits that must be ignored.
  __device__ unsigned tf32() {
    const unsigned bits = __float_as_uint(single() + 0.5F);
    return bits + word() % 0x2000;
  }
  __device__ unsigned halves() {
    return pair_of([&] { return __half_as_ushort(__float2half(single())); });
  }
  __device__ unsigned bfloat16s() {
    return pair_of([&] { return __float_as_uint(single()) >> 16; });
  }
  /// Each is 2 or 3 as an e4m3 and as an e5m2, give or take its sign and, as an e5m2, a factor of 2.
  __device__ unsigned bytes() { return (word() & 0x84848484) | 0x40404040; }

 private:
  template <class Draw>
  static __device__ unsigned pair_of(Draw draw) {
    const unsigned low = draw();
    return low + draw() * 0x10000U;
  }

  unsigned long long state_;
};

// %0 to %7 are both C and D, %8 to %15 are A, and %16 to %19 are B. The text uses as many as its shape has.
#define PRODUCT(sum, draw_sum, factor, draw_factor, name, operands)                                  \
  do {                                                                                               \
    decltype(elements.draw_sum()) d[8];                                                              \
    decltype(elements.draw_factor()) a[12];                                                          \
    for (auto& each : d) each = elements.draw_sum();                                                 \
    for (auto& each : a) each = elements.draw_factor();                                              \
    if (blockIdx.x < blocks_that_multiply)                                                           \
      asm volatile("mma.sync.aligned." name " " operands ";"                                         \
                   : "+" #sum(d[0]), "+" #sum(d[1]), "+" #sum(d[2]), "+" #sum(d[3]), "+" #sum(d[4]), \
                     "+" #sum(d[5]), "+" #sum(d[6]), "+" #sum(d[7])                                  \
                   : #factor(a[0]), #factor(a[1]), #factor(a[2]), #factor(a[3]), #factor(a[4]),      \
                     #factor(a[5]), #factor(a[6]), #factor(a[7]), #factor(a[8]), #factor(a[9]),      \
                     #factor(a[10]), #factor(a[11]));                                                \
    column.put("mma.sync.aligned." name, folded(d));                                                 \
  } while (false)

#define D2(a, b) "{%0, %1}, " a ", " b ", {%0, %1}"
#define D4(a, b) "{%0, %1, %2, %3}, " a ", " b ", {%0, %1, %2, %3}"
#define D8(a, b) "{%0, %1, %2, %3, %4, %5, %6, %7}, " a ", " b ", {%0, %1, %2, %3, %4, %5, %6, %7}"
#define A1 "{%8}"
#define A2 "{%8, %9}"
#define A4 "{%8, %9, %10, %11}"
#define A8 "{%8, %9, %10, %11, %12, %13, %14, %15}"
#define B1 "{%16}"
#define B2 "{%16, %17}"
#define B4 "{%16, %17, %18, %19}"

__device__ inline void try_products(Column& column, const Operands& given) {
  Elements elements(given);
  PRODUCT(r, halves, r, halves, "m8n8k4.row.col.f16.f16.f16.f16", D4(A2, B2));
  PRODUCT(r, halves, r, halves, "m8n8k4.col.row.f16.f16.f16.f16", D4(A2, B2));
  PRODUCT(f, single, r, halves, "m8n8k4.row.row.f32.f16.f16.f32", D8(A2, B2));
  PRODUCT(f, single, r, halves, "m8n8k4.col.col.f32.f16.f16.f32", D8(A2, B2));
  PRODUCT(r, halves, r, halves, "m16n8k8.row.col.f16.f16.f16.f16", D2(A2, B1));
  PRODUCT(r, halves, r, halves, "m16n8k16.row.col.f16.f16.f16.f16", D2(A4, B2));
  PRODUCT(r, halves, r, bytes, "m16n8k32.row.col.f16.e4m3.e5m2.f16", D2(A4, B2));
  PRODUCT(f, single, r, halves, "m16n8k8.row.col.f32.f16.f16.f32", D4(A2, B1));
  PRODUCT(f, single, r, halves, "m16n8k16.row.col.f32.f16.f16.f32", D4(A4, B2));
  PRODUCT(f, single, r, bfloat16s, "m16n8k16.row.col.f32.bf16.bf16.f32", D4(A4, B2));
  PRODUCT(f, single, r, tf32, "m16n8k4.row.col.f32.tf32.tf32.f32", D4(A2, B1));
  PRODUCT(f, single, r, tf32, "m16n8k8.row.col.f32.tf32.tf32.f32", D4(A4, B2));
  PRODUCT(f, single, r, bytes, "m16n8k16.row.col.f32.e4m3.e4m3.f32", D4(A2, B1));
  PRODUCT(f, single, r, bytes, "m16n8k32.row.col.f32.e5m2.e4m3.f32", D4(A4, B2));
  PRODUCT(d, wide, d, wide, "m8n8k4.row.col.f64.f64.f64.f64", D2(A1, B1));
  PRODUCT(d, wide, d, wide, "m16n8k4.row.col.f64.f64.f64.f64", D4(A2, B1));
  PRODUCT(d, wide, d, wide, "m16n8k8.row.col.f64.f64.f64.f64", D4(A4, B2));
  PRODUCT(d, wide, d, wide, "m16n8k16.row.col.f64.f64.f64.f64", D4(A8, B4));
  PRODUCT(r, near_overflow, r, word, "m8n8k16.row.col.s32.s8.u8.s32", D2(A1, B1));
  PRODUCT(r, near_overflow, r, word, "m16n8k16.row.col.satfinite.s32.u8.s8.s32", D4(A2, B1));
  PRODUCT(r, near_overflow, r, word, "m16n8k32.row.col.satfinite.s32.s8.s8.s32", D4(A4, B2));
  PRODUCT(r, word, r, word, "m8n8k32.row.col.s32.s4.u4.s32", D2(A1, B1));
  PRODUCT(r, word, r, word, "m16n8k32.row.col.s32.u4.u4.s32", D4(A2, B1));
  PRODUCT(r, word, r, word, "m16n8k64.row.col.s32.s4.s4.s32", D4(A4, B2));
  PRODUCT(r, word, r, word, "m8n8k128.row.col.s32.b1.b1.s32.and.popc", D2(A1, B1));
  PRODUCT(r, word, r, word, "m16n8k128.row.col.s32.b1.b1.s32.xor.popc", D4(A2, B1));
  PRODUCT(r, word, r, word, "m16n8k256.row.col.s32.b1.b1.s32.and.popc", D4(A4, B2));
}

// Each lane gives the address of the 16 bytes of another. The row holds four registers and the lane's own
// bytes.
#define MOVE_MATRICES(text)                                                                \
  do {                                                                                     \
    unsigned all[8];                                                                       \
    for (unsigned& each : all) each = elements.word();                                     \
    memcpy(own, all + 4, 16);                                                              \
    __syncthreads();                                                                       \
    asm volatile(text                                                                      \
                 : "+r"(all[0]), "+r"(all[1]), "+r"(all[2]), "+r"(all[3])                  \
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(other))), "l"(other) \
                 : "memory");                                                              \
    __syncthreads();                                                                       \
    memcpy(all + 4, own, 16);                                                              \
    column.put(text, folded(all));                                                         \
  } while (false)

/// `rows` has 16 bytes of shared memory for each thread of the block.
__device__ inline void try_matrix_moves(Column& column, const Operands& given, uint4* rows) {
  Elements elements(given);
  void* const own = rows + threadIdx.x;
  void* const other = rows + (threadIdx.x ^ 11);
  MOVE_MATRICES("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%4];");
  MOVE_MATRICES("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%5];");
  MOVE_MATRICES("ldmatrix.sync.aligned.x4.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];");
  MOVE_MATRICES("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%4], {%0, %1};");
  MOVE_MATRICES("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%4], {%0, %1, %2, %3};");
  ROW(r, WORDS, "movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;");
}

}  // namespace intrinsics
