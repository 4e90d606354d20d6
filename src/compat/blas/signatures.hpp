// The table's routines as the library defines them.
#pragma once

#include <polygpu/port/blas.hpp>

#include "compat/blas/arrays.hpp"

namespace polygpu::port::blas {

// clang-format off
namespace in_half { using Number = Half; }
namespace in_float { using Number = float; using RealPart = float; }
namespace in_double { using Number = double; using RealPart = double; }
namespace in_complex { using Number = std::complex<float>; using RealPart = float; }
namespace in_double_complex { using Number = std::complex<double>; using RealPart = double; }

#define PG_ROUTINE(types, family, name, parameters, arguments) \
  namespace types { Status name(Handle, POLYGPU_BLAS_UNPACK parameters) POLYGPU_BLAS_SYMBOL(name); }
// clang-format on
#include <polygpu/port/blas_routines.inc>

}  // namespace polygpu::port::blas
