// Collectives across processes and machines. Link polygpu::mpi. The program initializes MPI itself.
#pragma once

#include <polygpu/communicator.hpp>

#include <mpi.h>

namespace polygpu {

/// A communicator whose ranks are those of `ranks`, all of which call this. The ranks on a machine that see
/// the same devices take them in turn, so a launcher's or POLYGPU_DEVICES's choice is respected.
Communicator make_communicator(MPI_Comm ranks, const CommunicatorOptions& options = {});

/// The same, where each rank has chosen its device.
Communicator make_communicator(MPI_Comm ranks, Device device, const CommunicatorOptions& options = {});

}  // namespace polygpu
