#pragma once

#include <polygpu/matmul.hpp>

#include <vector>

#include "matmul/device_product.hpp"
#include "matmul/tile_plan.hpp"

namespace polygpu::detail {

/// A device's part in a product.
struct Assignment {
  Device device;
  const Share& rows;
  Method method;
  MatmulReport::DeviceWork& report;
};

/// Carries a plan out, with one assignment for each of its workers. Whatever happens, no device touches the
/// host's matrices after it has returned.
void execute(const TilePlan& plan, const std::vector<Assignment>& assignments, const Product& product,
             const MatmulOptions& options);

}  // namespace polygpu::detail
