#pragma once

#include <variant>

#include "compat/sparse/matrices.hpp"

namespace polygpu::port::sparse {

/// Alpha or beta: its value, or where on the device it is to be read when the work runs.
using Scalar = std::variant<Value, Values>;

/// c = alpha * a * b + beta * c, for each matrix of c's batch. An a or b that is no batch serves them all.
struct Product {
  Scalar alpha, beta;
  SparseMatrix a;
  DenseMatrix b, c;
  bool transposes_a, conjugates_a, conjugates_b;
  cudaDataType compute_type;
  const char *b_name, *c_name;

  /// All but b, of which only the rows that a's entries name are read. A program may be filling the others,
  /// as when it overlaps a halo exchange with the product of its own part.
  [[nodiscard]] std::vector<sim::Operand> operands() const;
  void compute() const;
};

}  // namespace polygpu::port::sparse
