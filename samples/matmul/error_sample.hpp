// Checks some elements of a product that is never in memory whole.
#pragma once

#include <polygpu/matrix_source.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <random>
#include <set>
#include <vector>

#include "common/sampled_error.hpp"
#include "process_group.hpp"
#include "sources.hpp"

/// The elements where 20 of this process's rows of C cross 10 of its columns. A thread sums them from A and B
/// while the devices multiply, and alone touches the sums until errors() has waited for it.
template <class Input, class Real>
class ErrorSample {
 public:
  struct Errors {
    double as_multiplied = 0;
    double as_given = 0;  ///< Before any rounding to `Input`.
  };

  ErrorSample(const polygpu::MatrixSource<Real>& a, const polygpu::MatrixSource<Real>& b, const OwnPart& own)
      : a_(a), b_transposed_(transposed(b)) {
    if (own.rows.empty() || own.columns.size() == 0) return;
    rows_ = choose_lines(a_, 20, own.rows.size());
    for (std::size_t& row : rows_) row = own.rows[row];
    columns_ = choose_lines(b_transposed_, 10, own.columns.size());
    for (std::size_t& column : columns_) column += own.columns.begin;
    elements_.resize(rows_.size() * columns_.size());
    summing_ = std::async(std::launch::async, [this] { sum_all(); });
  }
  ErrorSample(const ErrorSample&) = delete;
  ErrorSample& operator=(const ErrorSample&) = delete;
  ~ErrorSample() { is_abandoned_ = true; }

  void look_at(std::size_t first_row, std::size_t first_column,
               const polygpu::MatrixView<const Real>& block) {
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      // Before the block, these wrap round.
      const std::size_t row = rows_[i / columns_.size()] - first_row;
      const std::size_t column = columns_[i % columns_.size()] - first_column;
      if (row < block.rows() && column < block.columns()) elements_[i].found = block(row, column);
    }
  }

  /// The largest. Call it once, when all blocks have been looked at.
  Errors errors() {
    if (summing_.valid()) summing_.get();
    Errors worst;
    for (const Element& element : elements_) {
      worst.as_multiplied = std::max(worst.as_multiplied, element.as_multiplied.error_of(element.found));
      worst.as_given = std::max(worst.as_given, element.as_given.error_of(element.found));
    }
    return worst;
  }

 private:
  struct Element {
    ExactSum<Real> as_multiplied, as_given;
    Real found = NAN;
  };

  /// A page of a column-major file has so many rows, and costs as much to read as one element.
  static constexpr std::size_t rows_in_page = 1024;

  /// Places below `count`, in their order. The seed is fixed, so that every run looks at the same elements.
  static std::vector<std::size_t> choose_lines(const polygpu::MatrixSource<Real>& source, std::size_t wanted,
                                               std::size_t count) {
    std::mt19937_64 random(wanted);
    const std::size_t window =
        source.layout == polygpu::Layout::row_major ? count : std::min(count, rows_in_page);
    const std::size_t first = random() % (count - window + 1);
    std::set<std::size_t> chosen;
    while (chosen.size() < std::min(wanted, window)) chosen.insert(first + random() % window);
    return {chosen.begin(), chosen.end()};
  }

  /// Some rows' elements over a stretch of the depth, one row after another.
  static std::vector<Real> read_rows(const polygpu::MatrixSource<Real>& source,
                                     const std::vector<std::size_t>& rows, polygpu::Range depth) {
    std::vector<Real> values(rows.size() * depth.size());
    for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
      const std::size_t reach = source.layout == polygpu::Layout::row_major ? 1 : rows_in_page;
      while (end < rows.size() && rows[end] < rows[first] + reach) ++end;
      std::vector<Real> all((rows[end - 1] + 1 - rows[first]) * depth.size());
      const polygpu::MatrixView block(all, all.size() / depth.size(), depth.size(), source.layout);
      source.read(rows[first], depth.begin, block);
      for (std::size_t i = first; i < end; ++i) {
        for (std::size_t k = 0; k < depth.size(); ++k)
          values[i * depth.size() + k] = block(rows[i] - rows[first], k);
      }
    }
    return values;
  }

  void sum_all() {
    constexpr std::size_t stretch = 256;
    const auto rounded = [](Real value) { return static_cast<Real>(Input(value)); };
    for (std::size_t first = 0; first < a_.columns && !is_abandoned_; first += stretch) {
      const polygpu::Range depth{first, std::min(a_.columns, first + stretch)};
      const std::vector<Real> of_a = read_rows(a_, rows_, depth);
      const std::vector<Real> of_b = read_rows(b_transposed_, columns_, depth);
      for (std::size_t i = 0; i < elements_.size(); ++i) {
        for (std::size_t k = 0; k < depth.size(); ++k) {
          const Real left = of_a[i / columns_.size() * depth.size() + k];
          const Real right = of_b[i % columns_.size() * depth.size() + k];
          elements_[i].as_multiplied.add_product(rounded(left), rounded(right));
          elements_[i].as_given.add_product(left, right);
        }
      }
    }
  }

  const polygpu::MatrixSource<Real>& a_;
  const polygpu::MatrixSource<Real> b_transposed_;
  std::vector<std::size_t> rows_, columns_;
  std::vector<Element> elements_;
  std::atomic<bool> is_abandoned_ = false;
  std::future<void> summing_;  ///< Last, so that its thread has ended before the others go.
};
