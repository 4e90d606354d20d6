#pragma once

#include <nvml.h>

#include "../cuda/show.hpp"

inline void succeed_at(nvmlReturn_t result, int line) {
  if (result == NVML_SUCCESS) return;
  show("failed", line, nvmlErrorString(result));
  std::exit(1);
}
#define SUCCEED(...) succeed_at((__VA_ARGS__), __LINE__)
