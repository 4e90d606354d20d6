// What all calls of BLAS share: the handle, and how a call is refused.
#pragma once

#include <polygpu/port/blas.hpp>
#include <polygpu/stream.hpp>

#include <mutex>
#include <optional>
#include <string>

#include "common/text.hpp"
#include "seam/backend.hpp"

/// What a handle of BLAS or of its Lt form owns. It has no lock: a handle is for one thread at a time, though
/// threads may share one whose settings nobody changes.
struct polygpuBlasContext {
  polygpu::backend::Stream stream = nullptr;
  polygpu::port::blas::PointerMode pointer_mode = polygpu::port::blas::scalars_on_host;
  polygpu::port::blas::MathMode math_mode = polygpu::port::blas::default_math;
  polygpu::port::blas::AtomicsMode atomics_mode = polygpu::port::blas::without_atomics;
  void* vendors = nullptr;     ///< The handle of cuBLAS or hipBLAS.
  void* vendors_lt = nullptr;  ///< That of its Lt form. A program may pass a plain handle there too.
  std::once_flag lt_is_opened;
  /// Only where there is no library: it wraps `stream` for polygpu's own product.
  std::optional<polygpu::Stream> wrapper;
};

namespace polygpu::port::blas {

using Context = polygpuBlasContext;
using Stream = backend::Stream;

/// Ends a call. Only run_call() catches it.
struct Refusal {
  Status status;
  std::string cause{};  ///< Empty if the vendor's library has refused the call.
};

template <class... Cause>
[[noreturn]] void refuse(Status status, const Cause&... cause) {
  throw Refusal{status, text::concat(cause...)};
}

template <class T>
T& output(T* place) {
  if (place == nullptr) refuse(invalid_value, "a pointer is null");
  return *place;
}

inline Context& context_of(Handle handle) {
  if (handle == nullptr) refuse(not_initialized, "the handle is null");
  return *handle;
}

/// Prints the cause of the exception that is being handled, since a status does not tell it.
Status status_of_failed(const char* call) noexcept;

template <class Body>
Status run_call(const char* name, Body body) noexcept {
  try {
    body();
    return success;
  } catch (...) {
    return status_of_failed(name);
  }
}

}  // namespace polygpu::port::blas
