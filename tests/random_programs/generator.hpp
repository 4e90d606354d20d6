// From a seed to a program.
#pragma once

#include <cstddef>
#include <cstdint>

#include "program.hpp"

namespace random_programs {

/// The seed also chooses the machine and its fault.
RandomProgram generate_for_simulator(std::uint64_t seed);
/// For whatever machine the process has, without a fault.
RandomProgram generate_for_given_machine(std::uint64_t seed, std::size_t devices);

}  // namespace random_programs
