// The simulator's cufftXt.h: the part for one GPU, without callbacks.
#pragma once

#include <polygpu/port/fft.hpp>

enum cufftXtWorkAreaPolicy_t : int {
  CUFFT_WORKAREA_MINIMAL,
  CUFFT_WORKAREA_USER,
  CUFFT_WORKAREA_PERFORMANCE
};
using cufftXtWorkAreaPolicy = cufftXtWorkAreaPolicy_t;

namespace polygpu::port::fft {

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* lengths, long long* in_embed,
                                long long in_stride, long long in_distance, cudaDataType in_type,
                                long long* out_embed, long long out_stride, long long out_distance,
                                cudaDataType out_type, long long batch, std::size_t* work_bytes,
                                cudaDataType execution_type);
cufftResult cufftXtGetSizeMany(cufftHandle plan, int rank, long long* lengths, long long* in_embed,
                               long long in_stride, long long in_distance, cudaDataType in_type,
                               long long* out_embed, long long out_stride, long long out_distance,
                               cudaDataType out_type, long long batch, std::size_t* work_bytes,
                               cudaDataType execution_type);
cufftResult cufftXtSetWorkAreaPolicy(cufftHandle plan, cufftXtWorkAreaPolicy policy, std::size_t* work_bytes);
cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction);

}  // namespace polygpu::port::fft
