#pragma once

#include "collectives/mpi/ranks.hpp"
#include "seam/collectives.hpp"

namespace polygpu::detail {

/// What make_communicator() does once this rank has looked for a device. Tests pass a stand-in for the
/// vendor's library.
Communicator connect_ranks(const std::shared_ptr<Ranks>& ranks, std::optional<Device> device,
                           const CommunicatorOptions& options,
                           const backend::nccl::Library& (*load_library)() = backend::nccl::library);

}  // namespace polygpu::detail
