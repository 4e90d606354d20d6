// The kinds of memory that a kernel's pointer may lead to. Only the thread of a kernel may ask.
#pragma once

#include <cstdint>

namespace polygpu::sim {

bool is_shared(const void* pointer);
bool is_local(const void* pointer);

/// Inline PTX gives shared memory addresses of 32 bits. They are good until the block ends, keep a pointer's
/// alignment, and may be added to.
std::uint32_t shared_address_of(const void* pointer);
/// A pointer of 64 bits will do too, as on a GPU. Any other address that the block was not given is a fault.
void* at_shared_address(std::uint64_t address);

}  // namespace polygpu::sim
