// What the instructions need of the machine, which the simulator and AMD GPUs each give in their own way.
#pragma once

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/ptx/on_sim.hpp>
#else
#include <polygpu/ptx/on_amd.hpp>
#endif
