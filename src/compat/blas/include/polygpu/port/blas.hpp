// The types of cuBLAS and hipBLAS, where the toolchain lacks the one that a program asks for. Both dialects
// get cuBLAS's numbers, and a call to hipBLAS translates them.
#pragma once

#include <cstddef>
#include <cstdint>

/// What a handle points to. It is global, since programs may declare it as `struct cublasContext`.
struct polygpuBlasContext;

namespace polygpu::port::blas {

using Handle = polygpuBlasContext*;

enum Status : int {
  success = 0,
  not_initialized = 1,
  alloc_failed = 3,
  invalid_value = 7,
  arch_mismatch = 8,
  mapping_error = 11,
  execution_failed = 13,
  internal_error = 14,
  not_supported = 15,
  license_error = 16,
};

enum Operation : int { plain, transposed, conjugated };
enum Fill : int { lower, upper, full };
enum Diagonal : int { stored_diagonal, unit_diagonal };
enum Side : int { on_left, on_right };
enum PointerMode : int { scalars_on_host, scalars_on_device };
enum AtomicsMode : int { without_atomics, with_atomics };

enum ComputeType : int {
  compute_16f = 64,
  compute_16f_pedantic = 65,
  compute_32f = 68,
  compute_32f_pedantic = 69,
  compute_64f = 70,
  compute_64f_pedantic = 71,
  compute_32i = 72,
  compute_32i_pedantic = 73,
  compute_32f_fast_16f = 74,
  compute_32f_fast_16bf = 75,
  compute_32f_fast_tf32 = 77
};

// These two allow a library to be less exact. Only cuBLAS is told.
enum Algorithm : int { default_algorithm = -1, default_tensor_algorithm = 99 };
enum MathMode : int {
  default_math = 0,
  tensor_math = 1,
  pedantic_math = 2,
  tf32_math = 3,
  full_precision_reduction = 16
};

}  // namespace polygpu::port::blas

/// Both dialects declare a function with their own types, which are laid out alike, and this one symbol.
#define POLYGPU_BLAS_SYMBOL(name) __asm__("polygpu_blas_" #name)
#define POLYGPU_BLAS_UNPACK(...) __VA_ARGS__
