#pragma once

#include <hiprand/hiprand_kernel.h>

#ifndef POLYGPU_PORT_ON_HIP
#include <curand_mtgp32_host.h>
#endif
