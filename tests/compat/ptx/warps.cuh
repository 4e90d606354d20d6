// Special registers, what the lanes of a warp do together, and barriers. A block has two warps.
#pragma once

#include "memory.cuh"

namespace intrinsics {

#define SPECIAL(name) NAMED_ROW("%" name, r, "mov.u32 %0, %%" name ";", WORDS)

__device__ inline void try_special_registers(Column& column, const Operands& given) {
  SPECIAL("tid.x");
  SPECIAL("ntid.x");
  SPECIAL("ntid.z");
  SPECIAL("ctaid.x");
  SPECIAL("nctaid.x");
  SPECIAL("laneid");
  SPECIAL("nwarpid");
  SPECIAL("lanemask_eq");
  SPECIAL("lanemask_lt");
  SPECIAL("lanemask_le");
  SPECIAL("lanemask_gt");
  SPECIAL("lanemask_ge");
  SPECIAL("dynamic_smem_size");
  // Of these, only so much is the same everywhere.
  PREDICATES(WORDS, "{ .reg .u32 a, b; mov.u32 a, %warpid; mov.u32 b, %nwarpid; setp.lt.u32 p, a, b; }");
  PREDICATES(WORDS, "{ .reg .u64 a, b; mov.u64 a, %clock64; mov.u64 b, %clock64; setp.le.u64 p, a, b; }");
  PREDICATES(WORDS,
             "{ .reg .u32 a, b; mov.u32 a, %clock; mov.u32 b, %clock; sub.u32 b, b, a; setp.ge.s32 p, b, 0; "
             "mov.u32 a, %clock_hi; }");
#ifndef POLYGPU_PORT_ON_HIP
  PREDICATES(WORDS, "{ .reg .u32 a, b; mov.u32 a, %smid; mov.u32 b, %nsmid; setp.lt.u32 p, a, b; }");
#endif
  PREDICATES(WORDS,
             "{ .reg .u64 a, b; mov.u64 a, %globaltimer; mov.u64 b, %globaltimer; setp.le.u64 p, a, b; }");
  PREDICATES(WORDS,
             "{ .reg .u32 a, b; mov.u32 a, %globaltimer_hi; mov.u32 b, %globaltimer_lo; mov.u32 b, "
             "%globaltimer_hi; setp.le.u32 p, a, b; }");
}

// The row holds the value, with its low bit changed by the predicate p.
#define WITH_PREDICATE(in, text) NAMED_ROW(text, r, "{ .reg .pred p; " text " @p xor.b32 %0, %0, 1; }", in)

__device__ inline void try_warps(Column& column, const Operands& given) {
  WITH_PREDICATE(WORDS, "shfl.sync.up.b32 %0|p, %1, 3, 0, -1;");
  WITH_PREDICATE(WORDS, "shfl.sync.up.b32 %0|p, %1, %4, 0x1800, -1;");
  WITH_PREDICATE(WORDS, "shfl.sync.down.b32 %0|p, %1, %4, 20, -1;");
  WITH_PREDICATE(WORDS, "shfl.sync.bfly.b32 %0|p, %1, %4, 0x101f, -1;");
  WITH_PREDICATE(WORDS, "shfl.sync.idx.b32 %0|p, %1, %2, 0x1c02, 0xffffffff;");
  ROW(f, FLOATS, "shfl.sync.idx.b32 %0, %1, %4, 31, -1;");
  ROW(r, WORDS, "{ .reg .pred p; setp.lt.u32 p, %1, %2; vote.sync.ballot.b32 %0, !p, -1; }");
  PREDICATES(WORDS, "setp.eq.u32 c, %4, 5; vote.sync.any.pred p, c, -1; vote.sync.all.pred q, !c, -1;");
  PREDICATES(WORDS, "setp.eq.u32 c, %4, 5; vote.sync.uni.pred p, c, -1; vote.uni.sync.pred q, !c, -1;");
  ROW(r, WORDS, "match.any.sync.b32 %0, %4, -1;");
  ROW(r, LONGS, "match.any.sync.b64 %0, %3, -1;");
  WITH_PREDICATE(WORDS, "min.u32 %0, %5, 1; match.all.sync.b32 %0|p, %0, -1;");
  ROW(r, WORDS, "redux.sync.add.u32 %0, %1, -1;");
  ROW(r, WORDS, "redux.sync.min.s32 %0, %1, -1;");
  ROW(r, WORDS, "redux.sync.xor.b32 %0, %1, -1;");
  WITH_PREDICATE(WORDS, "elect.sync %0|p, -1;");
  ROW(r, WORDS, "bar.warp.sync -1; activemask.b32 %0;");

  // Each warp splits in its own way, and each side names only its own lanes.
  unsigned members = 0;
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %1, 20; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
               : "=r"(members)
               : "r"(given.count));
  const Three<unsigned> some{given.words.x, members, 0};
  ROW(r, THREE("r", some), "redux.sync.max.u32 %0, %1, %2;");
  ROW(r, THREE("r", some), "bfind.u32 %0, %2; shfl.sync.idx.b32 %0, %1, %0, 31, %2;");
  WITH_PREDICATE(THREE("r", some), "elect.sync %0|p, %2;");
}

/// `slots` has a word of shared memory for each thread of the block.
__device__ inline void try_barriers(Column& column, const Operands& given, unsigned* slots) {
  const unsigned own = threadIdx.x, opposite = block_size - 1 - own;
  slots[own] = given.words.x;
  asm volatile("bar.sync 3;" ::: "memory");
  column.put("bar.sync 3;", slots[opposite]);
  ROW(r, WORDS, "{ .reg .pred p; setp.lt.u32 p, %1, %2; bar.red.popc.u32 %0, 0, p; }");
  PREDICATES(WORDS,
             "setp.eq.u32 c, %4, 5; barrier.red.or.pred p, 1, c; barrier.cta.red.and.aligned.pred q, 1, !c;");

#ifndef POLYGPU_PORT_ON_HIP
  // The first warp hands the second a value, and waits until it has been taken.
  unsigned taken = 0;
  for (unsigned round = 0; round < 3; ++round) {
    if (own < 32) {
      slots[own] = given.words.y + round;
      asm volatile("bar.arrive 1, %0; bar.sync 2, 64;" : : "r"(block_size) : "memory");
    } else {
      asm volatile("barrier.sync 1, 64;" ::: "memory");
      taken = 3 * taken + slots[opposite];
      asm volatile("barrier.arrive.aligned 2, 64;" ::: "memory");
    }
  }
  column.put("bar.arrive", taken);
  const Three<unsigned> numbers{given.words.x, given.words.y, 4 + own / 32};
  ROW(r, THREE("r", numbers), "{ .reg .pred p; setp.lt.u32 p, %1, %2; bar.red.popc.u32 %0, %3, 32, p; }");
  ROW(r, WORDS, "{ .reg .pred p; setp.gt.u32 p, %1, %2; bar.red.popc.u32 %0, 0, 64, p; }");
#endif
}

__device__ inline void wait_for_phase(unsigned barrier, unsigned parity) {
  asm volatile(
      "{ .reg .pred p; waiting: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra waiting; }"
      :
      : "r"(barrier), "r"(parity)
      : "memory");
}

__device__ inline void try_mbarriers(Column& column, const Operands& given, unsigned* slots,
                                     const Sample* sample) {
  __shared__ unsigned long long object;
  const auto barrier = static_cast<unsigned>(__cvta_generic_to_shared(&object));
  const unsigned own = threadIdx.x, opposite = block_size - 1 - own;
  if (own == 0) asm volatile("mbarrier.init.b64 [%0], %1;" : : "l"(&object), "r"(block_size) : "memory");
  __syncthreads();

  slots[own] = given.words.z;
  unsigned long long state = 0;
  asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(barrier) : "memory");
  for (unsigned has_passed = 0; has_passed == 0;)  // NOLINT(bugprone-infinite-loop): the PTX sets it
    asm volatile("{ .reg .pred p; mbarrier.test_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                 : "=r"(has_passed)
                 : "r"(barrier), "l"(state)
                 : "memory");
  column.put("mbarrier.arrive", slots[opposite]);
  __syncthreads();

  asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.mbarrier.arrive.noinc.shared.b64 [%2];"
               :
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(slots + own))), "l"(sample), "r"(barrier)
               : "memory");
  wait_for_phase(barrier, 1);
  column.put("cp.async.mbarrier.arrive", slots[opposite]);
  __syncthreads();

  // One thread goes through two phases alone. In the first, all others are dropped.
  unsigned seen[4] = {};
  if (own == 0)
    asm volatile(
        "{ .reg .b64 state; .reg .pred p;"
        "  mbarrier.arrive_drop.noComplete.shared.b64 state, [%4], 63; mbarrier.pending_count.b64 %0, state;"
        "  mbarrier.expect_tx.relaxed.cta.shared.b64 [%4], 16; mbarrier.arrive.expect_tx.shared.b64 _, [%4], "
        "8;"
        "  mbarrier.test_wait.parity.shared.b64 p, [%4], 0; selp.u32 %1, 1, 0, p;"
        "  mbarrier.complete_tx.relaxed.cta.shared.b64 [%4], 24;"
        "  mbarrier.test_wait.parity.shared.b64 p, [%4], 0; selp.u32 %2, 1, 0, p;"
        "  mbarrier.arrive.release.cta.shared.b64 state, [%4];"
        "  mbarrier.try_wait.acquire.cta.shared.b64 p, [%4], state, 1000; selp.u32 %3, 1, 0, p;"
        "  mbarrier.inval.shared.b64 [%4]; }"
        : "=r"(seen[0]), "=r"(seen[1]), "=r"(seen[2]), "=r"(seen[3])
        : "r"(barrier)
        : "memory");
  column.put("mbarrier.arrive_drop", seen[0] * 8 + seen[1] * 4 + seen[2] * 2 + seen[3]);
}

__device__ inline void try_bulk_copy(Column& column, const Operands& given, OwnMemory own) {
  __shared__ unsigned long long object;
  const auto barrier = static_cast<unsigned>(__cvta_generic_to_shared(&object));
  if (threadIdx.x == 0)
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" : : "r"(barrier), "r"(block_size) : "memory");
  own.fill(given.longs.x, given.longs.y);
  own.global[1] = given.words.z;
  asm volatile("fence.proxy.async;" : : : "memory");
  __syncthreads();
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];"
      "mbarrier.arrive.expect_tx.shared.b64 _, [%2], 16;"
      :
      : "r"(static_cast<unsigned>(__cvta_generic_to_shared(own.shared))), "l"(own.global), "r"(barrier)
      : "memory");
  wait_for_phase(barrier, 0);
  column.put("cp.async.bulk.mbarrier::complete_tx::bytes", own.contents_and(0));
}

}  // namespace intrinsics
