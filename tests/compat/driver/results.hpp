// What the tests of the driver API share.
#pragma once

#include <cuda.h>

#include <string>

#include "../cuda/show.hpp"

inline std::string name_of(CUresult result) {
  const char* name = "no name";
  static_cast<void>(cuGetErrorName(result, &name));
  return name;
}

inline void succeed_at(CUresult result, int line) {
  if (result == CUDA_SUCCESS) return;
  show("failed", line, name_of(result));
  std::exit(1);
}
#define SUCCEED(...) succeed_at((__VA_ARGS__), __LINE__)

inline std::size_t free_bytes() {
  std::size_t available = 0, total = 0;
  SUCCEED(cuMemGetInfo(&available, &total));
  return available;
}
