// For samples that also run under mpiexec. tools/common/launcher.hpp says how.
#pragma once

#include <polygpu/communicator.hpp>

#include <functional>

#include "common/program.hpp"

/// Like Program::run. `work` gets a communicator over the launcher's ranks, or null if it runs alone.
int run_on_ranks(Program& program, int argc, char** argv, const polygpu::CommunicatorOptions& options,
                 const std::function<int(polygpu::Communicator*)>& work);
