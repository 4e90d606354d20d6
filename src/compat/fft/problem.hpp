// What a plan computes, and where its numbers lie. These are plain values, which need no device.
#pragma once

#include <polygpu/port/fft.hpp>

#include <cstdint>
#include <vector>

#include "sim/library_work.hpp"

namespace polygpu::port::fft {

enum class Precision : std::uint8_t { float16, bfloat16, float32, float64 };

struct ElementType {
  Precision precision;
  bool is_complex;

  bool operator==(const ElementType&) const = default;
  [[nodiscard]] std::size_t bytes() const;
};

struct ElementTypes {
  ElementType input, output;

  bool operator==(const ElementTypes&) const = default;
};

// Both throw a Failure for what is no type of transform.
ElementTypes element_types(cufftType type);
ElementTypes element_types(cudaDataType input, cudaDataType output, cudaDataType execution);

/// The input's or the output's part of an "advanced data layout", as a call gives it.
template <class Integer>
struct Embedding {
  const Integer* lengths = nullptr;  ///< Of the array that the data is a corner of. Null if there is none.
  Integer stride = 1;
  Integer distance = 0;  ///< From one transform of the batch to the next.
};

/// A batch of transforms. Its dimensions are listed as a sim::Operand's are, the innermost first, which is
/// the reverse of cuFFT's order.
class Problem {
 public:
  /// Throws a Failure for arguments that describe no transform.
  template <class Integer>
  Problem(int rank, const Integer* lengths, Embedding<Integer> input, Embedding<Integer> output,
          ElementTypes types, Integer batch);

  [[nodiscard]] const ElementTypes& types() const { return types_; }
  [[nodiscard]] const std::vector<std::int64_t>& lengths() const { return lengths_; }
  [[nodiscard]] bool is_real() const { return !types_.input.is_complex || !types_.output.is_complex; }
  [[nodiscard]] bool is_embedded() const { return !input_strides_.empty(); }
  /// The complex numbers in a row of the spectrum. That of real data is symmetric, so only half is kept.
  [[nodiscard]] std::int64_t spectrum_width() const { return is_real() ? lengths_[0] / 2 + 1 : lengths_[0]; }
  /// As much as the spectra of the whole batch take.
  [[nodiscard]] std::size_t work_bytes() const { return work_bytes_; }

  // An axis for each dimension, and then one for the batch.
  [[nodiscard]] sim::Axes input_axes(bool is_in_place) const;
  [[nodiscard]] sim::Axes output_axes(bool is_in_place) const;

 private:
  [[nodiscard]] sim::Axes axes(ElementType type, const std::vector<std::int64_t>& strides,
                               bool is_in_place) const;

  ElementTypes types_;
  std::int64_t batch_;
  std::vector<std::int64_t> lengths_;
  std::vector<std::int64_t> input_strides_, output_strides_;  ///< One for each axis, if the data is embedded.
  std::size_t work_bytes_;
};

}  // namespace polygpu::port::fft
