// Floating-point arithmetic, comparisons and conversions.
#pragma once

#include "rows.cuh"

namespace intrinsics {

__device__ inline void try_floats(Column& column, const Operands& given) {
  IN_ALL_ROUNDINGS(BINARY, f, FLOAT, "add", ".f32");
  IN_ALL_ROUNDINGS(BINARY, f, FLOAT, "sub", ".f32");
  IN_ALL_ROUNDINGS(BINARY, f, FLOAT, "mul", ".f32");
  IN_ALL_ROUNDINGS(TERNARY, f, FLOAT, "fma", ".f32");
  IN_ALL_ROUNDINGS(BINARY, f, FLOAT, "div", ".f32");
  IN_ALL_ROUNDINGS(UNARY, f, FLOAT, "rcp", ".f32");
  IN_ALL_ROUNDINGS(UNARY, f, FLOAT, "sqrt", ".f32");
  IN_ALL_ROUNDINGS(BINARY, d, DOUBLE, "add", ".f64");
  IN_ALL_ROUNDINGS(BINARY, d, DOUBLE, "sub", ".f64");
  IN_ALL_ROUNDINGS(BINARY, d, DOUBLE, "mul", ".f64");
  IN_ALL_ROUNDINGS(TERNARY, d, DOUBLE, "fma", ".f64");
  IN_ALL_ROUNDINGS(BINARY, d, DOUBLE, "div", ".f64");
  IN_ALL_ROUNDINGS(UNARY, d, DOUBLE, "rcp", ".f64");
  IN_ALL_ROUNDINGS(UNARY, d, DOUBLE, "sqrt", ".f64");
  IN_ALL_ROUNDINGS(BINARY, f, FLOAT, "mul", ".ftz.f32");
  BINARY(f, FLOATS, "add.f32");
  BINARY(f, FLOATS, "add.ftz.f32");
  BINARY(f, FLOATS, "sub.ftz.sat.f32");
  BINARY(f, FLOATS, "mul.sat.f32");
  BINARY(f, FLOATS, "div.rn.ftz.f32");
  BINARY(f, FLOATS, "div.rp.ftz.f32");
  BINARY(f, FLOATS, "copysign.f32");
  BINARY(f, FLOATS, "min.f32");
  BINARY(f, FLOATS, "max.f32");
  BINARY(f, FLOATS, "min.ftz.f32");
  BINARY(f, FLOATS, "max.NaN.f32");
  BINARY(f, FLOATS, "min.xorsign.abs.f32");
  BINARY(f, FLOATS, "max.ftz.NaN.xorsign.abs.f32");
  TERNARY(f, FLOATS, "fma.rn.ftz.f32");
  TERNARY(f, FLOATS, "fma.rz.sat.f32");
  TERNARY(f, FLOATS, "mad.rn.f32");
  UNARY(f, FLOATS, "abs.f32");
  UNARY(f, FLOATS, "neg.f32");
  UNARY(f, FLOATS, "abs.ftz.f32");
  UNARY(f, FLOATS, "neg.ftz.f32");
  UNARY(f, FLOATS, "rcp.rn.ftz.f32");
  UNARY(f, FLOATS, "sqrt.rp.ftz.f32");
  BINARY(d, DOUBLES, "mul.f64");
  BINARY(d, DOUBLES, "copysign.f64");
  BINARY(d, DOUBLES, "min.f64");
  BINARY(d, DOUBLES, "max.f64");
  TERNARY(d, DOUBLES, "mad.rm.f64");
  UNARY(d, DOUBLES, "rcp.rz.ftz.f64");
  UNARY(d, DOUBLES, "abs.f64");
  UNARY(d, DOUBLES, "neg.f64");
}

__device__ inline void try_narrow_floats(Column& column, const Operands& given) {
  BINARY(h, HALVES, "add.f16");
  BINARY(h, HALVES, "sub.rn.f16");
  BINARY(h, HALVES, "mul.f16");
  BINARY(h, HALVES, "add.ftz.f16");
  BINARY(h, HALVES, "mul.ftz.sat.f16");
  BINARY(h, HALVES, "min.f16");
  BINARY(h, HALVES, "max.NaN.f16");
  BINARY(h, HALVES, "max.ftz.xorsign.abs.f16");
  TERNARY(h, HALVES, "fma.rn.f16");
  TERNARY(h, HALVES, "fma.rn.sat.f16");
  TERNARY(h, HALVES, "fma.rn.relu.f16");
  TERNARY(h, HALVES, "fma.rn.ftz.f16");
  BINARY(r, HALF_PAIRS, "add.f16x2");
  BINARY(r, HALF_PAIRS, "sub.f16x2");
  BINARY(r, HALF_PAIRS, "mul.rn.f16x2");
  BINARY(r, HALF_PAIRS, "min.NaN.f16x2");
  BINARY(r, HALF_PAIRS, "max.f16x2");
  TERNARY(r, HALF_PAIRS, "fma.rn.f16x2");
  BINARY(h, BFLOAT16S, "add.bf16");
  BINARY(h, BFLOAT16S, "mul.bf16");
  BINARY(h, BFLOAT16S, "min.bf16");
  TERNARY(h, BFLOAT16S, "fma.rn.bf16");
  TERNARY(h, BFLOAT16S, "fma.rn.relu.bf16");
  BINARY(r, BFLOAT16_PAIRS, "sub.bf16x2");
  BINARY(r, BFLOAT16_PAIRS, "mul.bf16x2");
  BINARY(r, BFLOAT16_PAIRS, "max.bf16x2");
  TERNARY(r, BFLOAT16_PAIRS, "fma.rn.bf16x2");
  // The second instruction makes all NaNs alike.
  ROW(h, HALVES, "neg.f16 %0, %1; max.f16 %0, %0, %0;");
  ROW(r, HALF_PAIRS, "abs.ftz.f16x2 %0, %1; max.f16x2 %0, %0, %0;");
  ROW(r, BFLOAT16_PAIRS, "neg.bf16x2 %0, %1; max.bf16x2 %0, %0, %0;");
}

/// The bounds are those that PTX promises, within the ranges for which it does.
__device__ inline void try_approximations(Column& column, const Operands& given) {
  const auto [x, y, z] = given.floats;
  const Three<float> moderate{only_if(is_between(fabsf(x), 0x1p-60, 0x1p60), x),
                              only_if(is_between(fabsf(y), 0x1p-60, 0x1p60), y), z};
  const Three<float> angle{only_if(is_between(x, -3.14, 3.14), x), y, z};
  NEAR(2, 0, float, f, "div.approx.f32 %0, %1, %2;", THREE("f", moderate));
  NEAR(2, 0, float, f, "div.approx.ftz.f32 %0, %1, %2;", FLOATS);
  NEAR(2, 0, float, f, "div.full.f32 %0, %1, %2;", FLOATS);
  NEAR(1, 0, float, f, "rcp.approx.f32 %0, %1;", FLOATS);
  NEAR(1, 0, float, f, "rcp.approx.ftz.f32 %0, %1;", FLOATS);
  NEAR(2, 0, float, f, "sqrt.approx.f32 %0, %1;", FLOATS);
  NEAR(3, 0, float, f, "rsqrt.approx.ftz.f32 %0, %1;", FLOATS);
  NEAR(1, 1e-6, float, f, "sin.approx.f32 %0, %1;", THREE("f", angle));
  NEAR(1, 1e-6, float, f, "cos.approx.ftz.f32 %0, %1;", THREE("f", angle));
  NEAR(4, 3e-7, float, f, "lg2.approx.f32 %0, %1;", FLOATS);
  NEAR(3, 0, float, f, "ex2.approx.ftz.f32 %0, %1;", FLOATS);
  NEAR(0x1p13, 0, float, f, "tanh.approx.f32 %0, %1;", FLOATS);
  NEAR(0x1p33, 0, double, d, "rcp.approx.ftz.f64 %0, %1;", DOUBLES);
  NEAR(4, 0, double, d, "rsqrt.approx.f64 %0, %1;", DOUBLES);
  NEAR(2, 0, __half, h, "ex2.approx.f16 %0, %1;", HALVES);
  NEAR(2, 0x1p-10, __half2, r, "tanh.approx.f16x2 %0, %1;", HALF_PAIRS);
  NEAR(2, 0, __nv_bfloat162, r, "ex2.approx.ftz.bf16x2 %0, %1;", BFLOAT16_PAIRS);
}

__device__ inline void try_comparisons(Column& column, const Operands& given) {
  PREDICATES(FLOATS, "setp.eq.f32 p, %1, %2; setp.equ.f32 q, %1, %2;");
  PREDICATES(FLOATS, "setp.ne.f32 p, %1, %2; setp.neu.f32 q, %1, %2;");
  PREDICATES(FLOATS, "setp.lt.f32 p, %1, %2; setp.ltu.f32 q, %1, %2;");
  PREDICATES(FLOATS, "setp.le.f32 p, %1, %2; setp.leu.f32 q, %1, %2;");
  PREDICATES(FLOATS, "setp.gt.f32 p, %1, %2; setp.gtu.f32 q, %1, %2;");
  PREDICATES(FLOATS, "setp.ge.f32 p, %1, %2; setp.geu.f32 q, %1, %2;");
  PREDICATES(FLOATS, "setp.num.f32 p, %1, %2; setp.nan.f32 q, %1, %2;");
  PREDICATES(FLOATS, "setp.eq.ftz.f32 p|q, %1, %2;");
  PREDICATES(FLOATS, "setp.lt.xor.f32 p|q, %1, %2, c;");
  PREDICATES(FLOATS, "testp.finite.f32 p, %1; testp.infinite.f32 q, %1;");
  PREDICATES(FLOATS, "testp.number.f32 p, %1; testp.notanumber.f32 q, %1;");
  PREDICATES(FLOATS, "testp.normal.f32 p, %1; testp.subnormal.f32 q, %1;");
  PREDICATES(DOUBLES, "setp.geu.or.f64 p|q, %1, %2, !c;");
  PREDICATES(DOUBLES, "testp.normal.f64 p, %1; testp.subnormal.f64 q, %1;");
  PREDICATES(WORDS, "setp.lt.s32 p, %1, %2; setp.lo.u32 q, %1, %2;");
  PREDICATES(WORDS, "setp.ls.u32 p, %1, %2; setp.hs.u32 q, %1, %2;");
  PREDICATES(WORDS, "setp.hi.and.u32 p|q, %1, %2, c;");
  PREDICATES(WORDS, "setp.ne.b32 _|q, %1, %2;");
  PREDICATES(LONGS, "setp.ge.s64 p|q, %1, %2;");
  PREDICATES(SHORTS, "setp.le.s16 p, %1, %2;");
  PREDICATES(HALVES, "setp.lt.f16 p, %1, %2; setp.equ.ftz.f16 q, %1, %2;");
  PREDICATES(HALF_PAIRS, "setp.gt.and.f16x2 p|q, %1, %2, c;");
  PREDICATES(BFLOAT16_PAIRS, "setp.leu.bf16x2 p|q, %1, %2;");
  BINARY(r, WORDS, "set.lt.u32.s32");
  BINARY(f, DOUBLES, "set.neu.f32.f64");
  ROW(f, HALVES, "{ .reg .b16 t; set.ge.f16.f16 t, %1, %2; cvt.f32.f16 %0, t; }");
  BINARY(h, HALVES, "set.lt.u16.f16");
  BINARY(r, HALVES, "set.lt.s32.f16");
  ROW(f, FLOATS, "{ .reg .b16 t; set.gt.bf16.f32 t, %1, %2; cvt.f32.bf16 %0, t; }");
  BINARY(r, HALF_PAIRS, "set.eq.f16x2.f16x2");
  BINARY(r, HALF_PAIRS, "set.le.u32.f16x2");
  TERNARY(r, WORDS, "slct.b32.s32");
  TERNARY(f, FLOATS, "slct.f32.f32");
  TERNARY(f, FLOATS, "slct.ftz.f32.f32");
  ROW(d, DOUBLES, "{ .reg .pred p; setp.lt.u32 p, %4, %5; selp.f64 %0, %1, %2, p; }");
}

__device__ inline void try_conversions_to_integers(Column& column, const Operands& given) {
  UNARY(r, WORDS, "cvt.s32.s8");
  UNARY(r, WORDS, "cvt.u32.s16");
  UNARY(r, WORDS, "cvt.s8.s32");
  UNARY(r, WORDS, "cvt.u8.u32");
  UNARY(r, WORDS, "cvt.sat.u8.s32");
  UNARY(r, WORDS, "cvt.sat.s8.u32");
  UNARY(r, WORDS, "cvt.sat.s16.s32");
  UNARY(r, WORDS, "cvt.sat.u32.s32");
  UNARY(h, WORDS, "cvt.u16.u32");
  UNARY(l, WORDS, "cvt.u64.s32");
  UNARY(l, WORDS, "cvt.s64.u32");
  UNARY(r, LONGS, "cvt.u32.u64");
  UNARY(r, LONGS, "cvt.sat.s32.u64");
  UNARY(r, LONGS, "cvt.sat.s32.s64");
  UNARY(l, LONGS, "cvt.sat.u64.s64");
  UNARY(l, LONGS, "cvt.sat.s64.u64");
  IN_ALL_WHOLE_ROUNDINGS(r, FLOAT, ".s32.f32");
  IN_ALL_WHOLE_ROUNDINGS(l, DOUBLE, ".u64.f64");
  UNARY(r, FLOATS, "cvt.rpi.ftz.s32.f32");
  UNARY(r, FLOATS, "cvt.rzi.u32.f32");
  UNARY(r, FLOATS, "cvt.rni.sat.s8.f32");
  UNARY(r, FLOATS, "cvt.rni.u8.f32");
  UNARY(r, FLOATS, "cvt.rzi.s16.f32");
  UNARY(l, FLOATS, "cvt.rni.s64.f32");
  UNARY(r, DOUBLES, "cvt.rni.s32.f64");
  UNARY(r, DOUBLES, "cvt.rmi.u32.f64");
  UNARY(r, DOUBLES, "cvt.rzi.s16.f64");
  UNARY(r, HALVES, "cvt.rmi.s32.f16");
  UNARY(h, HALVES, "cvt.rni.u16.f16");
  UNARY(l, BFLOAT16S, "cvt.rzi.s64.bf16");
  BINARY(r, WORDS, "cvt.pack.sat.s16.s32");
  BINARY(r, WORDS, "cvt.pack.sat.u16.s32");
  TERNARY(r, WORDS, "cvt.pack.sat.s8.s32.b32");
  TERNARY(r, WORDS, "cvt.pack.sat.u8.s32.b32");
  TERNARY(r, WORDS, "cvt.pack.sat.s4.s32.b32");
  TERNARY(r, WORDS, "cvt.pack.sat.u2.s32.b32");
}

__device__ inline void try_conversions_to_reals(Column& column, const Operands& given) {
  IN_ALL_ROUNDINGS(UNARY, f, WORD, "cvt", ".f32.s32");
  IN_ALL_ROUNDINGS(UNARY, f, LONG, "cvt", ".f32.u64");
  IN_ALL_ROUNDINGS(UNARY, d, LONG, "cvt", ".f64.s64");
  IN_ALL_ROUNDINGS(UNARY, f, DOUBLE, "cvt", ".f32.f64");
  IN_ALL_ROUNDINGS(UNARY, h, FLOAT, "cvt", ".f16.f32");
  IN_ALL_ROUNDINGS(UNARY, h, FLOAT, "cvt", ".bf16.f32");
  IN_ALL_ROUNDINGS(UNARY, h, WORD, "cvt", ".f16.s32");
  IN_ALL_WHOLE_ROUNDINGS(f, FLOAT, ".f32.f32");
  UNARY(f, WORDS, "cvt.rn.f32.u8");
  UNARY(f, WORDS, "cvt.rn.sat.f32.s32");
  UNARY(d, WORDS, "cvt.rn.f64.u32");
  UNARY(h, LONGS, "cvt.rz.bf16.u64");
  UNARY(f, FLOATS, "cvt.sat.f32.f32");
  UNARY(f, FLOATS, "cvt.ftz.f32.f32");
  UNARY(f, FLOATS, "cvt.rmi.ftz.sat.f32.f32");
  UNARY(d, FLOATS, "cvt.f64.f32");
  UNARY(d, FLOATS, "cvt.ftz.f64.f32");
  UNARY(f, DOUBLES, "cvt.rn.ftz.f32.f64");
  ROW(f, FLOATS,
      "{ .reg .f64 t; cvt.f64.f32 t, %1; mul.rn.f64 t, t, 0.99999996; cvt.rn.ftz.f32.f64 %0, t; }");
  ROW(f, FLOATS,
      "{ .reg .f64 t; cvt.f64.f32 t, %1; mul.rn.f64 t, t, 0.99999999; cvt.rn.ftz.f32.f64 %0, t; }");
  ROW(f, FLOATS, "fma.rn.ftz.f32 %0, %1, 0fB2000000, %1;");
  UNARY(d, DOUBLES, "cvt.rpi.f64.f64");
  UNARY(f, HALVES, "cvt.f32.f16");
  UNARY(d, HALVES, "cvt.f64.f16");
  UNARY(h, HALVES, "cvt.rni.f16.f16");
  UNARY(h, HALVES, "cvt.rn.bf16.f16");
  UNARY(f, BFLOAT16S, "cvt.f32.bf16");
  UNARY(h, FLOATS, "cvt.rn.sat.f16.f32");
  UNARY(h, FLOATS, "cvt.rp.ftz.f16.f32");
  UNARY(h, FLOATS, "cvt.rn.relu.f16.f32");
  UNARY(h, FLOATS, "cvt.rn.satfinite.f16.f32");
  UNARY(h, FLOATS, "cvt.rz.relu.satfinite.bf16.f32");
  ROW(f, DOUBLES, "{ .reg .b16 t; cvt.rn.f16.f64 t, %1; cvt.f32.f16 %0, t; }");
  UNARY(h, FLOATS, "cvt.rp.ftz.bf16.f32");
  BINARY(r, FLOATS, "cvt.rn.f16x2.f32");
  BINARY(r, FLOATS, "cvt.rz.relu.f16x2.f32");
  BINARY(r, FLOATS, "cvt.rn.bf16x2.f32");
  BINARY(r, FLOATS, "cvt.rn.satfinite.bf16x2.f32");
  // A tf32 is compared as the float that a tensor core takes it for.
  ROW(f, FLOATS, "{ .reg .b32 t; cvt.rn.tf32.f32 t, %1; and.b32 t, t, 0xffffe000; mov.b32 %0, t; }");
  ROW(f, FLOATS, "{ .reg .b32 t; cvt.rz.relu.tf32.f32 t, %1; and.b32 t, t, 0xffffe000; mov.b32 %0, t; }");
  ROW(f, FLOATS, "{ .reg .b32 t; cvt.rna.tf32.f32 t, %1; and.b32 t, t, 0xffffe000; mov.b32 %0, t; }");
  ROW(f, FLOATS,
      "{ .reg .b32 t; cvt.rna.satfinite.tf32.f32 t, %1; and.b32 t, t, 0xffffe000; mov.b32 %0, t; }");
  BINARY(h, FLOATS, "cvt.rn.satfinite.e4m3x2.f32");
  BINARY(h, FLOATS, "cvt.rn.satfinite.e5m2x2.f32");
  BINARY(h, FLOATS, "cvt.rn.satfinite.relu.e4m3x2.f32");
  UNARY(h, HALF_PAIRS, "cvt.rn.satfinite.e4m3x2.f16x2");
  UNARY(h, HALF_PAIRS, "cvt.rn.satfinite.relu.e5m2x2.f16x2");
  UNARY(r, HALVES, "cvt.rn.f16x2.e4m3x2");
  UNARY(r, HALVES, "cvt.rn.f16x2.e5m2x2");
  UNARY(r, HALVES, "cvt.rn.relu.f16x2.e4m3x2");
}

}  // namespace intrinsics
