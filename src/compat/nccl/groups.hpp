// ncclGroupStart and ncclGroupEnd. Each thread has a group of its own, and a call outside one is a group of
// one.
#pragma once

#include "compat/nccl/collectives.hpp"
#include "compat/nccl/joining.hpp"

namespace polygpu::port::nccl {

void start_group();
/// The outermost does what the group holds.
void end_group();

void add_to_group(Operation operation, cudaStream_t stream);
void add_to_group(std::unique_ptr<Joining> joining);
/// As in NCCL, a group in which a call was refused does nothing, and its end returns that result.
void spoil_group(ncclResult_t result);

}  // namespace polygpu::port::nccl
