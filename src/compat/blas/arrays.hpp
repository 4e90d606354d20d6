// The operands of a call, with their types known only when it runs.
#pragma once

#include <polygpu/half.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>

namespace polygpu::port::blas {

/// cudaDataType and hipDataType, as far as BLAS takes them.
enum DataType : int {
  real_32f = 0,
  real_64f = 1,
  real_16f = 2,
  real_8i = 3,
  complex_32f = 4,
  complex_64f = 5,
  complex_8i = 7,
  real_32i = 10,
  real_16bf = 14,
  real_8f_e4m3 = 28,
  real_8f_e5m2 = 29,
};

constexpr bool is_complex(DataType type) {
  return type == complex_32f || type == complex_64f || type == complex_8i;
}

constexpr DataType real_part_of(DataType type) {
  if (type == complex_32f) return real_32f;
  return type == complex_64f ? real_64f : type;
}

/// 0 for a type that is not listed.
constexpr std::size_t bytes_of(DataType type) {
  switch (type) {
    case real_8i:
    case real_8f_e4m3:
    case real_8f_e5m2: return 1;
    case real_16f:
    case real_16bf:
    case complex_8i: return 2;
    case real_32f:
    case real_32i: return 4;
    case real_64f:
    case complex_32f: return 8;
    case complex_64f: return 16;
  }
  return 0;
}

constexpr DataType type_of(const int*) { return real_32i; }
constexpr DataType type_of(const Half*) { return real_16f; }
constexpr DataType type_of(const float*) { return real_32f; }
constexpr DataType type_of(const double*) { return real_64f; }
constexpr DataType type_of(const std::complex<float>*) { return complex_32f; }
constexpr DataType type_of(const std::complex<double>*) { return complex_64f; }

/// A scalar, a vector or a matrix, or a batch of those.
struct Array {
  const void* data;
  DataType type;
  std::int64_t batch_stride = 0;  ///< In elements.
  bool is_list = false;           ///< `data` has a pointer for each of a batch.

  Array(const void* first, DataType element, std::int64_t stride = 0)
      : data(first), type(element), batch_stride(stride) {}
  Array(const void* const* list, DataType element) : data(list), type(element), is_list(true) {}

  /// Implicit, so that one function serves a routine in all its types, and its batched form too.
  template <class T>
  Array(const T* typed) : data(typed), is_list(std::is_pointer_v<T>) {
    type = type_of(static_cast<const std::remove_pointer_t<T>*>(nullptr));
  }

  [[nodiscard]] Array every(std::int64_t stride) const { return {data, type, stride}; }
};

}  // namespace polygpu::port::blas
