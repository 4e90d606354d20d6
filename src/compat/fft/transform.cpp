#include "compat/fft/transform.hpp"

#include <polygpu/half.hpp>

#include <algorithm>
#include <mutex>
#include <type_traits>

namespace polygpu::port::fft {
namespace {

/// Calls `function` with a value of the type that a real number of that precision has.
template <class Function>
void with_real_type(Precision precision, Function function) {
  switch (precision) {
    case Precision::float16: return function(Half{});
    case Precision::bfloat16: return function(BFloat16{});
    case Precision::float32: return function(float{});
    case Precision::float64: return function(double{});
  }
}

/// The 16-bit types convert only to and from float.
template <class Real>
using Widened = std::conditional_t<std::is_same_v<Real, double>, double, float>;

/// The input or the output, as rows along its innermost dimension, numbered through the whole batch.
///
/// An inverse transform is a forward one between two conjugations, and those are done here.
struct Rows {
  ElementType type;
  sim::Axes axes;
  double imaginary_sign;

  [[nodiscard]] std::int64_t offset_of(std::int64_t row) const {
    std::int64_t offset = 0;
    for (const auto [count, stride] : std::span(axes).subspan(1)) {
      offset += row % count * stride;
      row /= count;
    }
    return offset;
  }

  void load(const void* data, std::int64_t row, Complex* values) const {
    const std::int64_t parts = type.is_complex ? 2 : 1, offset = offset_of(row);
    with_real_type(type.precision, [&]<class Real>(Real) {
      for (std::int64_t i = 0; i < axes[0].count; ++i) {
        const Real* element = static_cast<const Real*>(data) + (offset + i * axes[0].stride) * parts;
        values[i] = {static_cast<Widened<Real>>(element[0]),
                     type.is_complex ? imaginary_sign * static_cast<Widened<Real>>(element[1]) : 0};
      }
    });
  }

  void store(const Complex* values, void* data, std::int64_t row) const {
    const std::int64_t parts = type.is_complex ? 2 : 1, offset = offset_of(row);
    with_real_type(type.precision, [&]<class Real>(Real) {
      for (std::int64_t i = 0; i < axes[0].count; ++i) {
        Real* element = static_cast<Real*>(data) + (offset + i * axes[0].stride) * parts;
        element[0] = Real(static_cast<Widened<Real>>(values[i].real()));
        if (type.is_complex) element[1] = Real(static_cast<Widened<Real>>(imaginary_sign * values[i].imag()));
      }
    });
  }
};

/// Fills in the half of a real signal's spectrum that is not stored.
void mirror(std::span<Complex> line) {
  for (std::size_t k = line.size() / 2 + 1; k < line.size(); ++k) line[k] = std::conj(line[line.size() - k]);
}

}  // namespace

void Transform::compute(const void* input, void* output, bool is_inverse) {
  const backend::Unobserved unobserved;  // The checker has been told of the operands, and the rest is ours.
  const std::scoped_lock lock(mutex_);
  const std::vector<std::int64_t>& lengths = problem_.lengths();
  while (lines_.size() < lengths.size()) lines_.emplace_back(lengths[lines_.size()]);

  const bool is_in_place = input == output;
  const double sign = is_inverse ? -1 : 1;
  const Rows from{problem_.types().input, problem_.input_axes(is_in_place), sign};
  const Rows to{problem_.types().output, problem_.output_axes(is_in_place), sign};
  std::int64_t rows_of_one = 1;
  for (const std::int64_t length : std::span(lengths).subspan(1)) rows_of_one *= length;
  const std::int64_t all_rows = rows_of_one * from.axes.back().count;
  // In an embedded layout, one transform's output may lie on another's input.
  const std::int64_t rows_at_once = is_in_place && problem_.is_embedded() ? all_rows : rows_of_one;

  // The innermost dimension is transformed on the side where its rows may be real.
  const bool is_to_real = !to.type.is_complex;
  const std::int64_t width = problem_.spectrum_width();
  std::vector<Complex> spectra(rows_at_once * width), line(lengths[0]);
  for (std::int64_t first = 0; first < all_rows; first += rows_at_once) {
    for (std::int64_t row = 0; row < rows_at_once; ++row) {
      from.load(input, first + row, line.data());
      if (!is_to_real) lines_[0].apply(line);
      std::copy_n(line.begin(), width, &spectra[row * width]);
    }
    transform_outer_dimensions(spectra);
    for (std::int64_t row = 0; row < rows_at_once; ++row) {
      std::copy_n(&spectra[row * width], width, line.begin());
      if (is_to_real) {
        mirror(line);
        lines_[0].apply(line);
      }
      to.store(line.data(), output, first + row);
    }
  }
}

void Transform::transform_outer_dimensions(std::span<Complex> spectra) {
  std::size_t stride = problem_.spectrum_width();
  for (std::size_t dimension = 1; dimension < lines_.size(); ++dimension) {
    std::vector<Complex> line(problem_.lengths()[dimension]);
    for (std::size_t slab = 0; slab < spectra.size(); slab += stride * line.size()) {
      for (std::size_t start = slab; start < slab + stride; ++start) {
        for (std::size_t i = 0; i < line.size(); ++i) line[i] = spectra[start + i * stride];
        lines_[dimension].apply(line);
        for (std::size_t i = 0; i < line.size(); ++i) spectra[start + i * stride] = line[i];
      }
    }
    stride *= line.size();
  }
}

}  // namespace polygpu::port::fft
