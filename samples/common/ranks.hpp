// For programs that also run under mpiexec. Each is built twice: NAME needs no MPI to start, and hands over
// to NAME-mpi when it finds that a launcher has started several of it.
#pragma once

#include <polygpu/communicator.hpp>

#include <functional>

#include "common/program.hpp"

/// Like Program::run. `work` gets a communicator over the launcher's ranks, or null if it runs alone.
int run_on_ranks(Program& program, int argc, char** argv, const polygpu::CommunicatorOptions& options,
                 const std::function<int(polygpu::Communicator*)>& work);
