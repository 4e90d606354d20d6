// Which products of the Lt form the simulator takes. They are those that cuBLASLt does.
#pragma once

#include "compat/blas/lt_product.hpp"

namespace polygpu::port::blas::lt {

/// A product that has been checked, and what follows from its descriptors.
struct CheckedProduct : Product {
  explicit CheckedProduct(const Product& product);

  [[nodiscard]] bool has(int epilogue_parts) const { return (matmul.epilogue & epilogue_parts) != 0; }
  /// ReLU's auxiliary matrix has a bit for each element, and its strides count bits.
  [[nodiscard]] bool has_aux_bits() const { return has(relu | relu_gradient); }
  /// How many elements the bias has, or its gradient. It is 0 where there is none.
  [[nodiscard]] int bias_count() const;

  int m = 0, n = 0, k = 0;
  DataType scale_type, bias_type, aux_type;
  DataType sum_type;  ///< One of OpenBLAS's.
};

inline DataType type_of(const Layout& layout) { return static_cast<DataType>(layout.type); }

}  // namespace polygpu::port::blas::lt
