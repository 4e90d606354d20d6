// What real GPUs have in common and the simulator does differently.
#include "common/runtime.hpp"

namespace polygpu::backend {

std::byte* block_handed_out(std::byte* memory, std::size_t, std::optional<Stream>) noexcept { return memory; }
void block_taken_back(std::byte*, std::span<const Stream>) noexcept {}
void exempt_from_checks(std::byte*) noexcept {}
bool may_reissue(Stream) noexcept { return true; }
void wait_briefly(Event) noexcept {}
void kernel_crosses_link(Stream, Ordinal, Ordinal) noexcept {}
bool graphs_may_span_gpus() noexcept { return graphs_keep_to_their_gpus(); }

Status launch(const detail::KernelEntry& kernel, const LaunchShape& shape, void** arguments,
              Stream stream) noexcept {
  return status_of(POLYGPU_VENDOR(LaunchKernel)(kernel.function, native(shape.grid), native(shape.block),
                                                arguments, shape.shared_bytes, native(stream)));
}

}  // namespace polygpu::backend
