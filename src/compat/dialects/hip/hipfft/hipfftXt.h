#pragma once

#include <hipfft/hipfft.h>

#ifndef POLYGPU_PORT_ON_HIP
#include <cufftXt.h>
#endif

#define HIPFFTXT_H_
