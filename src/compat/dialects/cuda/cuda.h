// The version alone: the driver API is not ported. As under nvcc, the runtime comes along in a .cu file.
#pragma once

#define CUDA_VERSION 12000
