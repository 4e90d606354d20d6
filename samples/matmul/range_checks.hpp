// Refuses a product whose numbers its types cannot hold, and which would otherwise come out as infinities or
// as nothing but zeros. NaN and infinity in the input are the user's own, and pass through as they do in
// NumPy.
//
// All ranks must call each require_ function, and all reach the same verdict.
#pragma once

#include <polygpu/half.hpp>
#include <polygpu/matrix_source.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "process_group.hpp"
#include "sources.hpp"

/// Throws if rounding has made a number infinite, or has made all of them zero.
template <class Narrow>
void require_roundable(const ProcessGroup& processes, const std::string& name,
                       RoundedMatrix<Narrow>& matrix) {
  const auto largest = static_cast<float>(processes.largest_of_all_ranks(matrix.largest()));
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

/// Looks at this process's blocks of C as they pass, on one thread at a time. Only where they give cause does
/// it read A and B again.
template <class Real>
class RangeCheck {
 public:
  RangeCheck(const polygpu::MatrixSource<Real>& a, const polygpu::MatrixSource<Real>& b)
      : a_(a), b_transposed_(transposed(b)) {}

  void look_at(std::size_t first_row, std::size_t first_column,
               const polygpu::MatrixView<const Real>& block) {
    // With ints, the compiler makes this loop one of vectors.
    int has_nonzero = 0;
    int has_nonfinite = 0;
    for (std::size_t row = 0; row < block.rows(); ++row) {
      for (const Real value : std::span(&block(row, 0), block.columns())) {
        has_nonzero |= static_cast<int>(value != 0);
        has_nonfinite |= static_cast<int>(!std::isfinite(value));
      }
    }
    is_all_zero_ = is_all_zero_ && has_nonzero == 0;
    if (has_nonfinite != 0 && !overflows_) overflows_ = has_overflowed(first_row, first_column, block);
  }

  /// Throws if an element of C is infinite or NaN, although its row of A and its column of B are finite.
  /// Throws too if the sums have terms other than 0, but every one of them has rounded to 0.
  void require_in_range(const ProcessGroup& processes) const {
    if (processes.largest_of_all_ranks(overflows_ ? 1 : 0) != 0) refuse("the product overflows");
    if (processes.largest_of_all_ranks(is_all_zero_ ? 0 : 1) != 0) return;
    const double exponent = processes.largest_of_all_ranks(largest_exponent_of_terms(processes.own_part()));
    // What is under half of the least number rounds to 0.
    if (std::isfinite(exponent) && exponent < std::log2(std::numeric_limits<Real>::denorm_min()) - 1)
      refuse("the product would be all zeros, since every term of it underflows");
  }

 private:
  [[noreturn]] static void refuse(const std::string& problem) {
    throw std::runtime_error(problem +
                             (std::is_same_v<Real, float> ? " float32; scale the input, or save it as float64"
                                                          : " float64; scale the input"));
  }

  static std::vector<bool> which_rows_are_finite(const polygpu::MatrixSource<Real>& source,
                                                 polygpu::Range rows) {
    std::vector<bool> is_finite(rows.size(), true);
    for_each_element(source, rows, {0, source.columns},
                     [&](std::size_t row, std::size_t /*column*/, Real value) {
                       if (!std::isfinite(value)) is_finite[row - rows.begin] = false;
                     });
    return is_finite;
  }

  bool has_overflowed(std::size_t first_row, std::size_t first_column,
                      const polygpu::MatrixView<const Real>& block) {
    // The blocks of the same columns follow one another.
    if (const polygpu::Range columns{first_column, first_column + block.columns()};
        columns != known_columns_) {
      is_column_finite_ = which_rows_are_finite(b_transposed_, columns);
      known_columns_ = columns;
    }
    const std::vector<bool> is_row_finite = which_rows_are_finite(a_, {first_row, first_row + block.rows()});
    for (std::size_t row = 0; row < block.rows(); ++row) {
      for (std::size_t column = 0; column < block.columns() && is_row_finite[row]; ++column) {
        if (!std::isfinite(block(row, column)) && is_column_finite_[column]) return true;
      }
    }
    return false;
  }

  /// The largest finite magnitude in each of some columns, among some rows.
  static std::vector<Real> column_maxima(const polygpu::MatrixSource<Real>& source,
                                         const std::vector<polygpu::Range>& rows, polygpu::Range columns) {
    std::vector<Real> maxima(columns.size());
    for (const polygpu::Range run : rows) {
      for_each_element(source, run, columns, [&](std::size_t /*row*/, std::size_t column, Real value) {
        Real& largest = maxima[column - columns.begin];
        if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
      });
    }
    return maxima;
  }

  /// A logarithm, since the term itself may be too small for any type. That of 0 is -infinity.
  [[nodiscard]] double largest_exponent_of_terms(const OwnPart& own) const {
    constexpr std::size_t stretch = 4096;
    double exponent = -HUGE_VAL;
    // An empty part has no terms, and its depth may be far too long to go through.
    if (own.rows.empty() || own.columns.size() == 0) return exponent;
    for (std::size_t first = 0; first < a_.columns; first += stretch) {
      const polygpu::Range depth{first, std::min(a_.columns, first + stretch)};
      const std::vector<Real> of_a = column_maxima(a_, own.rows.ranges(), depth);
      const std::vector<Real> of_b = column_maxima(b_transposed_, {own.columns}, depth);
      for (std::size_t k = 0; k < depth.size(); ++k)
        exponent = std::max<double>(exponent, std::log2(of_a[k]) + std::log2(of_b[k]));
    }
    return exponent;
  }

  const polygpu::MatrixSource<Real>& a_;
  const polygpu::MatrixSource<Real> b_transposed_;
  bool is_all_zero_ = true;
  bool overflows_ = false;
  polygpu::Range known_columns_;
  std::vector<bool> is_column_finite_;
};
