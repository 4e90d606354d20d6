// Facts about the types that the libraries' calls name at run time.
#pragma once

#include <library_types.h>

#include <cstddef>

namespace polygpu::port {

using DataType = cudaDataType;

/// A real type is its own.
constexpr DataType real_part_of(DataType type) {
  if (type == CUDA_C_8I) return CUDA_R_8I;
  if (type == CUDA_C_16F) return CUDA_R_16F;
  if (type == CUDA_C_16BF) return CUDA_R_16BF;
  if (type == CUDA_C_32F) return CUDA_R_32F;
  return type == CUDA_C_64F ? CUDA_R_64F : type;
}

constexpr bool is_complex(DataType type) { return real_part_of(type) != type; }

/// 0 for a type that no library of ours takes.
constexpr std::size_t bytes_of(DataType type) {
  if (is_complex(type)) return 2 * bytes_of(real_part_of(type));
  if (type == CUDA_R_8I || type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2) return 1;
  if (type == CUDA_R_16F || type == CUDA_R_16BF) return 2;
  if (type == CUDA_R_32F || type == CUDA_R_32I) return 4;
  return type == CUDA_R_64F ? 8 : 0;
}

}  // namespace polygpu::port
