// Matrices that are read or written a block at a time, and so need never be in memory whole.
#pragma once

#include <polygpu/matrix.hpp>

#include <cstddef>
#include <functional>

namespace polygpu {

/// A matrix of which any block can be read, such as a file's: see NpyReader::source().
template <class T>
struct MatrixSource {
  std::size_t rows;
  std::size_t columns;
  Layout layout;
  /// Fills `block`, which is in host memory and has that layout, with the part that begins at (row, column).
  /// Several threads may call it at once, and a part may be asked for more than once.
  std::function<void(std::size_t row, std::size_t column, const MatrixView<T>& block)> read;
};

/// Takes the part of a matrix that begins at (row, column), as a row-major block in host memory that lasts
/// for the call. Each element comes once, in no promised order. One thread calls it at a time.
template <class T>
using MatrixSink = std::function<void(std::size_t row, std::size_t column, const MatrixView<const T>& block)>;

namespace detail {

/// Both without their element type.
using BlockAccess = std::function<void(std::size_t row, std::size_t column, const RawMatrix& block)>;

struct RawSource {
  std::size_t rows, columns;
  Layout layout;
  BlockAccess read;
};

template <class T>
RawSource raw_source_of(const MatrixSource<T>& source) {
  const auto read = [&source](std::size_t row, std::size_t column, const RawMatrix& block) {
    source.read(row, column, Access::make<MatrixView<T>>(block));
  };
  return {source.rows, source.columns, source.layout, read};
}

template <class T>
BlockAccess raw_sink_of(const MatrixSink<T>& sink) {
  return [&sink](std::size_t row, std::size_t column, const RawMatrix& block) {
    sink(row, column, Access::make<MatrixView<const T>>(block));
  };
}

}  // namespace detail
}  // namespace polygpu
