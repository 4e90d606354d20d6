// Refuses a product whose numbers its types cannot hold, and which would otherwise come out as infinities or
// as nothing but zeros. NaN and infinity in the input are the user's own, and pass through as they do in
// NumPy.
//
// Each check gets this rank's part of the matrices. All ranks must call it, and all reach the same verdict.
#pragma once

#include <polygpu/half.hpp>
#include <polygpu/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "process_group.hpp"

/// Calls visit(row, column, value) for each element, in the order of memory.
template <class Real, class Visit>
void for_each_element(polygpu::MatrixView<Real> matrix, Visit visit) {
  const bool by_rows = matrix.layout() == polygpu::Layout::row_major;
  const auto lines = by_rows ? matrix : matrix.transposed();
  for (std::size_t line = 0; line < lines.rows() && lines.columns() != 0; ++line) {
    for (std::size_t at = 0; at < lines.columns(); ++at)
      visit(by_rows ? line : at, by_rows ? at : line, lines(line, at));
  }
}

/// The largest finite magnitude in each column.
template <class Real>
std::vector<Real> column_maxima(polygpu::MatrixView<Real> matrix) {
  std::vector<Real> maxima(matrix.columns());
  for_each_element(matrix, [&](std::size_t /*row*/, std::size_t column, Real value) {
    if (std::isfinite(value)) maxima[column] = std::max(maxima[column], std::abs(value));
  });
  return maxima;
}

template <class Real>
std::vector<bool> which_rows_are_finite(polygpu::MatrixView<Real> matrix) {
  std::vector<bool> is_finite(matrix.rows(), true);
  for_each_element(matrix, [&](std::size_t row, std::size_t /*column*/, Real value) {
    if (!std::isfinite(value)) is_finite[row] = false;
  });
  return is_finite;
}

/// Throws if rounding to `Narrow` would make a number infinite, or would make all of them zero.
template <class Narrow>
void require_roundable(const ProcessGroup& processes, const std::string& name,
                       polygpu::MatrixView<float> matrix) {
  float largest = 0;
  for_each_element(matrix, [&](std::size_t /*row*/, std::size_t /*column*/, float value) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  });
  largest = static_cast<float>(processes.largest_of_all_ranks(largest));
  const auto rounded = static_cast<float>(Narrow(largest));
  if (largest == 0 || (rounded != 0 && std::isfinite(rounded))) return;

  constexpr bool is_half = std::is_same_v<Narrow, polygpu::Half>;
  const char* type = is_half ? "float16" : "bfloat16";
  std::ostringstream message;
  message << "the largest magnitude in " << name << " is " << largest;
  if (rounded == 0) {
    message << ", so all of its numbers would round to 0 in " << type;
  } else {
    message << ", but " << type << " ends at " << (is_half ? "65504" : "3.39e+38");
  }
  throw std::runtime_error(message.str() + "; scale the input, or use --precision plain");
}

template <class Real>
[[noreturn]] void refuse_product(const std::string& problem) {
  throw std::runtime_error(problem +
                           (std::is_same_v<Real, float> ? " float32; scale the input, or save it as float64"
                                                        : " float64; scale the input"));
}

/// Throws if the sums have terms other than 0, but every one of them would round to 0.
template <class Real>
void require_no_total_underflow(const ProcessGroup& processes, polygpu::MatrixView<Real> a,
                                polygpu::MatrixView<Real> b) {
  const std::vector<Real> of_a = column_maxima(a);
  const std::vector<Real> of_b = column_maxima(b.transposed());
  // The largest term's logarithm, since the term itself may be too small for any type. That of 0 is
  // -infinity.
  double exponent = -HUGE_VAL;
  for (std::size_t k = 0; k < of_a.size(); ++k)
    exponent = std::max<double>(exponent, std::log2(of_a[k]) + std::log2(of_b[k]));
  exponent = processes.largest_of_all_ranks(exponent);
  // What is under half of the least number rounds to 0.
  if (std::isfinite(exponent) && exponent < std::log2(std::numeric_limits<Real>::denorm_min()) - 1)
    refuse_product<Real>("the product would be all zeros, since every term of it underflows");
}

/// Throws if an element of C is infinite or NaN, although its row of A and its column of B are finite.
template <class Real>
void require_no_overflow(const ProcessGroup& processes, polygpu::MatrixView<Real> a,
                         polygpu::MatrixView<Real> b, polygpu::MatrixView<Real> c) {
  const std::vector<bool> is_row_finite = which_rows_are_finite(a);
  const std::vector<bool> is_column_finite = which_rows_are_finite(b.transposed());
  double overflows = 0;
  for_each_element(c, [&](std::size_t row, std::size_t column, Real value) {
    if (!std::isfinite(value) && is_row_finite[row] && is_column_finite[column]) ++overflows;
  });
  if (processes.largest_of_all_ranks(overflows) != 0) refuse_product<Real>("the product overflows");
}
