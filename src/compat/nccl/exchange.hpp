#pragma once

#include <vector>

#include "compat/nccl/collectives.hpp"

namespace polygpu::port::nccl {

/// Runs a stream's part of a group, on its worker. All messages go out before any is awaited, so the order of
/// the calls in a group does not matter. It fails the device on calls that do not match, and on a deadlock.
void exchange(const std::vector<Operation>& operations);

}  // namespace polygpu::port::nccl
