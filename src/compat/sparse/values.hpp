// Arrays whose element type is known only at run time.
#pragma once

#include <cstdint>

#include "compat/numbers/elements.hpp"
#include "compat/sparse/calls.hpp"

namespace polygpu::port::sparse {

/// Throws a Failure for a type that cuSPARSE does not have.
inline std::size_t checked_bytes_of(cudaDataType type) {
  const std::size_t bytes = bytes_of(type);
  const bool is_too_narrow = bytes_of(real_part_of(type)) == 1 && type != CUDA_R_8I;
  require(bytes != 0 && !is_too_narrow, "cuSPARSE has no values of this type");
  return bytes;
}

struct Values {
  void* data;
  cudaDataType type;

  [[nodiscard]] void* address(std::int64_t i) const {
    return static_cast<std::byte*>(data) + i * bytes_of(type);
  }

  [[nodiscard]] Value get(std::int64_t i) const { return load(data, type, i); }
  void set(std::int64_t i, Value value) const { store(data, type, i, value); }

  [[nodiscard]] sim::Operand operand(const char* name, sim::Operand::Use use, sim::Axes axes = {}) const {
    return {name, use, data, checked_bytes_of(type), std::move(axes)};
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
