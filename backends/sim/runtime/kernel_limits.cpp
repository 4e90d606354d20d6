#include "sim/runtime/kernel_limits.hpp"

#include <polygpu/sim/launch.hpp>

#include <algorithm>
#include <cstdio>

#include "common/text.hpp"

namespace polygpu::sim {
namespace {

// From CUDA 12.1 on. AMD states no such limit.
constexpr std::size_t max_nvidia_parameter_bytes = 32764;

/// The kernels that can be launched by their bare address. Any thread may use it, holding `mutex`. It is
/// apart from the machine, since kernels register while the program loads, which must start nothing.
struct KernelRegistry {
  struct Known {
    detail::KernelEntry entry;
    /// A function, since sizes may become known after the kernel has. Null if only the entry was given.
    KernelNeeds (*needs)() = nullptr;
  };

  backend::PrivateMutex mutex;
  std::map<const void*, Known> by_function;
};

KernelRegistry& kernel_registry() {
  static KernelRegistry& kept = *new KernelRegistry;
  return kept;
}

template <class... Parts>
[[noreturn]] void refuse_kernel(Error error, const KernelNeeds& needs, const Parts&... why) {
  std::fputs(text::concat("polygpu: the kernel ", needs.name, ' ', why..., '\n').c_str(), stderr);
  throw ApiError{error};
}

/// Without the padding between them.
std::size_t parameter_bytes_of(const void* function) {
  const detail::KernelEntry* entry = known_entry(function);
  if (entry == nullptr) return 0;
  std::size_t bytes = 0;
  for (const std::size_t* size = entry->parameter_sizes; *size != 0; ++size) bytes += *size;
  return bytes;
}

}  // namespace

void make_known(const detail::KernelEntry& kernel, KernelNeeds (*needs)()) {
  const std::scoped_lock lock(kernel_registry().mutex);
  auto& known = kernel_registry().by_function.try_emplace(kernel.function, kernel).first->second;
  if (needs != nullptr) known.needs = needs;
}

const detail::KernelEntry* known_entry(const void* function) {
  const std::scoped_lock lock(kernel_registry().mutex);
  const auto found = kernel_registry().by_function.find(function);
  return found != kernel_registry().by_function.end() ? &found->second.entry : nullptr;
}

KernelNeeds needs_of(const void* function) {
  const std::scoped_lock lock(kernel_registry().mutex);
  const auto found = kernel_registry().by_function.find(function);
  if (found == kernel_registry().by_function.end() || found->second.needs == nullptr) return {};
  return found->second.needs();
}

unsigned max_threads_of(const KernelNeeds& needs) {
  return needs.max_threads == no_thread_bound ? max_block_threads
                                              : std::min(needs.max_threads, max_block_threads);
}

std::size_t dynamic_shared_bytes_allowed(const Machine& machine, const Device& device, const void* function,
                                         const KernelNeeds& needs) {
  std::size_t allowed =
      machine.limits.shared_bytes - std::min(needs.static_shared_bytes, machine.limits.shared_bytes);
  for (const auto& [asker, bytes] : device.context.shared_bytes_requested) {
    if (function == nullptr || function == asker) allowed = std::max(allowed, bytes);
  }
  return allowed;
}

void require_buildable(const Machine& machine, const void* function, const KernelNeeds& needs) {
  const auto require_at_most = [&](std::size_t limit, std::size_t bytes, const char* what) {
    if (bytes <= limit) return;
    refuse_kernel(polygpuSimErrorInvalidValue, needs, "has ", bytes, " bytes of ", what, ", but ",
                  machine.config.is_amd() ? "AMD" : "NVIDIA", "'s compiler allows at most ", limit);
  };
  require_at_most(machine.limits.shared_bytes, needs.static_shared_bytes, "static shared memory");
  if (machine.config.is_amd()) return;
  require_at_most(constant_memory_bytes, needs.constant_bytes, "__constant__ variables in its file");
  require_at_most(max_nvidia_parameter_bytes, parameter_bytes_of(function), "parameters");
}

void require_block_within_bounds(const Machine& machine, const KernelNeeds& needs, std::uint64_t threads) {
  if (threads <= max_threads_of(needs)) return;
  refuse_kernel(machine.config.is_amd() ? polygpuSimErrorLaunchFailure : polygpuSimErrorInvalidValue, needs,
                "was launched with ", threads, " threads in a block, but its __launch_bounds__ allow ",
                needs.max_threads);
}

void require_shared_memory(const KernelNeeds& needs, std::size_t dynamic_bytes, std::size_t allowed) {
  if (dynamic_bytes <= allowed) return;
  refuse_kernel(polygpuSimErrorInvalidValue, needs, "asks for ", dynamic_bytes,
                " bytes of dynamic shared memory, but beside its ", needs.static_shared_bytes,
                " static bytes it may have ", allowed);
}

}  // namespace polygpu::sim
