// Integer arithmetic, carries, bits and the video instructions.
#pragma once

#include "rows.cuh"

namespace intrinsics {

__device__ inline void try_integer_arithmetic(Column& column, const Operands& given) {
  BINARY(h, SHORTS, "add.u16");
  BINARY(h, SHORTS, "sub.s16");
  BINARY(h, SHORTS, "mul.lo.u16");
  BINARY(h, SHORTS, "mul.hi.s16");
  BINARY(h, SHORTS, "min.s16");
  BINARY(h, SHORTS, "max.u16");
  BINARY(r, SHORTS, "mul.wide.s16");
  BINARY(r, SHORTS, "mul.wide.u16");
  TERNARY(h, SHORTS, "mad.hi.u16");
  TERNARY(h, SHORTS, "sad.s16");
  UNARY(h, SHORTS, "abs.s16");
  UNARY(h, SHORTS, "neg.s16");
  BINARY(r, WORDS, "add.u32");
  BINARY(r, WORDS, "add.sat.s32");
  BINARY(r, WORDS, "sub.sat.s32");
  BINARY(r, WORDS, "add.s16x2");
  BINARY(r, WORDS, "add.u16x2");
  BINARY(r, WORDS, "mul.lo.s32");
  BINARY(r, WORDS, "mul.hi.s32");
  BINARY(r, WORDS, "mul.hi.u32");
  BINARY(r, WORDS, "mul24.lo.s32");
  BINARY(r, WORDS, "mul24.hi.s32");
  BINARY(r, WORDS, "mul24.hi.u32");
  BINARY(r, WORDS, "min.s32");
  BINARY(r, WORDS, "max.u32");
  BINARY(r, WORDS, "min.relu.s32");
  BINARY(r, WORDS, "max.s16x2");
  BINARY(r, WORDS, "min.u16x2");
  BINARY(r, WORDS, "min.relu.s16x2");
  BINARY(l, WORDS, "mul.wide.s32");
  BINARY(l, WORDS, "mul.wide.u32");
  TERNARY(r, WORDS, "mad.lo.s32");
  TERNARY(r, WORDS, "mad.hi.u32");
  TERNARY(r, WORDS, "mad.hi.sat.s32");
  TERNARY(r, WORDS, "mad24.lo.u32");
  TERNARY(r, WORDS, "mad24.hi.s32");
  TERNARY(r, WORDS, "mad24.hi.sat.s32");
  TERNARY(r, WORDS, "sad.u32");
  TERNARY(r, WORDS, "sad.s32");
  TERNARY(r, WORDS, "dp4a.u32.u32");
  TERNARY(r, WORDS, "dp4a.s32.s32");
  TERNARY(r, WORDS, "dp4a.u32.s32");
  TERNARY(r, WORDS, "dp2a.lo.s32.u32");
  TERNARY(r, WORDS, "dp2a.hi.u32.s32");
  UNARY(r, WORDS, "abs.s32");
  UNARY(r, WORDS, "neg.s32");
  BINARY(l, LONGS, "add.s64");
  BINARY(l, LONGS, "sub.u64");
  BINARY(l, LONGS, "mul.lo.s64");
  BINARY(l, LONGS, "mul.hi.s64");
  BINARY(l, LONGS, "mul.hi.u64");
  BINARY(l, LONGS, "min.u64");
  BINARY(l, LONGS, "max.s64");
  TERNARY(l, LONGS, "mad.hi.s64");
  TERNARY(l, LONGS, "sad.u64");
  UNARY(l, LONGS, "abs.s64");
  UNARY(l, LONGS, "neg.s64");
  ROW(l, WORDS, "{ .reg .s64 c; mov.b64 c, {%3, %4}; mad.wide.s32 %0, %1, %2, c; }");
  // The divisor is made odd, since PTX promises nothing for 0.
  ROW(r, WORDS, "or.b32 %0, %2, 1; div.s32 %0, %1, %0;");
  ROW(r, WORDS, "or.b32 %0, %2, 1; div.u32 %0, %1, %0;");
  ROW(r, WORDS, "or.b32 %0, %2, 1; rem.s32 %0, %1, %0;");
  ROW(r, WORDS, "or.b32 %0, %2, 1; rem.u32 %0, %1, %0;");
  ROW(l, LONGS, "or.b64 %0, %2, 1; div.s64 %0, %1, %0;");
  ROW(l, LONGS, "or.b64 %0, %2, 1; rem.u64 %0, %1, %0;");
}

__device__ inline void try_carries(Column& column, const Operands& given) {
  ROW(r, WORDS, "add.cc.u32 %0, %1, %2; addc.u32 %0, %0, %3;");
  ROW(r, WORDS, "add.cc.s32 %0, %1, %2; addc.cc.s32 %0, %3, %0; addc.u32 %0, %0, %0;");
  ROW(r, WORDS, "sub.cc.u32 %0, %1, %2; subc.u32 %0, %0, %3;");
  ROW(r, WORDS, "sub.cc.u32 %0, %1, %2; subc.cc.u32 %0, %3, %0; subc.u32 %0, %0, 0;");
  ROW(r, WORDS, "sub.cc.u32 %0, %1, %2; addc.u32 %0, 0, 0;");
  ROW(r, WORDS, "add.cc.u32 %0, %1, %2; subc.u32 %0, 0, 0;");
  ROW(r, WORDS, "mad.lo.cc.u32 %0, %1, %2, %3; madc.hi.u32 %0, %1, %2, %0;");
  ROW(r, WORDS, "mad.hi.cc.s32 %0, %1, %2, %3; madc.lo.cc.u32 %0, %1, %3, %0; addc.u32 %0, %0, 0;");
  ROW(l, LONGS, "add.cc.u64 %0, %1, %2; addc.cc.u64 %0, %0, %3; addc.u64 %0, %0, 0;");
  ROW(l, LONGS, "sub.cc.s64 %0, %1, %2; subc.s64 %0, %0, %3;");
  ROW(l, LONGS, "mad.lo.cc.u64 %0, %1, %2, %3; madc.hi.cc.u64 %0, %1, %2, %0; addc.u64 %0, %0, 0;");
}

__device__ inline void try_bits(Column& column, const Operands& given) {
  BINARY(h, SHORTS, "xor.b16");
  UNARY(h, SHORTS, "not.b16");
  BINARY(r, WORDS, "and.b32");
  BINARY(r, WORDS, "or.b32");
  BINARY(r, WORDS, "shl.b32");
  BINARY(r, WORDS, "shr.s32");
  BINARY(r, WORDS, "shr.u32");
  BINARY(r, WORDS, "szext.clamp.s32");
  BINARY(l, LONGS, "xor.b64");
  UNARY(r, WORDS, "not.b32");
  UNARY(r, WORDS, "cnot.b32");
  UNARY(r, WORDS, "popc.b32");
  UNARY(r, WORDS, "clz.b32");
  UNARY(r, WORDS, "brev.b32");
  UNARY(r, WORDS, "bfind.u32");
  UNARY(r, WORDS, "bfind.s32");
  UNARY(r, WORDS, "bfind.shiftamt.s32");
  UNARY(r, LONGS, "popc.b64");
  UNARY(r, LONGS, "clz.b64");
  UNARY(r, LONGS, "bfind.s64");
  UNARY(r, LONGS, "bfind.shiftamt.u64");
  UNARY(l, LONGS, "brev.b64");
  TERNARY(r, WORDS, "shf.l.wrap.b32");
  TERNARY(r, WORDS, "shf.r.clamp.b32");
  TERNARY(r, WORDS, "bfe.u32");
  TERNARY(r, WORDS, "bfe.s32");
  TERNARY(r, WORDS, "prmt.b32");
  TERNARY(r, WORDS, "prmt.b32.f4e");
  TERNARY(r, WORDS, "prmt.b32.b4e");
  TERNARY(r, WORDS, "prmt.b32.rc8");
  TERNARY(r, WORDS, "prmt.b32.ecl");
  TERNARY(r, WORDS, "prmt.b32.ecr");
  TERNARY(r, WORDS, "prmt.b32.rc16");
  ROW(h, SHORTS, "shl.b16 %0, %1, %4;");
  ROW(h, SHORTS, "shr.s16 %0, %1, %4;");
  ROW(r, WORDS, "lop3.b32 %0, %1, %2, %3, 0x96;");
  ROW(r, WORDS, "lop3.b32 %0, %1, %2, %3, (0xf0 & 0xcc) | ~0xaa & 0xff;");
  ROW(r, WORDS, "shl.b32 %0, %1, %4;");
  ROW(r, WORDS, "shr.s32 %0, %1, %4;");
  ROW(r, WORDS, "shr.b32 %0, %1, %4;");
  ROW(r, WORDS, "shf.l.clamp.b32 %0, %1, %2, %4;");
  ROW(r, WORDS, "shf.r.wrap.b32 %0, %1, %2, %4;");
  ROW(r, WORDS, "bfe.u32 %0, %1, %4, %5;");
  ROW(r, WORDS, "bfe.s32 %0, %1, %4, %5;");
  ROW(r, WORDS, "bfi.b32 %0, %1, %2, %4, %5;");
  ROW(r, WORDS, "bfi.b32 %0, %1, %2, %3, %2;");
  ROW(r, WORDS, "szext.clamp.s32 %0, %1, %4;");
  ROW(r, WORDS, "szext.wrap.s32 %0, %1, %4;");
  ROW(r, WORDS, "szext.clamp.u32 %0, %1, %4;");
  ROW(r, WORDS, "bmsk.clamp.b32 %0, %4, %5;");
  ROW(r, WORDS, "bmsk.wrap.b32 %0, %4, %5;");
  ROW(r, WORDS,
      "{ .reg .b32 b, n; and.b32 b, %4, 31; sub.s32 n, %5, 33; shr.s32 n, n, 2; fns.b32 %0, %1, b, n; }");
  ROW(l, LONGS, "shl.b64 %0, %1, %4;");
  ROW(l, LONGS, "shr.s64 %0, %1, %4;");
  ROW(l, LONGS, "shr.u64 %0, %1, %4;");
  ROW(l, LONGS, "bfe.u64 %0, %1, %4, %5;");
  ROW(l, LONGS, "bfe.s64 %0, %1, %4, %5;");
  ROW(l, LONGS, "bfi.b64 %0, %1, %2, %4, %5;");
  PREDICATES(WORDS, "and.pred p, p, c; or.pred q, q, !c;");
  PREDICATES(WORDS, "xor.pred p, p, c; not.pred q, q;");
  PREDICATES(WORDS, "mov.pred p, c; mov.pred q, 1;");
}

__device__ inline void try_video(Column& column, const Operands& given) {
  BINARY(r, WORDS, "vadd.u32.u32.s32.sat");
  BINARY(r, WORDS, "vadd.u32.u32.u32.sat");
  BINARY(r, WORDS, "vadd.s32.s32.s32.sat");
  BINARY(r, WORDS, "vadd.s32.u32.u32.sat");
  BINARY(r, WORDS, "vsub.u32.u32.s32.sat");
  BINARY(r, WORDS, "vabsdiff.u32.u32.s32.sat");
  BINARY(r, WORDS, "vabsdiff.s32.s32.s32.sat");
  ROW(r, WORDS, "vshl.u32.u32.u32.sat.clamp %0, %1, %4;");
  BINARY(r, WORDS, "vsub.s32.u32.u32.sat");
  BINARY(r, WORDS, "vabsdiff.u32.s32.s32");
  BINARY(r, WORDS, "vmin.s32.u32.s32");
  BINARY(r, WORDS, "vmax.u32.s32.u32");
  BINARY(r, WORDS, "vset.s32.u32.lt");
  TERNARY(r, WORDS, "vadd.s32.s32.s32.add");
  TERNARY(r, WORDS, "vabsdiff.u32.u32.u32.add");
  TERNARY(r, WORDS, "vmin.s32.s32.s32.min");
  TERNARY(r, WORDS, "vmax.u32.u32.u32.max");
  TERNARY(r, WORDS, "vmin.s32.s32.s32.max");
  TERNARY(r, WORDS, "vmin.u32.s32.s32.max");
  TERNARY(r, WORDS, "vset.u32.u32.ge.add");
  ROW(r, WORDS, "vadd.s32.s32.u32 %0, %1.b2, %2.h1;");
  ROW(r, WORDS, "vsub.u32.u32.s32.sat %0, %1.h0, %2.b3;");
  ROW(r, WORDS, "vshl.u32.u32.u32.clamp.add %0, %1, %4, %3;");
  ROW(r, WORDS, "vshl.s32.s32.u32.sat.wrap %0, %1.b1, %4;");
  ROW(r, WORDS, "vshr.u32.u32.u32.clamp.add %0, %1, %4, %3;");
  ROW(r, WORDS, "vshr.s32.s32.u32.wrap %0, %1, %2.b0;");
  TERNARY(r, WORDS, "vadd2.s32.s32.u32.sat");
  TERNARY(r, WORDS, "vsub2.u32.u32.u32");
  TERNARY(r, WORDS, "vavrg2.s32.s32.s32");
  TERNARY(r, WORDS, "vabsdiff2.u32.s32.s32.add");
  TERNARY(r, WORDS, "vmin2.s32.s32.s32");
  TERNARY(r, WORDS, "vmax2.u32.u32.u32");
  TERNARY(r, WORDS, "vset2.s32.s32.le");
  TERNARY(r, WORDS, "vadd4.u32.u32.u32.sat");
  TERNARY(r, WORDS, "vsub4.s32.s32.s32.sat");
  TERNARY(r, WORDS, "vavrg4.u32.u32.u32");
  TERNARY(r, WORDS, "vabsdiff4.u32.u32.u32.add");
  TERNARY(r, WORDS, "vmin4.u32.u32.u32");
  TERNARY(r, WORDS, "vmax4.s32.s32.s32.add");
  TERNARY(r, WORDS, "vset4.u32.u32.ne.add");
}

}  // namespace intrinsics
