// clang-format off
#include "cuda_headers.hpp"
#include "amd_headers.hpp"
#include "kernels.hpp"
