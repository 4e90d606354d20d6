// CUDA's intrinsics on the four bytes or the two halves of a word, on AMD GPUs and the simulator.
#pragma once

#include <polygpu/port/cuda_dialect.hpp>
#include <polygpu/port/intrinsic.hpp>

namespace polygpu::port::packed {

/// How the parts of a word are read.
struct Parts {
  unsigned bits;
  bool is_signed;

  POLYGPU_INTRINSIC_PART constexpr unsigned mask() const { return ~0U >> (32 - bits); }
  POLYGPU_INTRINSIC_PART constexpr long long most() const { return is_signed ? mask() / 2 : mask(); }
  POLYGPU_INTRINSIC_PART constexpr long long least() const { return is_signed ? -most() - 1 : 0; }

  /// What a part holds once `value` is stored in it.
  POLYGPU_INTRINSIC_PART constexpr long long wrapped(long long value) const {
    return ((value - least()) & mask()) + least();
  }
  POLYGPU_INTRINSIC_PART constexpr long long saturated(long long value) const {
    return value < least() ? least() : value > most() ? most() : value;
  }
  POLYGPU_INTRINSIC_PART constexpr long long at(unsigned word, unsigned index) const {
    return wrapped(word >> (bits * index));
  }
};

inline constexpr Parts s8{8, true}, u8{8, false}, s16{16, true}, u16{16, false}, s32{32, true},
    u32{32, false};

POLYGPU_INTRINSIC_PART long long greater(long long x, long long y) { return x < y ? y : x; }
POLYGPU_INTRINSIC_PART long long lesser(long long x, long long y) { return y < x ? y : x; }
POLYGPU_INTRINSIC_PART long long distance(long long x, long long y) { return x < y ? y - x : x - y; }

/// Packs what `combine` makes of the parts in each place of the three words.
POLYGPU_INTRINSIC_PART unsigned by_part(Parts parts, unsigned a, unsigned b, unsigned c,
                                        long long (*combine)(Parts, long long, long long, long long)) {
  unsigned word = 0;
  for (unsigned i = 0; i < 32 / parts.bits; ++i) {
    const long long part = combine(parts, parts.at(a, i), parts.at(b, i), parts.at(c, i));
    word |= (static_cast<unsigned>(part) & parts.mask()) << (parts.bits * i);
  }
  return word;
}

POLYGPU_INTRINSIC_PART unsigned sum_of_distances(Parts parts, unsigned a, unsigned b) {
  long long sum = 0;
  for (unsigned i = 0; i < 32 / parts.bits; ++i) sum += distance(parts.at(a, i), parts.at(b, i));
  return static_cast<unsigned>(sum);
}

/// Multiplies each part of `a` by a byte of `b`, from the lowest on.
POLYGPU_INTRINSIC_PART unsigned dot(Parts parts, unsigned a, unsigned b, unsigned sum) {
  const Parts bytes{8, parts.is_signed};
  for (unsigned i = 0; i < 32 / parts.bits; ++i)
    sum += static_cast<unsigned>(parts.at(a, i) * bytes.at(b, i));
  return sum;
}

template <class Vector>
POLYGPU_INTRINSIC_PART unsigned word_of(const Vector& vector) {
  unsigned word = 0;
  __builtin_memcpy(&word, &vector, sizeof word);
  return word;
}

// ---- What is done to each part

#define POLYGPU_OPERATION(name, result)                                                               \
  POLYGPU_INTRINSIC_PART long long name([[maybe_unused]] Parts parts, long long x,                    \
                                        [[maybe_unused]] long long y, [[maybe_unused]] long long z) { \
    return result;                                                                                    \
  }
#define POLYGPU_COMPARISON(name, op) \
  POLYGPU_OPERATION(set_##name, x op y ? 1 : 0) POLYGPU_OPERATION(compare_##name, x op y ? -1 : 0)
POLYGPU_OPERATION(absolute, distance(x, 0))
POLYGPU_OPERATION(absolute_saturated, parts.saturated(distance(x, 0)))
POLYGPU_OPERATION(negate, -x)
POLYGPU_OPERATION(negate_saturated, parts.saturated(-x))
POLYGPU_OPERATION(add, x + y)
POLYGPU_OPERATION(add_saturated, parts.saturated(x + y))
POLYGPU_OPERATION(subtract, x - y)
POLYGPU_OPERATION(subtract_saturated, parts.saturated(x - y))
POLYGPU_OPERATION(absolute_difference, distance(x, y))
POLYGPU_OPERATION(average, (x + y + (x + y < 0 ? -1 : 1)) / 2)  // rounds away from zero
POLYGPU_OPERATION(halved_sum, (x + y) / 2)
POLYGPU_OPERATION(max2, greater(x, y))
POLYGPU_OPERATION(min2, lesser(x, y))
POLYGPU_OPERATION(max3, greater(greater(x, y), z))
POLYGPU_OPERATION(min3, lesser(lesser(x, y), z))
POLYGPU_OPERATION(addmax, greater(parts.wrapped(x + y), z))
POLYGPU_OPERATION(addmin, lesser(parts.wrapped(x + y), z))
POLYGPU_COMPARISON(eq, ==)
POLYGPU_COMPARISON(ne, !=)
POLYGPU_COMPARISON(lt, <)
POLYGPU_COMPARISON(le, <=)
POLYGPU_COMPARISON(gt, >)
POLYGPU_COMPARISON(ge, >=)
#undef POLYGPU_COMPARISON
#undef POLYGPU_OPERATION

}  // namespace polygpu::port::packed

#define POLYGPU_PACKED polygpu::port::packed
#define POLYGPU_BY_PART(parts, operation, a, b, c) \
  POLYGPU_PACKED::by_part(POLYGPU_PACKED::parts, a, b, c, POLYGPU_PACKED::operation)

// ---- A name ends in 2 for halves and 4 for bytes. Before that, s stands for signed and u for unsigned.

#define POLYGPU_UNARY(name, operation)                                                                \
  POLYGPU_INTRINSIC unsigned name##2(unsigned a) { return POLYGPU_BY_PART(s16, operation, a, 0, 0); } \
  POLYGPU_INTRINSIC unsigned name##4(unsigned a) { return POLYGPU_BY_PART(s8, operation, a, 0, 0); }
#define POLYGPU_BINARY(name, sign, operation)                  \
  POLYGPU_INTRINSIC unsigned name##2(unsigned a, unsigned b) { \
    return POLYGPU_BY_PART(sign##16, operation, a, b, 0);      \
  }                                                            \
  POLYGPU_INTRINSIC unsigned name##4(unsigned a, unsigned b) { \
    return POLYGPU_BY_PART(sign##8, operation, a, b, 0);       \
  }
#define POLYGPU_FOR_SIGN(sign)                                               \
  POLYGPU_BINARY(__vadd##sign##s, sign, add_saturated)                       \
  POLYGPU_BINARY(__vsub##sign##s, sign, subtract_saturated)                  \
  POLYGPU_BINARY(__vabsdiff##sign, sign, absolute_difference)                \
  POLYGPU_BINARY(__vavg##sign, sign, average)                                \
  POLYGPU_BINARY(__vmax##sign, sign, max2)                                   \
  POLYGPU_BINARY(__vmin##sign, sign, min2)                                   \
  POLYGPU_COMPARISON(lt, sign, sign)                                         \
  POLYGPU_COMPARISON(le, sign, sign)                                         \
  POLYGPU_COMPARISON(gt, sign, sign)                                         \
  POLYGPU_COMPARISON(ge, sign, sign)                                         \
  POLYGPU_INTRINSIC unsigned __vsad##sign##2(unsigned a, unsigned b) {       \
    return POLYGPU_PACKED::sum_of_distances(POLYGPU_PACKED::sign##16, a, b); \
  }                                                                          \
  POLYGPU_INTRINSIC unsigned __vsad##sign##4(unsigned a, unsigned b) {       \
    return POLYGPU_PACKED::sum_of_distances(POLYGPU_PACKED::sign##8, a, b);  \
  }
#define POLYGPU_COMPARISON(name, suffix, sign)           \
  POLYGPU_BINARY(__vset##name##suffix, sign, set_##name) \
  POLYGPU_BINARY(__vcmp##name##suffix, sign, compare_##name)
POLYGPU_UNARY(__vabs, absolute)
POLYGPU_UNARY(__vabsss, absolute_saturated)
POLYGPU_UNARY(__vneg, negate)
POLYGPU_UNARY(__vnegss, negate_saturated)
POLYGPU_BINARY(__vadd, u, add)
POLYGPU_BINARY(__vsub, u, subtract)
POLYGPU_BINARY(__vhaddu, u, halved_sum)
POLYGPU_COMPARISON(eq, , u)
POLYGPU_COMPARISON(ne, , u)
POLYGPU_FOR_SIGN(s)
POLYGPU_FOR_SIGN(u)
#undef POLYGPU_COMPARISON
#undef POLYGPU_FOR_SIGN
#undef POLYGPU_BINARY
#undef POLYGPU_UNARY

// ---- For dynamic programming. A name ends in the type of its parts, and in _relu if negative ones become 0.

#define POLYGPU_TERNARY(name, Word, parts, operation)                                              \
  POLYGPU_INTRINSIC Word name(Word a, Word b, Word c) {                                            \
    return static_cast<Word>(POLYGPU_BY_PART(parts, operation, static_cast<unsigned>(a),           \
                                             static_cast<unsigned>(b), static_cast<unsigned>(c))); \
  }
#define POLYGPU_UNSIGNED(extreme, type, Word, parts)                \
  POLYGPU_TERNARY(__vi##extreme##3_##type, Word, parts, extreme##3) \
  POLYGPU_TERNARY(__viadd##extreme##_##type, Word, parts, add##extreme)
#define POLYGPU_SIGNED(extreme, type, Word, parts)                                  \
  POLYGPU_UNSIGNED(extreme, type, Word, parts)                                      \
  POLYGPU_INTRINSIC Word __vi##extreme##3_##type##_relu(Word a, Word b, Word c) {   \
    return __vimax3_##type(__vi##extreme##3_##type(a, b, c), 0, 0);                 \
  }                                                                                 \
  POLYGPU_INTRINSIC Word __viadd##extreme##_##type##_relu(Word a, Word b, Word c) { \
    return __vimax3_##type(__viadd##extreme##_##type(a, b, c), 0, 0);               \
  }                                                                                 \
  POLYGPU_INTRINSIC Word __vi##extreme##_##type##_relu(Word a, Word b) {            \
    return __vi##extreme##3_##type##_relu(a, b, b);                                 \
  }
// These also say whether each part of the result is that of `a`.
#define POLYGPU_TELLING(extreme, sign, Word)                                                        \
  POLYGPU_INTRINSIC Word __vib##extreme##_##sign##32(Word a, Word b, bool* is_a) {                  \
    const Word result = __vi##extreme##3_##sign##32(a, b, b);                                       \
    *is_a = result == a;                                                                            \
    return result;                                                                                  \
  }                                                                                                 \
  POLYGPU_INTRINSIC unsigned __vib##extreme##_##sign##16x2(unsigned a, unsigned b, bool* is_high_a, \
                                                           bool* is_low_a) {                        \
    const unsigned result = __vi##extreme##3_##sign##16x2(a, b, b);                                 \
    *is_high_a = (result ^ a) >> 16 == 0;                                                           \
    *is_low_a = (result ^ a) << 16 == 0;                                                            \
    return result;                                                                                  \
  }
#define POLYGPU_EXTREMES(extreme)                 \
  POLYGPU_SIGNED(extreme, s32, int, s32)          \
  POLYGPU_SIGNED(extreme, s16x2, unsigned, s16)   \
  POLYGPU_UNSIGNED(extreme, u32, unsigned, u32)   \
  POLYGPU_UNSIGNED(extreme, u16x2, unsigned, u16) \
  POLYGPU_TELLING(extreme, s, int)                \
  POLYGPU_TELLING(extreme, u, unsigned)
POLYGPU_EXTREMES(max)
POLYGPU_EXTREMES(min)
#undef POLYGPU_EXTREMES
#undef POLYGPU_TELLING
#undef POLYGPU_SIGNED
#undef POLYGPU_UNSIGNED
#undef POLYGPU_TERNARY

// ---- Dot products: of four bytes, or of two halves with the low or the high two bytes

#define POLYGPU_DOT(name, A, B, Sum, parts, shift)                                                        \
  POLYGPU_INTRINSIC Sum name(A a, B b, Sum sum) {                                                         \
    using namespace POLYGPU_PACKED;                                                                       \
    return static_cast<Sum>(dot(POLYGPU_PACKED::parts, word_of(a), word_of(b) >> (shift), word_of(sum))); \
  }
#define POLYGPU_DOTS(name, Vector, bits, shift)                   \
  POLYGPU_DOT(name, int, int, int, s##bits, shift)                \
  POLYGPU_DOT(name, unsigned, unsigned, unsigned, u##bits, shift) \
  POLYGPU_DOT(name, Vector, char4, int, s##bits, shift)           \
  POLYGPU_DOT(name, u##Vector, uchar4, unsigned, u##bits, shift)
POLYGPU_DOTS(__dp4a, char4, 8, 0)
POLYGPU_DOTS(__dp2a_lo, short2, 16, 0)
POLYGPU_DOTS(__dp2a_hi, short2, 16, 16)
#undef POLYGPU_DOTS
#undef POLYGPU_DOT
#undef POLYGPU_BY_PART
#undef POLYGPU_PACKED
