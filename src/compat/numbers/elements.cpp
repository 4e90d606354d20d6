#include "compat/numbers/elements.hpp"

#include <polygpu/half.hpp>
#include <polygpu/port/byte_floats.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace polygpu::port {
namespace {

// A program's pointer need not be aligned for the type.
template <class T>
T read_element(const void* place) {
  T element;
  std::memcpy(&element, place, sizeof element);
  return element;
}

template <class T>
void write_element(void* place, T element) {
  std::memcpy(place, &element, sizeof element);
}

std::int8_t nearest_int8(double number) {
  return static_cast<std::int8_t>(std::lrint(std::clamp(number, -128.0, 127.0)));
}

/// The same as through load() and store(), but quick enough not to hold up a large product.
template <class From, class To>
void convert_typed(const View& from, const View& to, std::int64_t rows, std::int64_t columns) {
  for (std::int64_t column = 0; column < columns; ++column) {
    const From* source = static_cast<const From*>(from.first) + column * from.column_stride;
    To* target = static_cast<To*>(to.first) + column * to.column_stride;
    for (std::int64_t row = 0; row < rows; ++row)
      write_element(target + row * to.row_stride,
                    static_cast<To>(read_element<From>(source + row * from.row_stride)));
  }
}

}  // namespace

const void* element_at(const void* first, DataType type, std::int64_t index) {
  return static_cast<const std::byte*>(first) + index * static_cast<std::int64_t>(bytes_of(type));
}

Value load(const void* first, DataType type, std::int64_t index) {
  const void* place = element_at(first, type, index);
  switch (type) {
    case CUDA_R_32F: return read_element<float>(place);
    case CUDA_R_64F: return read_element<double>(place);
    case CUDA_R_16F: return static_cast<float>(read_element<Half>(place));
    case CUDA_R_16BF: return static_cast<float>(read_element<BFloat16>(place));
    case CUDA_R_8I: return read_element<std::int8_t>(place);
    case CUDA_R_32I: return read_element<std::int32_t>(place);
    case CUDA_R_8F_E4M3:
      return byte_float::to_float(read_element<std::uint8_t>(place), byte_float::Format::e4m3);
    case CUDA_R_8F_E5M2:
      return byte_float::to_float(read_element<std::uint8_t>(place), byte_float::Format::e5m2);
    default: break;
  }
  if (!is_complex(type)) throw std::logic_error("an element has a type that should have been refused");
  return {load(place, real_part_of(type), 0).real(), load(place, real_part_of(type), 1).real()};
}

void store(void* first, DataType type, std::int64_t index, Value value) {
  void* place = const_cast<void*>(element_at(first, type, index));
  const auto single = static_cast<float>(value.real());
  switch (type) {
    case CUDA_R_32F: return write_element(place, single);
    case CUDA_R_64F: return write_element(place, value.real());
    case CUDA_R_16F: return write_element(place, Half(single));
    case CUDA_R_16BF: return write_element(place, BFloat16(single));
    case CUDA_R_8I: return write_element(place, nearest_int8(value.real()));
    case CUDA_R_32I: return write_element(place, static_cast<std::uint32_t>(std::llrint(value.real())));
    case CUDA_R_8F_E4M3:
      return write_element(place, byte_float::nearest(single, byte_float::Format::e4m3, true));
    case CUDA_R_8F_E5M2:
      return write_element(place, byte_float::nearest(single, byte_float::Format::e5m2, true));
    default: break;
  }
  if (!is_complex(type)) throw std::logic_error("an element has a type that should have been refused");
  store(place, real_part_of(type), 0, value.real());
  store(place, real_part_of(type), 1, value.imag());
}

View vector_view(void* lowest, DataType type, std::int64_t count, std::int64_t increment) {
  const std::int64_t first = increment < 0 && count > 0 ? (1 - count) * increment : 0;
  return {const_cast<void*>(element_at(lowest, type, first)), type, increment};
}

void convert(const View& from, const View& to, std::int64_t rows, std::int64_t columns) {
  const auto are = [&](DataType source, DataType target) { return from.type == source && to.type == target; };
  if (are(CUDA_R_32F, CUDA_R_32F)) return convert_typed<float, float>(from, to, rows, columns);
  if (are(CUDA_R_16F, CUDA_R_32F)) return convert_typed<Half, float>(from, to, rows, columns);
  if (are(CUDA_R_16BF, CUDA_R_32F)) return convert_typed<BFloat16, float>(from, to, rows, columns);
  for (std::int64_t column = 0; column < columns; ++column) {
    for (std::int64_t row = 0; row < rows; ++row) to.set(row, column, from(row, column));
  }
}

}  // namespace polygpu::port
