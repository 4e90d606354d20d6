#pragma once

#include <complex>
#include <kissfft.hh>
#include <span>
#include <vector>

namespace polygpu::port::fft {

using Complex = std::complex<double>;

/// The forward transform of one line of complex numbers, in O(n log n) time for any length n. It has scratch
/// space, so it serves one thread at a time.
///
/// KISS FFT takes O(n p) time if n has the prime factor p. Where p is large, Bluestein's algorithm writes the
/// transform as a convolution with a chirp, and that can be padded to a length with small factors.
class LineTransform {
 public:
  explicit LineTransform(std::size_t length);

  void apply(std::span<Complex> line);

 private:
  void convolve_with_chirp(std::span<Complex> line);

  std::vector<Complex> scratch_;  ///< As long as `kiss_`, which is longer than a line if there is a chirp.
  kissfft<double> kiss_;
  std::vector<Complex> chirp_, chirp_spectrum_, padded_;
};

}  // namespace polygpu::port::fft
