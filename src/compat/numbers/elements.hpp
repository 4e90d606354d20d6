// Elements of any type, for the simulator's libraries.
#pragma once

#include <complex>
#include <cstdint>

#include "compat/numbers/element_types.hpp"

namespace polygpu::port {

/// Holds an element of every type exactly.
using Value = std::complex<double>;

Value load(const void* first, DataType type, std::int64_t index = 0);
/// Rounds to the nearest. An int32 wraps round, as a sum on a GPU does, and the 8-bit types saturate.
void store(void* first, DataType type, std::int64_t index, Value value);

/// A matrix in memory. A vector is one of a single column.
struct View {
  void* first;
  DataType type;
  std::int64_t row_stride = 1;
  std::int64_t column_stride = 0;

  [[nodiscard]] Value operator()(std::int64_t row, std::int64_t column = 0) const {
    return load(first, type, row * row_stride + column * column_stride);
  }
  void set(std::int64_t row, std::int64_t column, Value value) const {
    store(first, type, row * row_stride + column * column_stride, value);
  }
  [[nodiscard]] View transposed() const { return {first, type, column_stride, row_stride}; }
};

/// As BLAS has it, a vector with a negative increment starts at its end.
View vector_view(void* lowest, DataType type, std::int64_t count, std::int64_t increment);

void convert(const View& from, const View& to, std::int64_t rows, std::int64_t columns);

const void* element_at(const void* first, DataType type, std::int64_t index);

}  // namespace polygpu::port
