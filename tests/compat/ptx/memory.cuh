// Loads, stores, atomics and asynchronous copies, each on memory of the thread's own.
#pragma once

#include "rows.cuh"

namespace intrinsics {

/// Four words of global memory and four of shared memory, aligned for a vector.
struct OwnMemory {
  __device__ void fill(unsigned long long low, unsigned long long high) const {
    const unsigned long long both[] = {low, high};
    memcpy(global, both, sizeof both);
    memcpy(shared, both, sizeof both);
  }
  [[nodiscard]] __device__ unsigned long long contents_and(unsigned long long result) const {
    const unsigned all[] = {global[0], global[1], global[2], global[3],
                            shared[0], shared[1], shared[2], shared[3]};
    return folded({folded(all), result});
  }

  unsigned* global;
  unsigned* shared;
};

// The row holds the result and all that the memory then holds. %4 is the global memory, %5 the shared one by
// its own address, and %6 the same by a pointer.
#define IN_MEMORY(low, high, out, text, ...)                                                         \
  do {                                                                                               \
    own.fill(low, high);                                                                             \
    Result_##out result = 0;                                                                         \
    asm volatile(text                                                                                \
                 : "+" #out(result)                                                                  \
                 : __VA_ARGS__, "l"(own.global),                                                     \
                   "r"(static_cast<unsigned>(__cvta_generic_to_shared(own.shared))), "l"(own.shared) \
                 : "memory");                                                                        \
    column.put(text, own.contents_and(folded({result})));                                            \
  } while (false)
#define ACCESS(out, in, text) IN_MEMORY(given.longs.z, ~given.longs.y, out, text, in)

__device__ inline void try_loads_and_stores(Column& column, const Operands& given, OwnMemory own) {
  ACCESS(r, WORDS, "ld.global.s8 %0, [%4+3];");
  ACCESS(r, WORDS, "ld.global.ca.u8 %0, [%4+1];");
  ACCESS(l, WORDS, "ld.shared.s16 %0, [%5+2];");
  ACCESS(f, WORDS, "ld.f32 %0, [%6+12];");
  ACCESS(d, WORDS, "ld.global.cg.f64 %0, [%4+8];");
  ACCESS(r, WORDS, "ld.global.cv.b32 {%0}, [%4];");
  ACCESS(r, WORDS, "{ .reg .b32 a; add.u32 a, %5, 16; ld.volatile.shared::cta.u32 %0, [a+-4]; }");
  ACCESS(r, WORDS,
         "{ .reg .v4 .u32 v; ld.global.L1::no_allocate.L2::128B.v4.u32 v, [%4]; sub.u32 %0, v.w, v.x; }");
  ACCESS(h, WORDS, "ld.relaxed.cta.shared.v4.u16 {_, _, %0, _}, [%5+8];");
  ACCESS(l, WORDS, "ld.relaxed.gpu.v2.u64 {_, %0}, [%4];");
  ACCESS(r, WORDS, "ld.global.acquire.sys.u32 %0, [%4];");
  ACCESS(r, WORDS,
         "{ .reg .b64 p; createpolicy.fractional.L2::evict_last.b64 p, 0.5; ld.global.L2::cache_hint.u32 %0, "
         "[%4], p; }");
  ACCESS(r, WORDS,
         "{ .reg .b64 p; createpolicy.range.L2::evict_first.b64 p, [%4], 16, 16; "
         "st.global.L2::cache_hint.u32 [%4], %1, p; }");
  ACCESS(r, WORDS, "st.global.u8 [%4+5], %1;");
  ACCESS(r, SHORTS, "st.shared.v2.b16 [%5+4], {%1, %2};");
  ACCESS(r, FLOATS, "st.global.cs.v4.f32 [%4], {%1, %2, %3, 1.0};");
  ACCESS(r, WORDS, "st.volatile.v4.u32 [%6], {%1, %2, %3, %1};");
  ACCESS(r, LONGS, "st.release.gpu.global.u64 [%4+8], %1;");
  ACCESS(r, WORDS,
         "{ .reg .b64 a; cvta.to.shared.u64 a, %6; st.shared.u32 [a], %1; cvta.shared.u64 a, a; ld.u32 %0, "
         "[a+4]; }");
  ACCESS(r, WORDS, "{ .reg .b64 a; cvta.to.global.u64 a, %4; cvta.global.u64 a, a; st.u32 [a], %1; }");
  ACCESS(r, WORDS,
         "{ .reg .pred p; isspacep.global p, %4; @p add.u32 %0, %0, 1; isspacep.global p, %6; @p add.u32 %0, "
         "%0, 2; }");
  ACCESS(r, WORDS,
         "{ .reg .pred p; isspacep.shared p, %4; @p add.u32 %0, %0, 1; isspacep.shared p, %6; @p add.u32 %0, "
         "%0, 2; }");
  ACCESS(
      r, WORDS,
      "membar.cta; membar.gl; membar.sys; fence.sc.gpu; fence.acq_rel.cta; fence.proxy.async.shared::cta;");
  ACCESS(r, WORDS,
         "prefetch.global.L2 [%4]; prefetchu.L1 [%4]; nanosleep.u32 10; pmevent 1; griddepcontrol.wait;");
  // The last two need 128 bytes of their own, and the first two end the kernel.
  ACCESS(r, WORDS,
         "{ .reg .pred p; setp.eq.u64 p, %4, 0; @p trap; @p brkpt; @p discard.L2 [%4], 128; @p "
         "applypriority.L2::evict_normal [%4], 128; }");

  const unsigned local[] = {given.words.x, given.words.y};
  unsigned is_local = 0;
  asm("{ .reg .pred p; isspacep.local p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(is_local)
      : "l"(local + given.count % 2));
  column.put("isspacep.local", is_local + 2 * __isLocal(own.global) + 4 * __isLocal(own.shared));
}

__device__ inline void try_read_only(Column& column, const Operands& given, const Sample* samples) {
  const Three<const Sample*> pointers{samples, samples + 1, samples + given.count};
  ROW(l, THREE("l", pointers), "ld.global.nc.u64 %0, [%3];");
  ROW(l, THREE("l", pointers), "ldu.global.u64 %0, [%2+8];");
}

__device__ inline void try_atomics(Column& column, const Operands& given, OwnMemory own) {
  ACCESS(r, WORDS, "atom.add.u32 %0, [%4], %1;");
  ACCESS(r, WORDS, "atom.shared.min.s32 %0, [%5], %1;");
  ACCESS(r, WORDS, "atom.max.acquire.sys.u32 %0, [%6], %1;");
  ACCESS(r, WORDS, "atom.global.inc.u32 %0, [%4], %1;");
  ACCESS(r, WORDS, "atom.global.dec.u32 %0, [%4], %1;");
  ACCESS(r, WORDS, "atom.acq_rel.cta.and.b32 %0, [%4+4], %1;");
  ACCESS(l, LONGS, "atom.relaxed.gpu.xor.b64 %0, [%4], %1;");
  ACCESS(l, LONGS, "atom.exch.b64 %0, [%6+8], %1;");
  ACCESS(l, LONGS, "atom.global.min.s64 %0, [%4], %1;");
  ACCESS(h, SHORTS, "atom.global.cas.b16 %0, [%4], %1, %2;");
  ACCESS(r, WORDS, "atom.cas.release.gpu.b32 %0, [%4], %3, %2;");
  ACCESS(l, LONGS, "atom.shared.cas.b64 %0, [%5], %1, %2;");
  ACCESS(r, WORDS,
         "red.or.b32 [%4], %1; red.release.sys.global.add.s32 [%4+4], %2; red.shared.inc.u32 [%5], %1;");

  // Small whole numbers, since the GPU flushes subnormal ones in some memory and not in other.
  const Three<float> floats{given.count - 30.0F, given.other_count * 0.5F, 0};
  const Three<double> doubles{floats.x, floats.y, 0};
  const Three<unsigned short> halves{static_cast<unsigned short>(given.halves.x & 0xbfff), 0, 0};
  const Three<unsigned> pairs{given.half_pairs.x & 0xbfffbfff, given.half_pairs.y & 0xbfffbfff, 0};
  constexpr unsigned long long numbers = 0x4049'0fdb'c2f6'e979;  // in each format
  IN_MEMORY(numbers, numbers, f, "atom.add.f32 %0, [%4], %1; red.shared.add.f32 [%5+4], %2;",
            THREE("f", floats));
  IN_MEMORY(numbers, numbers, f, "atom.global.add.v2.f32 {_, %0}, [%4], {%1, %2};", THREE("f", floats));
  IN_MEMORY(numbers, numbers, d, "atom.add.f64 %0, [%4], %1;", THREE("d", doubles));
  IN_MEMORY(numbers, numbers, h, "atom.add.noftz.f16 %0, [%4+2], %1; red.add.noftz.bf16 [%4+4], %1;",
            THREE("h", halves));
  IN_MEMORY(numbers, numbers, r,
            "atom.add.noftz.f16x2 %0, [%6], %1; red.global.max.noftz.v2.bf16x2 [%4], {%1, %2};",
            THREE("r", pairs));
}

/// Inlined, CUDA 13.0's ptxas makes an illegal instruction of it.
__attribute__((noinline)) __device__ inline void try_copy_with_policy(Column& column, const Operands& given,
                                                                      OwnMemory own) {
  ACCESS(r, WORDS,
         "{ .reg .b64 p; createpolicy.fractional.L2::evict_first.b64 p; "
         "cp.async.ca.shared.global.L2::cache_hint [%5+8], [%4], 8, p; cp.async.wait_all; }");
}

// Shared memory starts as global memory does, so each copy goes to another place in it, or has a store before
// it.
__device__ inline void try_copies(Column& column, const Operands& given, OwnMemory own) {
  ACCESS(r, WORDS, "cp.async.ca.shared.global [%5+4], [%4+8], 4; cp.async.wait_all;");
  ACCESS(r, WORDS,
         "st.u32 [%4], %1; membar.gl; cp.async.cg.shared.global.L2::128B [%5], [%4], 16; "
         "cp.async.commit_group; cp.async.wait_group 0;");
  ACCESS(r, WORDS,
         "{ .reg .u32 n; and.b32 n, %1, 15; cp.async.ca.shared::cta.global [%5], [%4], 16, n; "
         "cp.async.wait_all; }");
  ACCESS(r, WORDS,
         "{ .reg .pred p; setp.lt.u32 p, %1, %2; cp.async.ca.shared.global [%5], [%4+8], 8, p; "
         "cp.async.wait_all; }");
  try_copy_with_policy(column, given, own);
  ACCESS(r, WORDS,
         "cp.async.ca.shared.global [%5], [%4+8], 8; cp.async.commit_group; cp.async.ca.shared.global "
         "[%5+8], [%4], 8; "
         "cp.async.commit_group; cp.async.wait_group 1; ld.shared.u32 %0, [%5]; cp.async.wait_group 0;");
  ACCESS(r, WORDS,
         "st.shared.u32 [%5+4], %1; fence.proxy.async; cp.async.bulk.prefetch.L2.global [%4], 16; "
         "cp.async.bulk.global.shared::cta.bulk_group [%4], [%5], 16; cp.async.bulk.commit_group; "
         "cp.async.bulk.wait_group 0; fence.proxy.async;");
}

}  // namespace intrinsics
