// The operators of the types of narrow_types.inc, in terms of narrow_functions.inc.

#define PG_ARITHMETIC(T, op, function)                                                                    \
  POLYGPU_INTRINSIC_PART T operator op(const T& one, const T& other) { return function(one, other); }     \
  POLYGPU_INTRINSIC_PART T& operator op##=(T& one, const T& other) { return one = function(one, other); }
#define PG_STEP(T, op, function, unit)                                                      \
  POLYGPU_INTRINSIC_PART T& operator op(T& value) { return value = function(value, unit); } \
  POLYGPU_INTRINSIC_PART T operator op(T& value, int) {                                     \
    const T before = value;                                                                 \
    op value;                                                                               \
    return before;                                                                          \
  }
#define PG_COMPARISON(T, op, function)                                                                   \
  POLYGPU_INTRINSIC_PART bool operator op(const T& one, const T& other) { return function(one, other); }

#ifndef PG_NO_OPERATORS
PG_ARITHMETIC(PG_ONE, +, __hadd)
PG_ARITHMETIC(PG_ONE, -, __hsub)
PG_ARITHMETIC(PG_ONE, *, __hmul)
PG_ARITHMETIC(PG_ONE, /, __hdiv)
PG_STEP(PG_ONE, ++, __hadd, PG_NAME(__float2, )(1))
PG_STEP(PG_ONE, --, __hsub, PG_NAME(__float2, )(1))
POLYGPU_INTRINSIC_PART PG_ONE operator+(const PG_ONE& value) { return value; }
POLYGPU_INTRINSIC_PART PG_ONE operator-(const PG_ONE& value) { return __hneg(value); }
PG_COMPARISON(PG_ONE, ==, __heq)
PG_COMPARISON(PG_ONE, !=, __hneu)
PG_COMPARISON(PG_ONE, <, __hlt)
PG_COMPARISON(PG_ONE, <=, __hle)
PG_COMPARISON(PG_ONE, >, __hgt)
PG_COMPARISON(PG_ONE, >=, __hge)
#endif

#ifndef PG_NO_PAIR_OPERATORS
PG_ARITHMETIC(PG_PAIR, +, __hadd2)
PG_ARITHMETIC(PG_PAIR, -, __hsub2)
PG_ARITHMETIC(PG_PAIR, *, __hmul2)
PG_ARITHMETIC(PG_PAIR, /, __h2div)
PG_STEP(PG_PAIR, ++, __hadd2, PG_NAME(__float2, 2_rn)(1))
PG_STEP(PG_PAIR, --, __hsub2, PG_NAME(__float2, 2_rn)(1))
POLYGPU_INTRINSIC_PART PG_PAIR operator+(const PG_PAIR& value) { return value; }
POLYGPU_INTRINSIC_PART PG_PAIR operator-(const PG_PAIR& value) { return __hneg2(value); }
// Each must hold for both halves. So in CUDA, pairs that differ in one half are neither equal nor unequal.
PG_COMPARISON(PG_PAIR, ==, __hbeq2)
#ifndef POLYGPU_SIM_IS_HIP_FILE  // HIP's is the opposite of ==, which C++20 derives
PG_COMPARISON(PG_PAIR, !=, __hbneu2)
#endif
PG_COMPARISON(PG_PAIR, <, __hblt2)
PG_COMPARISON(PG_PAIR, <=, __hble2)
PG_COMPARISON(PG_PAIR, >, __hbgt2)
PG_COMPARISON(PG_PAIR, >=, __hbge2)
#endif

#undef PG_ARITHMETIC
#undef PG_STEP
#undef PG_COMPARISON
