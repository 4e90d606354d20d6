// On a GPU, the runtime knows a kernel by the address of its host stub.
#pragma once

#include <polygpu/detail/kernel_entry.hpp>

#define POLYGPU_UNROLL _Pragma("unroll")
#define POLYGPU_DO_NOT_UNROLL _Pragma("unroll 1")

namespace polygpu::detail {

template <class... Parameters>
KernelEntry entry_of(void (*kernel)(Parameters...)) noexcept {
  return {reinterpret_cast<const void*>(kernel)};
}

/// A check that would cost a GPU too much.
__device__ inline void check_on_simulator(bool /*holds*/, const char* /*rule*/) {}

__device__ inline unsigned char* dynamic_shared_bytes() {
  extern __shared__ __attribute__((aligned(16))) unsigned char polygpu_dynamic_shared[];
  return polygpu_dynamic_shared;
}

}  // namespace polygpu::detail
