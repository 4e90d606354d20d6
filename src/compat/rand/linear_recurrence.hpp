// Generators that are linear over GF(2) jump ahead by Haramoto, Matsumoto, Nishimura, Panneton and L'Ecuyer,
// "Efficient jump ahead for F2-linear random number generators" (2008): n steps are the same as the
// polynomial x^n, modulo the generator's characteristic polynomial, with one step in the place of x.
#pragma once

#include <bitset>
#include <cstddef>

namespace polygpu::port::random_numbers {

/// Bit i is the coefficient of x^i.
template <std::size_t degree>
using BinaryPolynomial = std::bitset<degree + 1>;

/// Berlekamp and Massey's algorithm. `next_bit` gives one bit of a generator's state after each step.
template <std::size_t degree, class NextBit>
BinaryPolynomial<degree> characteristic_polynomial(NextBit next_bit) {
  BinaryPolynomial<degree> taps = 1, earlier_taps = 1, recent_bits;
  std::size_t length = 0;
  for (std::size_t step = 0; step < 2 * degree; ++step) {
    recent_bits <<= 1;
    recent_bits[0] = next_bit();
    earlier_taps <<= 1;
    if ((taps & recent_bits).count() % 2 == 0) continue;
    taps ^= earlier_taps;
    if (2 * length > step) continue;
    length = step + 1 - length;
    earlier_taps ^= taps;  // which leaves the taps from before this step
  }
  BinaryPolynomial<degree> reversed;
  for (std::size_t power = 0; power <= degree; ++power) reversed[power] = taps[degree - power];
  return reversed;
}

}  // namespace polygpu::port::random_numbers
