#pragma once

#include "sim/machine/machine.hpp"

namespace polygpu::sim {

/// Makes the __managed__ variables that have been declared since the last call known as memory.
void register_managed_variables(Machine& machine);
void reset_variables(Machine& machine, Device& device);

}  // namespace polygpu::sim
