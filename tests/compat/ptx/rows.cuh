// How a trial of PTX is written. Each is one asm statement, whose text names its row in the record.
//
//   BINARY(r, WORDS, "add.u32")   is   asm("add.u32 %0, %1, %2;" : "=r"(result) : "r"(x), "r"(y), "r"(z),
//   ...)
//
// The first argument is the result's constraint. The second gives %1 to %3. %4 and %5 are always two small
// numbers, for counts of bits.
#pragma once

#include "../intrinsics/results.cuh"

namespace intrinsics {

template <class T>
struct Three {
  T x, y, z;
};

/// One sample, as each type of operand.
struct Operands {
  __device__ explicit Operands(const Sample& sample)
      : shorts(three_of<unsigned short>(sample.integers)),
        halves(three_of<unsigned short>(sample.halves)),
        bfloat16s(three_of<unsigned short>(sample.bfloat16s)),
        words(three_of<unsigned>(sample.integers)),
        half_pairs(pairs_of(halves)),
        bfloat16_pairs(pairs_of(bfloat16s)),
        longs(three_of<unsigned long long>(sample.integers)),
        floats(three_of<float>(sample.floats)),
        doubles(three_of<double>(sample.doubles)),
        count(words.y % 71),
        other_count(words.z % 67) {}

  template <class T>
  static __device__ Three<T> three_of(const Arguments& bits) {
    return {from_bits<T>(bits.x), from_bits<T>(bits.y), from_bits<T>(bits.z)};
  }
  static __device__ Three<unsigned> pairs_of(Three<unsigned short> one) {
    return {one.x + one.z * 0x10000U, one.y + one.x * 0x10000U, one.z + one.y * 0x10000U};
  }

  Three<unsigned short> shorts, halves, bfloat16s;
  Three<unsigned> words, half_pairs, bfloat16_pairs;
  Three<unsigned long long> longs;
  Three<float> floats;
  Three<double> doubles;
  unsigned count, other_count;
};

// The C++ type for each constraint.
using Result_h = unsigned short;
using Result_r = unsigned;
using Result_l = unsigned long long;
using Result_f = float;
using Result_d = double;

/// PTX promises no NaN's bits.
template <class T>
__device__ T comparable(T result) {
  if constexpr (std::is_floating_point_v<T>) return with_one_nan(result);
  return result;
}

/// Several results in one.
template <class T, int count>
__device__ unsigned long long folded(const T (&results)[count]) {
  unsigned long long hash = 0;
  for (const T result : results) {
    unsigned long long bits = 0;
    memcpy(&bits, &result, sizeof result);
    hash = (hash ^ hash >> 29 ^ bits) * 0x9e3779b97f4a7c15;
  }
  return hash;
}

}  // namespace intrinsics

// These expect a Column named `column`, and Operands named `given`.
#define THREE(constraint, three) constraint((three).x), constraint((three).y), constraint((three).z)
#define SHORTS THREE("h", given.shorts)
#define WORDS THREE("r", given.words)
#define LONGS THREE("l", given.longs)
#define HALVES THREE("h", given.halves)
#define HALF_PAIRS THREE("r", given.half_pairs)
#define BFLOAT16S THREE("h", given.bfloat16s)
#define BFLOAT16_PAIRS THREE("r", given.bfloat16_pairs)
#define FLOATS THREE("f", given.floats)
#define DOUBLES THREE("d", given.doubles)

#define RUN(out, text, ...) \
  Result_##out result = 0;  \
  asm volatile(text : "=" #out(result) : __VA_ARGS__, "r"(given.count), "r"(given.other_count))

#define NAMED_ROW(name, out, text, ...)   \
  do {                                    \
    RUN(out, text, __VA_ARGS__);          \
    column.put(name, comparable(result)); \
  } while (false)
#define ROW(out, in, text) NAMED_ROW(text, out, text, in)
#define UNARY(out, in, name) NAMED_ROW(name, out, name " %0, %1;", in)
#define BINARY(out, in, name) NAMED_ROW(name, out, name " %0, %1, %2;", in)
#define TERNARY(out, in, name) NAMED_ROW(name, out, name " %0, %1, %2, %3;", in)

/// The text may read the predicates p, q and c, and write the first two, which are the result.
#define PREDICATES(in, text)                                                                             \
  NAMED_ROW(                                                                                             \
      text, r,                                                                                           \
      "{ .reg .pred p, q, c; setp.lt.u32 p, %4, 30; setp.lt.u32 q, %5, 30; setp.gt.u32 c, %4, %5; " text \
      " selp.u32 %0, 1, 0, p; @q add.u32 %0, %0, 2; }",                                                  \
      in)

/// For an approximate result, which is compared as a `Type`.
#define NEAR(ulps, absolute, Type, out, text, ...)             \
  do {                                                         \
    RUN(out, text, __VA_ARGS__);                               \
    Type typed;                                                \
    memcpy(static_cast<void*>(&typed), &result, sizeof typed); \
    column.put(text, typed, ulps, absolute);                   \
  } while (false)

/// `in` is given without its S, which keeps it from being expanded too soon.
#define IN_ALL_ROUNDINGS(row, out, in, name, rest) \
  row(out, in##S, name ".rn" rest);                \
  row(out, in##S, name ".rz" rest);                \
  row(out, in##S, name ".rm" rest);                \
  row(out, in##S, name ".rp" rest)
#define IN_ALL_WHOLE_ROUNDINGS(out, in, types) \
  UNARY(out, in##S, "cvt.rni" types);          \
  UNARY(out, in##S, "cvt.rzi" types);          \
  UNARY(out, in##S, "cvt.rmi" types);          \
  UNARY(out, in##S, "cvt.rpi" types)
