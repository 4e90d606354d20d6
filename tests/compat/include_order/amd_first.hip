// clang-format off
#include "amd_headers.hpp"
#include "cuda_headers.hpp"
#include "kernels.hpp"
