#pragma once

#include <hsa/hsa.h>

#include "memory.hpp"

namespace stand_in {

/// Executes no code, but does what the kernel would if it is one with which the runtime copies or fills, or
/// polygpu's copy_pieces. One with "fault_kernel" in its name writes to address 0. Any other does nothing.
void run_kernel(const AddressSpace& memory, const hsa_kernel_dispatch_packet_t& dispatch);

}  // namespace stand_in
