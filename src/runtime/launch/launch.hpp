#pragma once

#include <polygpu/launch_shape.hpp>

#include "runtime/device/operation.hpp"

namespace polygpu::detail {

/// Throws unless the device can run that shape. Returns false if the grid is empty, so that there is nothing
/// to launch.
bool check_shape(const Operation& operation, const LaunchShape& shape);

}  // namespace polygpu::detail
