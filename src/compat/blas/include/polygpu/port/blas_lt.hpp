// The types of cuBLASLt and hipBLASLt, with cuBLASLt's numbers. A descriptor only holds its attributes. On a
// GPU, the vendor's own are made from them for each call.
#pragma once

#include <polygpu/port/blas.hpp>

namespace polygpu::port::blas::lt {

enum Order : int { by_columns, by_rows };

/// Where alpha and beta are. A vector has a factor for each row.
enum Factors : int {
  factors_on_host,
  factors_on_device,
  factors_in_vectors,
  alpha_vector_without_beta,
  alpha_vector_and_host_beta
};

/// What follows the product. A value is a sum of the parts.
enum Epilogue : int {
  no_epilogue = 1,
  relu = 2,
  add_bias = 4,
  relu_gradient = 8,
  sum_bias_gradient = 16,
  gelu = 32,
  gelu_gradient = 64,
  with_aux = 128,  ///< An activation writes what its gradient reads.
  sum_rows_of_a = 256,
  sum_columns_of_b = 512,
};

/// The type of the bias or of the auxiliary matrix then follows from that of D.
inline constexpr int implied_type = -1;

#define PG_FIELD(name, in_cuda, in_hip, Type, field, initial) Type field = initial;
#define PG_NUMBER(name, in_cuda, in_hip, Type, field, initial) field = in_cuda,

struct Layout {
#define PG_LAYOUT PG_FIELD
#include <polygpu/port/blas_lt_attributes.inc>
};

struct Matmul {
#define PG_MATMUL PG_FIELD
#include <polygpu/port/blas_lt_attributes.inc>
};

struct Preference {
#define PG_PREFERENCE PG_FIELD
#include <polygpu/port/blas_lt_attributes.inc>
};

namespace attribute {

enum OfLayout : int {
#define PG_LAYOUT PG_NUMBER
#include <polygpu/port/blas_lt_attributes.inc>
};

enum OfMatmul : int {
#define PG_MATMUL PG_NUMBER
#include <polygpu/port/blas_lt_attributes.inc>
};

enum OfPreference : int {
#define PG_PREFERENCE PG_NUMBER
#include <polygpu/port/blas_lt_attributes.inc>
};

}  // namespace attribute

#undef PG_FIELD
#undef PG_NUMBER

/// Has room for either vendor's.
struct Choice {
  std::uint64_t data[8];
};

struct Candidate {
  Choice algo;
  std::size_t workspaceSize;
  Status state;
  float wavesCount;
  int reserved[4];
};

}  // namespace polygpu::port::blas::lt
