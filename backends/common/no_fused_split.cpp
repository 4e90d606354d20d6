// For builds without a split-precision kernel of their own, which use the portable form.
#include "seam/split_product.hpp"

namespace polygpu::backend {

bool has_fused_split(const DeviceProperties&) noexcept { return false; }

Status multiply_split(const SplitProduct&, std::optional<int>, Stream) noexcept {
  return unsupported("this build has no fused split-precision kernel");
}

}  // namespace polygpu::backend
