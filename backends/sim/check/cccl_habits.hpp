// What NVIDIA's Thrust and CUB do on purpose that would be a fault in other code. A program cannot mend it,
// so it is not reported.
#pragma once

#include "sim/check/findings.hpp"

namespace polygpu::sim::check {

/// They load whole tiles of shared memory, and the key past a tile's end, and then drop what was not valid.
bool is_read_of_padding(const MemoryAccess& read);

/// Those that compact a range in place let a block overwrite what an earlier one has read, once that has
/// published its count. It does so with no fence.
bool is_compaction_in_place(AccessRecord one, AccessRecord other);

}  // namespace polygpu::sim::check
