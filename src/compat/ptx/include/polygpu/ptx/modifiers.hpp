// The words that may follow an instruction's name, as PTX spells them. Where one may be left out, the first
// enumerator says what then holds.
#pragma once

#include <cstdint>

namespace polygpu::port::ptx {

enum class Operation : std::uint8_t {
  none,
  add,
  sub,
  mul,
  min,
  max,
  and_,
  or_,
  xor_,
  inc,
  dec,
  exch,
  absdiff,
  average
};
/// Of a product.
enum class Part : std::uint8_t { lo, hi, wide };
enum class Direction : std::uint8_t { left, right };
/// What becomes of a count of bits that is too great.
enum class Overflow : std::uint8_t { clamp, wrap };
enum class Permutation : std::uint8_t { any, f4e, b4e, rc8, ecl, ecr, rc16 };

/// To the nearest even, toward zero, down, up, and to the nearest with ties away from zero.
enum class Rounding : std::uint8_t { rn, rz, rm, rp, rna };
enum class Function : std::uint8_t { rcp, sqrt, rsqrt, sin, cos, lg2, ex2, tanh };
enum class Class : std::uint8_t { finite, infinite, number, notanumber, normal, subnormal };
/// Those that end in u also hold if either number is NaN.
enum class Comparison : std::uint8_t { eq, ne, lt, le, gt, ge, equ, neu, ltu, leu, gtu, geu, num, nan };

enum class Space : std::uint8_t { generic, global, shared, local, constant };
enum class Scope : std::uint8_t { gpu, cta, sys };
/// past_l1 is a weak load that must not come from the nearest cache.
enum class Order : std::uint8_t { weak, past_l1, volatile_, relaxed, acquire, release, acq_rel };

enum class Shuffle : std::uint8_t { up, down, bfly, idx };
enum class Vote : std::uint8_t { all, any, uni, ballot };
enum class Layout : std::uint8_t { row, col };

}  // namespace polygpu::port::ptx
