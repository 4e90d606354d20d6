// Defines each routine of the table.
#include "compat/blas/gemm.hpp"
#include "compat/blas/library.hpp"
#include "compat/blas/signatures.hpp"

#ifdef POLYGPU_PORT_ON_SIM
#include "compat/blas/sim/families.hpp"
#define PG_CALL_LIBRARY(family, name, arguments)                         \
  Routine routine(context, #name);                                       \
  PG_IF_PRODUCT(families::multiply(routine, products::family arguments), \
                families::family(routine, POLYGPU_BLAS_UNPACK arguments))
#else
#include "compat/blas/vendor/calls.hpp"
// cuBLAS would complain of a product's shapes on the program's standard output.
#define PG_CALL_LIBRARY(family, name, arguments)                  \
  PG_IF_PRODUCT(check_gemm_shapes(products::family arguments), ); \
  static const VendorFunction function(#name);                    \
  function(context.vendors, POLYGPU_BLAS_UNPACK arguments)
#endif

namespace polygpu::port::blas {

#define PG_ROUTINE(types, family, name, parameters, arguments)                                     \
  Status types::name(Handle handle, POLYGPU_BLAS_UNPACK parameters) try {                          \
    Context& context = context_of(handle);                                                         \
    if (has_library()) {                                                                           \
      PG_CALL_LIBRARY(family, name, arguments);                                                    \
    } else {                                                                                       \
      PG_IF_PRODUCT(built_in_gemm(context, products::family arguments), refuse_without_library()); \
    }                                                                                              \
    return success;                                                                                \
  } catch (...) {                                                                                  \
    return status_of_failed(#name);                                                                \
  }
#include <polygpu/port/blas_routines.inc>
#undef PG_CALL_LIBRARY

}  // namespace polygpu::port::blas
