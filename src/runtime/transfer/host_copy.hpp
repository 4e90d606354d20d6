#pragma once

#include <cstdint>

#include "runtime/memory/regions.hpp"

namespace polygpu::detail {

/// Whether a copy leaves its destination in the processor's cache, or writes past it with non-temporal
/// stores.
enum class Stores : std::uint8_t { cached, past_cache };

/// Copies from host memory to host memory, on the calling thread.
void copy_on_host(const Transfer& transfer, Stores stores = Stores::cached) noexcept;

}  // namespace polygpu::detail
