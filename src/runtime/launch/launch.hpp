#pragma once

#include <polygpu/launch_shape.hpp>

#include "runtime/device/operation.hpp"

namespace polygpu::detail {

/// Throws unless the device can run that shape. False if the grid is empty.
bool check_shape(const Operation& operation, const LaunchShape& shape);

}  // namespace polygpu::detail
