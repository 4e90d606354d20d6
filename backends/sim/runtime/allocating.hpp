// Taking and giving back memory, within the machine's limits and faults.
#pragma once

#include "sim/machine/machine.hpp"

namespace polygpu::sim {

/// Counts an attempt to allocate, and refuses it if it does not fit or is meant to fail.
void require_room(Call& call, Allocation::Kind kind, const Device& device, std::size_t bytes);
/// `bytes` is not 0.
AddressSpace::Entry allocate(Call& call, Allocation::Kind kind, Device& device, std::size_t bytes);
/// Makes removed device memory known again, as a pool reuses it. It can fail as allocate() does.
void readmit_allocation(Call& call, const AddressSpace::Entry& allocation);
/// The runtime no longer knows the allocation, though queued work may still hold it.
void remove_allocation(Call& call, const Allocation& allocation);
/// Waits for the device if more than its whole memory is waiting to be freed in streams. A vendor would reuse
/// that memory. The simulator often takes fresh memory, so the host must not run far ahead.
void limit_pending_frees(Call& call, const Device& device);

}  // namespace polygpu::sim
