// A function is its kernel's address, which the runtime's calls take.
#include <polygpu/sim/launch.hpp>
#include <polygpu/sim/modules.hpp>

#include <array>
#include <cstdio>

#include "compat/modules/platform.hpp"

namespace polygpu::port::driver::platform {
namespace {

/// Aligned for any parameter that a GPU takes.
struct alignas(256) ArgumentBlock {
  std::array<std::byte, 256> bytes;
};

const void* kernel_of(CUfunction function) { return function; }

[[noreturn]] void refuse_arguments(CUresult result, std::size_t given, std::size_t taken) {
  std::fprintf(stderr, "polygpu: a launch gives %zu bytes of arguments to a kernel that takes %zu\n", given,
               taken);
  throw Failure{result};
}

}  // namespace

std::span<std::byte> variable_in(CUmodule module, const char* name) {
  const void* symbol = sim::find_symbol(*reinterpret_cast<const backend::OpaqueModule*>(module), name);
  require(sim::known_entry(symbol) == nullptr);
  std::size_t bytes = 0;
  const cudaError_t error = symbol != nullptr ? cudaGetSymbolSize(&bytes, symbol) : cudaErrorInvalidSymbol;
  require(error != cudaErrorInvalidSymbol, CUDA_ERROR_NOT_FOUND);
  void* memory = nullptr;
  check(cudaGetSymbolAddress(&memory, symbol));
  return {static_cast<std::byte*>(memory), bytes};
}

CUfunction function_of_kernel(const void* kernel) {
  require(sim::known_entry(kernel) != nullptr, CUDA_ERROR_NOT_FOUND);
  return static_cast<CUfunction>(const_cast<void*>(kernel));
}

int attribute_of(CUfunction function, CUfunction_attribute attribute) {
  cudaFuncAttributes all{};
  check(cudaFuncGetAttributes(&all, kernel_of(function)));
  const std::array by_number{all.maxThreadsPerBlock,
                             static_cast<int>(all.sharedSizeBytes),
                             static_cast<int>(all.constSizeBytes),
                             static_cast<int>(all.localSizeBytes),
                             all.numRegs,
                             all.ptxVersion,
                             all.binaryVersion,
                             all.cacheModeCA,
                             all.maxDynamicSharedSizeBytes,
                             all.preferredShmemCarveout};
  return by_number.at(attribute);
}

void allow_dynamic_shared_bytes(CUfunction function, int bytes) {
  check(cudaFuncSetAttribute(kernel_of(function), cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

int resident_blocks(CUfunction function, int threads, std::size_t shared_bytes) {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel_of(function), threads, shared_bytes));
  return blocks;
}

std::vector<Parameter> parameters_of(CUfunction function) {
  const detail::KernelEntry& entry = *sim::known_entry(function);
  std::vector<Parameter> parameters;
  std::size_t end = 0;
  for (std::size_t i = 0; entry.parameter_sizes[i] != 0; ++i) {
    const std::size_t alignment = entry.parameter_alignments[i];
    parameters.push_back({(end + alignment - 1) / alignment * alignment, entry.parameter_sizes[i]});
    end = parameters.back().offset + parameters.back().bytes;
  }
  return parameters;
}

void launch(CUfunction function, const Launch& launch) {
  const std::vector<Parameter> parameters = parameters_of(function);
  const std::size_t taken = parameters.empty() ? 0 : parameters.back().offset + parameters.back().bytes;
  std::vector<ArgumentBlock> copy;
  std::vector<void*> addresses;
  void** arguments = launch.arguments;
  if (arguments == nullptr) {
    // As on a GPU, a buffer may be too short, but not too long.
    const std::size_t given = launch.buffer.size();
    if (given > taken) refuse_arguments(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, given, taken);
    if (given == 0 && taken != 0) refuse_arguments(CUDA_ERROR_INVALID_VALUE, given, taken);
    copy.resize(taken / sizeof(ArgumentBlock) + 1);
    auto* start = reinterpret_cast<std::byte*>(copy.data());
    std::ranges::copy(launch.buffer, start);
    for (const Parameter& parameter : parameters) addresses.push_back(start + parameter.offset);
    arguments = addresses.data();
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) require(arguments[i] != nullptr);

  const auto queue = launch.is_cooperative ? polygpuSimLaunchCooperativeKernel : polygpuSimLaunchKernel;
  check(queue(function, launch.grid, launch.block, arguments, launch.shared_bytes, launch.stream));
}

}  // namespace polygpu::port::driver::platform
