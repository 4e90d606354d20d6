// Arrays whose element type is known only at run time.
#pragma once

#include <library_types.h>

#include <polygpu/half.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>

#include "compat/sparse/calls.hpp"

namespace polygpu::port::sparse {

/// How an element is stored: as one Part, or as two if it is complex.
template <class Part, int Parts>
struct Stored {};

/// Calls `function` with the Stored of a type. Throws a Failure for a type that cuSPARSE does not have.
template <class Function>
auto with_storage(cudaDataType type, Function function) {
  switch (type) {
    case CUDA_R_8I: return function(Stored<std::int8_t, 1>{});
    case CUDA_R_32I: return function(Stored<std::int32_t, 1>{});
    case CUDA_R_16F: return function(Stored<Half, 1>{});
    case CUDA_C_16F: return function(Stored<Half, 2>{});
    case CUDA_R_16BF: return function(Stored<BFloat16, 1>{});
    case CUDA_C_16BF: return function(Stored<BFloat16, 2>{});
    case CUDA_R_32F: return function(Stored<float, 1>{});
    case CUDA_C_32F: return function(Stored<float, 2>{});
    case CUDA_R_64F: return function(Stored<double, 1>{});
    case CUDA_C_64F: return function(Stored<double, 2>{});
    default: throw Failure{"cuSPARSE has no values of this type", CUSPARSE_STATUS_INVALID_VALUE};
  }
}

inline std::size_t bytes_of(cudaDataType type) {
  return with_storage(type, []<class Part, int Parts>(Stored<Part, Parts>) { return sizeof(Part) * Parts; });
}

/// Holds any stored value exactly.
using Number = std::complex<double>;

/// The 16-bit types convert only to and from float.
template <class Part>
using Arithmetic = std::conditional_t<std::is_class_v<Part>, float, Part>;

struct Values {
  void* data;
  cudaDataType type;

  [[nodiscard]] void* address(std::int64_t i) const {
    return static_cast<std::byte*>(data) + i * bytes_of(type);
  }

  [[nodiscard]] Number get(std::int64_t i) const {
    return with_storage(type, [&]<class Part, int Parts>(Stored<Part, Parts>) {
      const Part* parts = static_cast<const Part*>(data) + i * Parts;
      return Number(static_cast<Arithmetic<Part>>(parts[0]),
                    Parts == 2 ? static_cast<Arithmetic<Part>>(parts[Parts - 1]) : 0);
    });
  }

  void set(std::int64_t i, Number value) const {
    with_storage(type, [&]<class Part, int Parts>(Stored<Part, Parts>) {
      Part* parts = static_cast<Part*>(data) + i * Parts;
      parts[0] = Part(static_cast<Arithmetic<Part>>(value.real()));
      if constexpr (Parts == 2) parts[1] = Part(static_cast<Arithmetic<Part>>(value.imag()));
    });
  }

  [[nodiscard]] sim::Operand operand(const char* name, sim::Operand::Use use, sim::Axes axes = {}) const {
    return {name, use, data, bytes_of(type), std::move(axes)};
  }
};

/// Indices or offsets, as they are stored: with the matrix's base.
struct Indices {
  void* data;
  cusparseIndexType_t type;

  [[nodiscard]] bool is_wide() const { return type == CUSPARSE_INDEX_64I; }
  [[nodiscard]] std::size_t element_bytes() const { return is_wide() ? 8 : 4; }

  [[nodiscard]] std::int64_t get(std::int64_t i) const {
    return is_wide() ? static_cast<const std::int64_t*>(data)[i] : static_cast<const std::int32_t*>(data)[i];
  }

  void set(std::int64_t i, std::int64_t value) const {
    if (is_wide()) {
      static_cast<std::int64_t*>(data)[i] = value;
    } else {
      static_cast<std::int32_t*>(data)[i] = static_cast<std::int32_t>(value);
    }
  }

  [[nodiscard]] sim::Operand operand(const char* name, sim::Operand::Use use, sim::Axes axes) const {
    return {name, use, data, element_bytes(), std::move(axes)};
  }
};

}  // namespace polygpu::port::sparse
