// For programs that also run under mpiexec. Each is linked twice: NAME needs no MPI to start, and hands over
// to NAME-mpi when it finds that a launcher has started several of it.
#pragma once

#include <string>

bool has_other_ranks();

/// Replaces this process with NAME-mpi. It returns only if that fails, and then says why.
std::string hand_over_to_mpi(char** argv);
