#pragma once

#include <cstdint>

namespace polygpu::sim {

/// The threads for which an atomic is atomic, or to which a fence makes writes visible. Only the checker
/// tells them apart. Code compares these by their order.
enum class AtomicScope : std::uint8_t { block, device, system };

}  // namespace polygpu::sim
