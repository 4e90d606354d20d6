// Where CUDA's runtime meets the driver API's launches. cuda_runtime.h includes it.
#pragma once

#include <polygpu/port/cuda_dialect.hpp>

using cudaFunction_t = struct CUfunc_st*;

namespace polygpu::port::cuda_dialect {

Error_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel);

}  // namespace polygpu::port::cuda_dialect
