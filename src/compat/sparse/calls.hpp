// How cuSPARSE's calls check their arguments, report their failures and queue their work.
#pragma once

#include <polygpu/port/sparse.hpp>

#include <cstdio>
#include <new>
#include <utility>

#include "sim/library_work.hpp"

struct cusparseContext {
  cudaStream_t stream = nullptr;
  cusparsePointerMode_t pointer_mode = CUSPARSE_POINTER_MODE_HOST;
};

namespace polygpu::port::sparse {

/// Ends a call. Only run() catches it.
struct Failure {
  const char* cause;
  cusparseStatus_t status;
};

inline void require(bool condition, const char* cause,
                    cusparseStatus_t otherwise = CUSPARSE_STATUS_INVALID_VALUE) {
  if (!condition) throw Failure{cause, otherwise};
}

template <class T>
T& given(T* pointer) {
  require(pointer != nullptr, "a handle, a descriptor or the place for a result is null");
  return *pointer;
}

/// `Pointer` may point to const.
template <class Pointer, class Object>
void create(Pointer* place, const Object& object) {
  Pointer& pointer = given(place);
  pointer = new Object(object);
}

template <class Enum>
Enum within(Enum value, Enum first, Enum last) {
  require(value >= first && value <= last, "an argument is none of its enumeration's values");
  return value;
}

/// Like NVIDIA's library, it explains each failure on standard error.
template <class Body>
cusparseStatus_t run(const char* routine, Body body) noexcept try {
  body();
  return CUSPARSE_STATUS_SUCCESS;
} catch (const Failure& failure) {
  std::fprintf(stderr, "polygpu: %s: %s\n", routine, failure.cause);
  return failure.status;
} catch (const std::bad_alloc&) {
  return CUSPARSE_STATUS_ALLOC_FAILED;
}

inline void submit(cusparseHandle_t handle, sim::LibraryWork work) {
  const cudaError_t error = sim::enqueue(given(handle).stream, std::move(work));
  require(error == cudaSuccess, cudaGetErrorString(error), CUSPARSE_STATUS_EXECUTION_FAILED);
}

/// What each routine asks for as its buffer. It stores nothing there, but the checker sees it written.
inline constexpr std::size_t buffer_bytes = 8;

inline sim::Operand buffer_operand(void* buffer) {
  return {"the buffer", sim::Operand::Use::write, buffer, buffer_bytes};
}

}  // namespace polygpu::port::sparse
