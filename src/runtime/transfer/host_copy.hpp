#pragma once

#include <cstdint>

#include "runtime/memory/regions.hpp"

namespace polygpu::detail {

enum class Stores : std::uint8_t { cached, past_cache };

/// On the calling thread.
void copy_on_host(const Transfer& transfer, Stores stores = Stores::cached) noexcept;

}  // namespace polygpu::detail
