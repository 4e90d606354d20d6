#pragma once

#include <cufft.h>

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/port/fft_xt.hpp>
#else
#include <hipfft/hipfftXt.h>
#endif

#define _CUFFTXT_H_
