// The ways of writing PTX, and of binding it to C++.
#pragma once

#include "rows.cuh"

namespace intrinsics {

__device__ inline void try_literals_and_moves(Column& column, const Operands& given) {
  ROW(r, WORDS, "mad.lo.s32 %0, %1, -3, 0x1FU + 0b101 * 010 - (1 << 4);");
  ROW(r, WORDS, "add .u32 %0, %1, WARP_SZ; /* a comment; */ // and another");
  ROW(l, LONGS, "xor.b64 %0, %1, 0xfedcba9876543210;");
  ROW(f, FLOATS, "fma.rn.f32 %0, %1, 0f3FB8AA3B, -1.5e-3;");
  ROW(f, FLOATS, "add.rn.f32 %0, %1, 0d3FF0000010000001;");
  ROW(d, DOUBLES, "fma.rn.f64 %0, %1, 0.1, 0dC000000000000001;");
  ROW(r, WORDS, "mov.b32 %0, 0f3f800000;");
  ROW(r, SHORTS, "mov.b32 %0, {%1, %2};");
  ROW(l, SHORTS, "mov.b64 %0, {%1, %2, %3, 7};");
  ROW(l, FLOATS, "mov.b64 %0, {%1, 0f3f800000};");
  ROW(r, DOUBLES, "mov.b64 {_, %0}, %1;");
  ROW(r, WORDS, "{ .reg .b8 b<4>; mov.b32 {b0, b1, b2, b3}, %1; mov.b32 %0, {b2, b0, b3, b3}; }");
  ROW(r, WORDS, "{ .reg .v2 .u32 v, w; mov.v2.u32 v, {%1, %2}; mov.v2.u32 w, v; sub.u32 %0, w.y, v.r; }");
  ROW(r, WORDS, "{ .reg .u32 %%t; mov.u32 %%t, %1; { .reg.u32 %%t; mov.u32 %%t, %2; } mov.u32 %0, %%t; }");
  NAMED_ROW("a loop", r,
            "{\n\t.reg .pred done;\n\t.reg .u32 left;\n\t"
            "mov.u32 left, %4; mov.u32 %0, %1;\n"
            "again%=:\n\t"
            ".pragma \"nounroll\";\n\t"
            "setp.eq.u32 done, left, 0; @done bra end; mad.lo.u32 %0, %0, 3, left; sub.u32 left, left, 1;\n\t"
            "bra.uni again%=;\n"
            "end:\n}",
            WORDS);
}

__device__ __forceinline__ unsigned add_to_carry(unsigned x, unsigned y) {
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(x) : "r"(y));
  return x;
}

__device__ __forceinline__ unsigned add_from_carry(unsigned x, unsigned y) {
  asm volatile("addc.u32 %0, %1, %2;" : "=r"(x) : "r"(x), "r"(y));
  return x;
}

template <int offset>
__device__ unsigned element_at(const unsigned* words) {
  unsigned element = 0;
  asm("ld.u32 %0, [%1 + %2 * 4];" : "=r"(element) : "l"(words), "n"(offset) : "memory");
  return element;
}

__device__ inline void try_bindings(Column& column, const Operands& given) {
  const auto [x, y, z] = given.words;
  // Other threads run between the two halves.
  const unsigned low = add_to_carry(x, y);
  asm volatile("bar.warp.sync -1;");
  column.put("a carry between functions", folded({low, add_from_carry(y, z)}));

  unsigned words[] = {x, y, z};
  unsigned next = x % 2;
  asm("add.u32 %0, %1, %1;" : "=r"(words[y % 3]) : "r"(words[next++]));
  column.put("an input is evaluated once", folded(words) + next);
  column.put("constant operands", element_at<-1>(words + 2) - element_at<2>(words));

  unsigned chosen = 0;
  asm volatile("{ .reg .pred is_less;");
  asm volatile("setp.lt.u32 is_less, %0, %1;" : : "r"(x), "r"(y));
  if (z % 2 == 0) {  // NOLINT(bugprone-branch-clone): their PTX differs
    asm volatile(R"(selp.u32 %0, 1, 2, is_less;)" : "=r"(chosen));
  } else
    asm volatile("selp.u32 %0, 3, 4, is_less;" : "=r"(chosen));
  asm volatile("}");
  column.put("a register between statements", chosen);

  float kept = given.floats.x;
  const unsigned* pointer = words;
  asm volatile("" : "+f"(kept), "+l"(pointer));
  asm volatile("// nothing but a comment");
  column.put("empty statements", folded({from_bits<float>(pointer[1] % 1024), comparable(kept)}));
}

}  // namespace intrinsics
