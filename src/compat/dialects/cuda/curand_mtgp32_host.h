#pragma once

#include <curand_kernel.h>

#ifndef POLYGPU_PORT_ON_SIM
#include <hiprand/hiprand_mtgp32_host.h>
#include <rocrand/rocrand_mtgp32_11213.h>
#endif
