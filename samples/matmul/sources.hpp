// Matrices that are read a block at a time: random ones, rounded ones, and a walk over any.
#pragma once

#include <polygpu/matrix_source.hpp>
#include <polygpu/share.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "counter_random.hpp"

/// Elements from -1 to 1. Each depends on its place alone, so all ranks see the same matrix.
inline polygpu::MatrixSource<float> random_source(std::size_t size, std::uint64_t seed) {
  const auto read = [=](std::size_t first_row, std::size_t first_column,
                        const polygpu::MatrixView<float>& block) {
    for (std::size_t row = 0; row < block.rows(); ++row) {
      const std::size_t first = (first_row + row) * size + first_column;
      for (std::size_t column = 0; column < block.columns(); ++column)
        block(row, column) = static_cast<float>(2 * random_uniform(seed, first + column) - 1);
    }
  };
  return {.rows = size, .columns = size, .layout = polygpu::Layout::row_major, .read = read};
}

template <class T>
polygpu::MatrixSource<T> transposed(const polygpu::MatrixSource<T>& source) {
  using enum polygpu::Layout;
  const auto read = [source](std::size_t row, std::size_t column, const polygpu::MatrixView<T>& block) {
    source.read(column, row, block.transposed());
  };
  return {source.columns, source.rows, source.layout == row_major ? column_major : row_major, read};
}

/// Calls visit(row, column, value) for each element of a part, however large, with little memory.
template <class T, class Visit>
void for_each_element(const polygpu::MatrixSource<T>& source, polygpu::Range rows, polygpu::Range columns,
                      Visit visit) {
  constexpr std::size_t most_at_once = std::size_t{1} << 16;
  const bool by_rows = source.layout == polygpu::Layout::row_major;
  const polygpu::Range lines = by_rows ? rows : columns;
  const polygpu::Range along = by_rows ? columns : rows;
  if (along.size() == 0) return;
  const std::size_t length = std::min(along.size(), most_at_once);
  const std::size_t line_count = std::min(lines.size(), most_at_once / length);
  std::vector<T> values(line_count * length);
  for (std::size_t line = lines.begin; line < lines.end; line += line_count) {
    for (std::size_t first = along.begin; first < along.end; first += length) {
      const polygpu::MatrixView piece(values, std::min(line_count, lines.end - line),
                                      std::min(length, along.end - first));
      source.read(by_rows ? line : first, by_rows ? first : line, by_rows ? piece : piece.transposed());
      for (std::size_t i = 0; i < piece.rows(); ++i) {
        for (std::size_t j = 0; j < piece.columns(); ++j)
          visit(by_rows ? line + i : first + j, by_rows ? first + j : line + i, piece(i, j));
      }
    }
  }
}

/// Rounds a matrix to a 16-bit type as it is read. Several threads read, so mutex_ guards largest_.
template <class Narrow>
class RoundedMatrix {
 public:
  explicit RoundedMatrix(const polygpu::MatrixSource<float>& wide) : wide_(wide) {}

  [[nodiscard]] polygpu::MatrixSource<Narrow> source() {
    const auto read = [this](std::size_t first_row, std::size_t first_column,
                             const polygpu::MatrixView<Narrow>& block) {
      float largest = 0;
      for_each_element(wide_, {first_row, first_row + block.rows()},
                       {first_column, first_column + block.columns()},
                       [&](std::size_t row, std::size_t column, float value) {
                         block(row - first_row, column - first_column) = Narrow(value);
                         if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
                       });
      const std::scoped_lock lock(mutex_);
      largest_ = std::max(largest_, largest);
    };
    return {wide_.rows, wide_.columns, wide_.layout, read};
  }

  /// The largest finite magnitude that has been read, before its rounding.
  [[nodiscard]] float largest() {
    const std::scoped_lock lock(mutex_);
    return largest_;
  }

 private:
  const polygpu::MatrixSource<float>& wide_;
  std::mutex mutex_;
  float largest_ = 0;
};
