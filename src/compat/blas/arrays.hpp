// The operands of a call, with their types known only when it runs.
#pragma once

#include <polygpu/half.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>

#include "compat/numbers/element_types.hpp"

namespace polygpu::port::blas {

constexpr DataType type_of(const int*) { return CUDA_R_32I; }
constexpr DataType type_of(const Half*) { return CUDA_R_16F; }
constexpr DataType type_of(const float*) { return CUDA_R_32F; }
constexpr DataType type_of(const double*) { return CUDA_R_64F; }
constexpr DataType type_of(const std::complex<float>*) { return CUDA_C_32F; }
constexpr DataType type_of(const std::complex<double>*) { return CUDA_C_64F; }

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
