// Reductions on the host, with the arithmetic of polygpu's own collectives.
#pragma once

#include <cstddef>
#include <span>

#include "compat/nccl/descriptions.hpp"

namespace polygpu::port::nccl {

/// Combines the ranks' parts in their order, so all ranks get the same bits. Each has `call.count` elements.
void reduce_parts(const Description& call, std::span<const std::byte* const> parts, void* result);

void multiply_elements(ncclDataType_t type, std::span<std::byte> elements, const void* factor);

}  // namespace polygpu::port::nccl
