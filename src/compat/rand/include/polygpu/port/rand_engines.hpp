// The simulator's curand_kernel.h, first part: the states that a thread owns, and their bits.
#pragma once

#include <polygpu/port/rand.hpp>
#include <polygpu/port/rand_philox.hpp>

// Static, so that the linker cannot swap a kernel's copy, which the checker sees, with the library's.
#define POLYGPU_RAND_FUNCTION static inline __host__ __device__

/// Box and Muller's method makes normal numbers in pairs. These keep the second for the next call.
#define POLYGPU_RAND_SPARE_NORMALS \
  int boxmuller_flag;              \
  int boxmuller_flag_double;       \
  float boxmuller_extra;           \
  double boxmuller_extra_double

/// Marsaglia, "Xorshift RNGs" (2003): a shift register, to which a counter is added.
struct curandStateXORWOW {
  unsigned d, v[5];
  POLYGPU_RAND_SPARE_NORMALS;
};

/// L'Ecuyer, "Good parameters and implementations for combined multiple recursive random number generators"
/// (1999): the difference of two recurrences.
struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  POLYGPU_RAND_SPARE_NORMALS;
};

struct curandStatePhilox4_32_10 {
  uint4 ctr;
  uint4 output;
  uint2 key;
  unsigned STATE;  ///< How many words of `output` are used up.
  POLYGPU_RAND_SPARE_NORMALS;
};

#undef POLYGPU_RAND_SPARE_NORMALS

namespace polygpu::port::random_numbers {

/// One dimension of Sobol's sequence, in the order of the Gray code.
template <class Word>
struct SobolState {
  Word i;  ///< The next point's index.
  Word x;  ///< Its value.
  Word c;  ///< The scramble constant.
  Word direction_vectors[8 * sizeof(Word)];
};

inline constexpr unsigned xorwow_increment = 362437;
inline constexpr unsigned long long mrg_modulus_1 = 4294967087, mrg_modulus_2 = 4294944443;

// These advance a state by count * 2^doublings steps. They are in the library, where the checker does not
// slow them down. States travel by value, so that it still sees each access to the program's own. For
// XORWOW, `doublings` is 0 or that of a subsequence.
curandStateXORWOW jumped(curandStateXORWOW state, unsigned long long count, int doublings);
curandStateMRG32k3a jumped(curandStateMRG32k3a state, unsigned long long count, int doublings);
inline constexpr int xorwow_subsequence_doublings = 67;
inline constexpr int mrg_subsequence_doublings = 76, mrg_sequence_doublings = 127;

POLYGPU_RAND_FUNCTION unsigned xorshift_next(unsigned oldest, unsigned newest) {
  const unsigned mixed = oldest ^ oldest >> 2;
  return newest ^ newest << 4 ^ mixed ^ mixed << 1;
}

/// From 1 to mrg_modulus_1.
POLYGPU_RAND_FUNCTION unsigned mrg_next(curandStateMRG32k3a* state) {
  const unsigned* const a = state->s1;
  const unsigned* const b = state->s2;
  const auto first = (1403580ULL * a[1] + 810728 * (mrg_modulus_1 - a[0])) % mrg_modulus_1;
  const auto second = (527612ULL * b[2] + 1370589 * (mrg_modulus_2 - b[0])) % mrg_modulus_2;
  for (int i = 0; i < 2; ++i) {
    state->s1[i] = a[i + 1];
    state->s2[i] = b[i + 1];
  }
  state->s1[2] = static_cast<unsigned>(first);
  state->s2[2] = static_cast<unsigned>(second);
  return static_cast<unsigned>(first > second ? first - second : first + mrg_modulus_1 - second);
}

/// Adds a number of 128 bits to the counter.
POLYGPU_RAND_FUNCTION void philox_advance(curandStatePhilox4_32_10* state, unsigned long long low,
                                          unsigned long long high) {
  const uint4 old = state->ctr;
  const unsigned long long new_low = (static_cast<unsigned long long>(old.y) << 32 | old.x) + low;
  const unsigned long long new_high =
      (static_cast<unsigned long long>(old.w) << 32 | old.z) + high + (new_low < low ? 1 : 0);
  state->ctr = make_uint4(static_cast<unsigned>(new_low), static_cast<unsigned>(new_low >> 32),
                          static_cast<unsigned>(new_high), static_cast<unsigned>(new_high >> 32));
  state->output = curand_Philox4x32_10(state->ctr, state->key);
}

template <class Word>
POLYGPU_RAND_FUNCTION void sobol_move_to(SobolState<Word>* state, Word index) {
  Word value = state->c;
  int bit = 0;
  for (Word gray = index ^ index >> 1; gray != 0; gray >>= 1, ++bit) {
    if ((gray & 1) != 0) value ^= state->direction_vectors[bit];
  }
  state->i = index;
  state->x = value;
}

template <class Word>
POLYGPU_RAND_FUNCTION void sobol_start(SobolState<Word>* state, const Word* directions, Word scramble,
                                       Word index) {
  for (unsigned bit = 0; bit < 8 * sizeof(Word); ++bit) state->direction_vectors[bit] = directions[bit];
  state->c = scramble;
  sobol_move_to(state, index);
}

}  // namespace polygpu::port::random_numbers

struct curandStateSobol32 : polygpu::port::random_numbers::SobolState<unsigned> {};
struct curandStateScrambledSobol32 : polygpu::port::random_numbers::SobolState<unsigned> {};
struct curandStateSobol64 : polygpu::port::random_numbers::SobolState<unsigned long long> {};
struct curandStateScrambledSobol64 : polygpu::port::random_numbers::SobolState<unsigned long long> {};

using curandState = curandStateXORWOW;
using curandState_t = curandStateXORWOW;
using curandStateXORWOW_t = curandStateXORWOW;
using curandStateMRG32k3a_t = curandStateMRG32k3a;
using curandStatePhilox4_32_10_t = curandStatePhilox4_32_10;
using curandStateSobol32_t = curandStateSobol32;
using curandStateScrambledSobol32_t = curandStateScrambledSobol32;
using curandStateSobol64_t = curandStateSobol64;
using curandStateScrambledSobol64_t = curandStateScrambledSobol64;

namespace polygpu::port::rand {

// XORWOW

POLYGPU_RAND_FUNCTION unsigned curand(curandStateXORWOW* state) {
  const unsigned next = random_numbers::xorshift_next(state->v[0], state->v[4]);
  for (int i = 0; i < 4; ++i) state->v[i] = state->v[i + 1];
  state->v[4] = next;
  state->d += random_numbers::xorwow_increment;
  return next + state->d;
}

POLYGPU_RAND_FUNCTION void skipahead(unsigned long long count, curandStateXORWOW* state) {
  if (count != 0) *state = random_numbers::jumped(*state, count, 0);
}

POLYGPU_RAND_FUNCTION void skipahead_sequence(unsigned long long count, curandStateXORWOW* state) {
  if (count != 0) {
    *state = random_numbers::jumped(*state, count, random_numbers::xorwow_subsequence_doublings);
  }
}

POLYGPU_RAND_FUNCTION void curand_init(unsigned long long seed, unsigned long long subsequence,
                                       unsigned long long offset, curandStateXORWOW* state) {
  // Marsaglia's starting values, into which each half of the seed is mixed with cuRAND's constants.
  const unsigned low = (static_cast<unsigned>(seed) ^ 0xaad26b49U) * 1099087573U;
  const unsigned high = (static_cast<unsigned>(seed >> 32) ^ 0xf7dcefddU) * 2591861531U;
  *state = {6615241 + low + high,
            {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
            0,
            0,
            0,
            0};
  skipahead_sequence(subsequence, state);
  skipahead(offset, state);
}

// MRG32k3a

POLYGPU_RAND_FUNCTION unsigned curand(curandStateMRG32k3a* state) {
  // cuRAND's factor stretches the range to 2^32, which a GPU's conversion then saturates.
  const double stretched = random_numbers::mrg_next(state) * 1.000000048662;
  return stretched < 4294967296.0 ? static_cast<unsigned>(stretched) : ~0U;
}

POLYGPU_RAND_FUNCTION void skipahead(unsigned long long count, curandStateMRG32k3a* state) {
  if (count != 0) *state = random_numbers::jumped(*state, count, 0);
}

POLYGPU_RAND_FUNCTION void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a* state) {
  if (count != 0) *state = random_numbers::jumped(*state, count, random_numbers::mrg_subsequence_doublings);
}

POLYGPU_RAND_FUNCTION void skipahead_sequence(unsigned long long count, curandStateMRG32k3a* state) {
  if (count != 0) *state = random_numbers::jumped(*state, count, random_numbers::mrg_sequence_doublings);
}

POLYGPU_RAND_FUNCTION void curand_init(unsigned long long seed, unsigned long long subsequence,
                                       unsigned long long offset, curandStateMRG32k3a* state) {
  // L'Ecuyer's starting value, times each half of the seed in turn.
  const unsigned long long mixed = seed == 0 ? 0x100000001 : seed ^ 0xaaaaaaaa55555555;
  const unsigned long long halves[] = {12345 * (mixed & 0xffffffff), 12345 * (mixed >> 32)};
  *state = {};
  for (int i = 0; i < 3; ++i) {
    state->s1[i] = static_cast<unsigned>(halves[i & 1] % random_numbers::mrg_modulus_1);
    state->s2[i] = static_cast<unsigned>(halves[~i & 1] % random_numbers::mrg_modulus_2);
  }
  skipahead_subsequence(subsequence, state);
  skipahead(offset, state);
}

// Philox4x32-10

POLYGPU_RAND_FUNCTION unsigned curand(curandStatePhilox4_32_10* state) {
  const unsigned used = state->STATE;
  const uint4& words = state->output;
  const unsigned next = used == 0 ? words.x : used == 1 ? words.y : used == 2 ? words.z : words.w;
  state->STATE = (used + 1) & 3;
  if (used == 3) random_numbers::philox_advance(state, 1, 0);
  return next;
}

POLYGPU_RAND_FUNCTION uint4 curand4(curandStatePhilox4_32_10* state) {
  const uint4 old = state->output;
  random_numbers::philox_advance(state, 1, 0);
  const unsigned words[] = {old.x, old.y, old.z, old.w, state->output.x, state->output.y, state->output.z};
  const unsigned* const first = words + (state->STATE & 3);
  return make_uint4(first[0], first[1], first[2], first[3]);
}

POLYGPU_RAND_FUNCTION void skipahead(unsigned long long count, curandStatePhilox4_32_10* state) {
  const unsigned used = state->STATE + static_cast<unsigned>(count & 3);
  state->STATE = used & 3;
  random_numbers::philox_advance(state, (count >> 2) + (used >> 2), 0);
}

POLYGPU_RAND_FUNCTION void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10* state) {
  random_numbers::philox_advance(state, 0, count);
}

POLYGPU_RAND_FUNCTION void curand_init(unsigned long long seed, unsigned long long subsequence,
                                       unsigned long long offset, curandStatePhilox4_32_10* state) {
  *state = curandStatePhilox4_32_10();
  state->key = make_uint2(static_cast<unsigned>(seed), static_cast<unsigned>(seed >> 32));
  state->STATE = static_cast<unsigned>(offset & 3);
  random_numbers::philox_advance(state, offset >> 2, subsequence);
}

// Sobol

template <class Word>
POLYGPU_RAND_FUNCTION Word curand(random_numbers::SobolState<Word>* state) {
  const Word value = state->x;
  const Word top_bit = ~(~Word{0} >> 1);  // It changes when the index wraps round.
  state->x = value ^ state->direction_vectors[__builtin_ctzll(++state->i | top_bit)];
  return value;
}

template <class Word>
POLYGPU_RAND_FUNCTION void skipahead(unsigned long long count, random_numbers::SobolState<Word>* state) {
  random_numbers::sobol_move_to(state, static_cast<Word>(state->i + count));
}

POLYGPU_RAND_FUNCTION void curand_init(const unsigned* directions, unsigned offset,
                                       curandStateSobol32* state) {
  random_numbers::sobol_start(state, directions, 0U, offset);
}

POLYGPU_RAND_FUNCTION void curand_init(const unsigned* directions, unsigned scramble, unsigned offset,
                                       curandStateScrambledSobol32* state) {
  random_numbers::sobol_start(state, directions, scramble, offset);
}

POLYGPU_RAND_FUNCTION void curand_init(const unsigned long long* directions, unsigned long long offset,
                                       curandStateSobol64* state) {
  random_numbers::sobol_start(state, directions, 0ULL, offset);
}

POLYGPU_RAND_FUNCTION void curand_init(const unsigned long long* directions, unsigned long long scramble,
                                       unsigned long long offset, curandStateScrambledSobol64* state) {
  random_numbers::sobol_start(state, directions, scramble, offset);
}

}  // namespace polygpu::port::rand
