// What on_sim.cpp and on_amd.cpp each supply. It acts on the current device, and throws Failure.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "compat/driver/calls.hpp"

namespace polygpu::port::driver::platform {

#ifdef POLYGPU_PORT_ON_SIM
inline constexpr bool is_simulator = true;
#else
inline constexpr bool is_simulator = false;
#endif

std::span<std::byte> variable_in(CUmodule module, const char* name);
CUfunction function_of_kernel(const void* kernel);

/// For those up to the preferred carveout.
int attribute_of(CUfunction function, CUfunction_attribute attribute);
void allow_dynamic_shared_bytes(CUfunction function, int bytes);
int resident_blocks(CUfunction function, int threads, std::size_t shared_bytes);

/// Where a parameter lies in a buffer of arguments.
struct Parameter {
  std::size_t offset, bytes;
};
std::vector<Parameter> parameters_of(CUfunction function);

struct Launch {
  dim3 grid, block;
  unsigned shared_bytes = 0;
  cudaStream_t stream = nullptr;
  bool is_cooperative = false;
  /// Either a pointer to each argument, or else a buffer with them all.
  void** arguments = nullptr;
  std::span<std::byte> buffer{};
};
void launch(CUfunction function, const Launch& launch);

}  // namespace polygpu::port::driver::platform
