// The numbers that programs move about, and the arithmetic that the kernels and the model share.
#pragma once

#include <polygpu/annotations.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace random_programs {

/// Unsigned, so that sums wrap and are exact in any order.
using Value = std::uint32_t;
using Values = std::vector<Value>;

/// Differs from one index and one salt to the next, so that misplaced or stale data shows.
POLYGPU_HOST_DEVICE inline Value pattern_at(Value salt, std::size_t index) {
  return (salt + 1) * 2654435761U + static_cast<Value>(index) * 40503U;
}

/// What most kernels compute. Doing it twice, or in another order, gives another result.
POLYGPU_HOST_DEVICE inline Value mix(Value old, Value added) { return 3 * old + added; }

}  // namespace random_programs
