// A product of the Lt form. The folders vendor/ and sim/ define these functions.
#pragma once

#include <polygpu/port/blas_lt.hpp>

#include <span>

#include "compat/blas/arrays.hpp"
#include "compat/blas/context.hpp"

namespace polygpu::port::blas::lt {

/// D = epilogue(alpha op(A) op(B) + beta C), as its descriptors say.
struct Product {
  Matmul matmul;
  Layout a, b, c, d;
};

struct Operands {
  const void *alpha, *a, *b, *beta, *c;
  void* d;
};

struct Workspace {
  void* memory;
  std::size_t bytes;
};

/// Makes what the library keeps for a handle, unless it has that already.
void open_lt_handle(Context& context);

/// Fills the first of `candidates`, and says how many.
int find_candidates(Context& context, const Product& product, const Preference& preference,
                    std::span<Candidate> candidates);

/// `choice` may be null.
void multiply(Context& context, const Product& product, const Operands& operands, const Choice* choice,
              Workspace workspace, Stream stream);

}  // namespace polygpu::port::blas::lt
