#include "compat/fft/line_transform.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace polygpu::port::fft {
namespace {

/// About where Bluestein's algorithm becomes the quicker one.
constexpr std::size_t largest_direct_factor = 31;

/// The length that KISS FFT is given for a line.
std::size_t working_length(std::size_t length) {
  std::size_t rest = length;
  for (std::size_t factor = 2; factor <= largest_direct_factor; ++factor) {
    while (rest % factor == 0) rest /= factor;
  }
  return rest == 1 ? length : std::bit_ceil(2 * length - 1);
}

}  // namespace

LineTransform::LineTransform(std::size_t length)
    : scratch_(working_length(length)), kiss_(scratch_.size(), false) {
  const std::size_t padded_length = scratch_.size();
  if (padded_length == length) return;
  chirp_.resize(length);
  padded_.resize(padded_length);
  chirp_spectrum_.resize(padded_length);
  std::size_t square = 0;  // k * k, modulo the chirp's period, so that the angle loses no digits
  for (std::size_t k = 0; k < length; ++k) {
    chirp_[k] =
        std::polar(1.0, -std::numbers::pi * static_cast<double>(square) / static_cast<double>(length));
    padded_[k] = std::conj(chirp_[k]) / static_cast<double>(padded_length);
    if (k != 0) padded_[padded_length - k] = padded_[k];
    square = (square + 2 * k + 1) % (2 * length);
  }
  kiss_.transform(padded_.data(), chirp_spectrum_.data());
}

void LineTransform::apply(std::span<Complex> line) {
  if (!chirp_.empty()) return convolve_with_chirp(line);
  std::ranges::copy(line, scratch_.begin());
  kiss_.transform(scratch_.data(), line.data());
}

void LineTransform::convolve_with_chirp(std::span<Complex> line) {
  for (std::size_t k = 0; k < padded_.size(); ++k) padded_[k] = k < line.size() ? line[k] * chirp_[k] : 0.0;
  kiss_.transform(padded_.data(), scratch_.data());
  // An inverse transform is a forward one between two conjugations.
  for (std::size_t k = 0; k < padded_.size(); ++k) padded_[k] = std::conj(scratch_[k] * chirp_spectrum_[k]);
  kiss_.transform(padded_.data(), scratch_.data());
  for (std::size_t k = 0; k < line.size(); ++k) line[k] = std::conj(scratch_[k]) * chirp_[k];
}

}  // namespace polygpu::port::fft
