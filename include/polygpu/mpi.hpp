// Collectives across processes and machines. Link polygpu::mpi. The program initializes MPI itself.
#pragma once

#include <polygpu/communicator.hpp>

#include <mpi.h>

namespace polygpu {

/// Makes a communicator with one rank for each process of `ranks`, all of which must call this. Each gets one
/// device. Processes on one machine that see the same devices take them in turn, so a choice made by the
/// launcher or by POLYGPU_DEVICES is respected.
Communicator make_communicator(MPI_Comm ranks, const CommunicatorOptions& options = {});

/// The same, where each rank has chosen its device.
Communicator make_communicator(MPI_Comm ranks, Device device, const CommunicatorOptions& options = {});

}  // namespace polygpu
