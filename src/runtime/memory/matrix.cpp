#include <polygpu/matrix.hpp>

#include <utility>

#include "support/errors.hpp"

namespace polygpu::detail {

RawMatrix RawMatrix::over(const Region& storage, std::size_t element_bytes, std::size_t rows,
                          std::size_t columns, Layout layout, std::optional<std::size_t> leading_dimension) {
  const bool by_rows = layout == Layout::row_major;
  const std::size_t lines = by_rows ? rows : columns;
  const std::size_t length = by_rows ? columns : rows;
  const std::size_t pitch = leading_dimension.value_or(length);
  if (pitch < length) {
    reject("the leading dimension ", pitch, " is less than the ", length, " elements in a ",
           by_rows ? "row" : "column");
  }
  const std::size_t size = storage.bytes() / element_bytes;
  // It needs (lines - 1) * pitch + length elements. The test divides, since that product could overflow.
  if (lines != 0 && length != 0 && (length > size || lines - 1 > (size - length) / pitch)) {
    reject("a ", rows, " x ", columns, " matrix with leading dimension ", pitch, " does not fit into ", size,
           " elements");
  }
  return {storage.data, element_bytes, rows, columns, pitch, layout, storage.space, storage.origin};
}

RawMatrix RawMatrix::transposed() const noexcept {
  RawMatrix flipped = *this;
  std::swap(flipped.rows, flipped.columns);
  flipped.layout = is_row_major() ? Layout::column_major : Layout::row_major;
  return flipped;
}

RawMatrix RawMatrix::block(std::size_t row, std::size_t column, std::size_t height, std::size_t width) const {
  if (row > rows || height > rows - row || column > columns || width > columns - column) {
    reject("a ", height, " x ", width, " block at (", row, ", ", column, ") does not lie inside a ", rows,
           " x ", columns, " matrix");
  }
  RawMatrix part = *this;
  if (height != 0 && width != 0) part.data += offset(row, column) * element_bytes;
  part.rows = height;
  part.columns = width;
  return part;
}

Region RawMatrix::region() const noexcept {
  const std::size_t lines = is_row_major() ? rows : columns;
  const std::size_t length = is_row_major() ? columns : rows;
  return {.data = data,
          .row_bytes = length * element_bytes,
          .rows = lines,
          .pitch = leading_dimension * element_bytes,
          .space = space,
          .origin = origin};
}

}  // namespace polygpu::detail
