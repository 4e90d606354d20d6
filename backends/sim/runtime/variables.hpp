// What the machine does with the program's variables. The caller holds Machine::mutex.
#pragma once

#include "sim/machine/machine.hpp"

namespace polygpu::sim {

/// Makes the __managed__ variables that have been declared since the last call known as memory.
void register_managed_variables(Machine& machine);
/// Gives the device's instances their initial values again.
void reset_variables(Machine& machine, Device& device);

}  // namespace polygpu::sim
