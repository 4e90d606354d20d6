// What real GPUs have in common and the simulator does differently.
#include "common/runtime.hpp"

namespace polygpu::backend {

void block_handed_out(std::byte*, std::size_t, std::optional<Stream>) noexcept {}

void block_taken_back(std::byte*) noexcept {}

Status launch(const detail::KernelEntry& kernel, const LaunchShape& shape, void** arguments,
              Stream stream) noexcept {
  return status_of(POLYGPU_VENDOR(LaunchKernel)(kernel.function, native(shape.grid), native(shape.block),
                                                arguments, shape.shared_bytes, native(stream)));
}

}  // namespace polygpu::backend
