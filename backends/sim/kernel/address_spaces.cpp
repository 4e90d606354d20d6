// A block's shared memory is scattered over the host's addresses: among the thread-local variables, on the
// heap, or in the checker's regions. So each part gets a window of the 32-bit addresses when PTX first asks.
#include <link.h>
#include <polygpu/sim/address_spaces.hpp>
#include <polygpu/sim/device_facts.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

#include "sim/check/runtime.hpp"
#include "sim/faults/explanations.hpp"
#include "sim/kernel/block_runner.hpp"

namespace polygpu::sim {
namespace {

// A window serves the pointers that are within `reach` of its middle. That is more than all the shared memory
// of a block, and leaves as much again for arithmetic. Window 0 stays empty, to catch null.
constexpr std::uintptr_t window_bytes = std::uintptr_t{4} << 20;
constexpr std::uintptr_t window_reach = window_bytes / 4;
constexpr std::uintptr_t window_alignment = 4096;
constexpr std::size_t most_windows = 511;  // so that an int holds every address

bool is_within(const void* pointer, const void* start, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(start) < bytes;
}

int add_variables_of(dl_phdr_info* library, std::size_t, void* found) {
  auto& variables = *static_cast<PtxState::ThreadLocals*>(found);
  for (const ElfW(Phdr) & segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    if (segment.p_type != PT_TLS) continue;
    if (library->dlpi_tls_data == nullptr) {
      variables.are_all_known = false;
    } else {
      variables.parts.emplace_back(static_cast<const std::byte*>(library->dlpi_tls_data), segment.p_memsz);
    }
  }
  return 0;
}

/// libcu++ asks for each copy and each look at a barrier, and it takes long to go through the libraries.
bool is_thread_local(const void* pointer) {
  PtxState::ThreadLocals& variables = BlockRunner::current().ptx_state().thread_locals;
  const auto holds_it = [&](std::span<const std::byte> part) {
    return is_within(pointer, part.data(), part.size());
  };
  if (std::ranges::any_of(variables.parts, holds_it)) return true;
  if (variables.are_all_known) return false;
  variables.parts.clear();
  variables.are_all_known = true;
  dl_iterate_phdr(add_variables_of, &variables);
  return std::ranges::any_of(variables.parts, holds_it);
}

}  // namespace

bool is_shared(const void* pointer) {
  const backend::Unobserved unobserved;
  if constexpr (is_checking) {
    const check::Region* region = check::find_region(reinterpret_cast<std::uintptr_t>(pointer)).region;
    return region != nullptr && region->space == check::Region::Space::shared;
  }
  return is_within(pointer, dynamic_shared, dynamic_shared_size()) || is_thread_local(pointer);
}

bool is_local(const void* pointer) { return BlockRunner::current().is_on_running_stack(pointer); }

std::uint32_t shared_address_of(const void* pointer) {
  const backend::Unobserved unobserved;
  if (pointer == nullptr) return 0;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  std::vector<std::uintptr_t>& windows = BlockRunner::current().ptx_state().shared_windows;
  auto window = std::ranges::find_if(
      windows, [&](std::uintptr_t start) { return address - start - window_reach < 2 * window_reach; });
  if (window == windows.end()) {
    // What is not shared memory has no such address, but a program may convert it and never use it.
    const bool is_in_or_at_end = is_shared(pointer) || is_shared(static_cast<const char*>(pointer) - 1);
    if (windows.size() == most_windows || !is_in_or_at_end) return 0;
    window = windows.insert(window, address - address % window_alignment - window_bytes / 2);
  }
  const auto number = static_cast<std::uintptr_t>(window - windows.begin()) + 1;
  return static_cast<std::uint32_t>(number * window_bytes + (address - *window));
}

void* at_shared_address(std::uint64_t address) {
  const backend::Unobserved unobserved;
  if (address <= UINT32_MAX) {
    const std::vector<std::uintptr_t>& windows = BlockRunner::current().ptx_state().shared_windows;
    const std::size_t number = address / window_bytes;
    if (number == 0 || number > windows.size())
      end_kernel(fault_here(Fault::Cause::no_shared_address, address));
    address = windows[number - 1] + address % window_bytes;
  }
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace polygpu::sim
