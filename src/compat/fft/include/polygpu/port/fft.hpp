// The simulator's cufft.h.
#pragma once

#include <cuComplex.h>
#include <cuda_runtime.h>
#include <library_types.h>

#include <cstddef>

enum cufftResult_t : int {
  CUFFT_SUCCESS = 0,
  CUFFT_INVALID_PLAN = 1,
  CUFFT_ALLOC_FAILED = 2,
  CUFFT_INVALID_TYPE = 3,
  CUFFT_INVALID_VALUE = 4,
  CUFFT_INTERNAL_ERROR = 5,
  CUFFT_EXEC_FAILED = 6,
  CUFFT_SETUP_FAILED = 7,
  CUFFT_INVALID_SIZE = 8,
  CUFFT_UNALIGNED_DATA = 9,
  CUFFT_INCOMPLETE_PARAMETER_LIST = 10,
  CUFFT_INVALID_DEVICE = 11,
  CUFFT_PARSE_ERROR = 12,
  CUFFT_NO_WORKSPACE = 13,
  CUFFT_NOT_IMPLEMENTED = 14,
  CUFFT_LICENSE_ERROR = 15,
  CUFFT_NOT_SUPPORTED = 16,
};
using cufftResult = cufftResult_t;

/// From what to what: R and C are real and complex floats, and D and Z are real and complex doubles.
enum cufftType_t : int {
  CUFFT_C2C = 0x29,
  CUFFT_R2C = 0x2a,
  CUFFT_C2R = 0x2c,
  CUFFT_Z2Z = 0x69,
  CUFFT_D2Z = 0x6a,
  CUFFT_Z2D = 0x6c,
};
using cufftType = cufftType_t;

// The sign of the exponent. Neither direction is normalized.
#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

using cufftHandle = int;
using cufftReal = float;
using cufftDoubleReal = double;
using cufftComplex = cuFloatComplex;
using cufftDoubleComplex = cuDoubleComplex;

namespace polygpu::port::fft {

cufftResult cufftGetVersion(int* version);
cufftResult cufftGetProperty(libraryPropertyType property, int* value);

// A plan in one step.
cufftResult cufftPlan1d(cufftHandle* plan, int nx, cufftType type, int batch);
cufftResult cufftPlan2d(cufftHandle* plan, int nx, int ny, cufftType type);
cufftResult cufftPlan3d(cufftHandle* plan, int nx, int ny, int nz, cufftType type);
cufftResult cufftPlanMany(cufftHandle* plan, int rank, int* lengths, int* in_embed, int in_stride,
                          int in_distance, int* out_embed, int out_stride, int out_distance, cufftType type,
                          int batch);

// A plan in two steps, between which the program can say that it brings its own work area.
cufftResult cufftCreate(cufftHandle* plan);
cufftResult cufftMakePlan1d(cufftHandle plan, int nx, cufftType type, int batch, std::size_t* work_bytes);
cufftResult cufftMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, std::size_t* work_bytes);
cufftResult cufftMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type,
                            std::size_t* work_bytes);
cufftResult cufftMakePlanMany(cufftHandle plan, int rank, int* lengths, int* in_embed, int in_stride,
                              int in_distance, int* out_embed, int out_stride, int out_distance,
                              cufftType type, int batch, std::size_t* work_bytes);
cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* lengths, long long* in_embed,
                                long long in_stride, long long in_distance, long long* out_embed,
                                long long out_stride, long long out_distance, cufftType type, long long batch,
                                std::size_t* work_bytes);
cufftResult cufftDestroy(cufftHandle plan);

// The size of the work area that a plan would need, or needs.
cufftResult cufftEstimate1d(int nx, cufftType type, int batch, std::size_t* work_bytes);
cufftResult cufftEstimate2d(int nx, int ny, cufftType type, std::size_t* work_bytes);
cufftResult cufftEstimate3d(int nx, int ny, int nz, cufftType type, std::size_t* work_bytes);
cufftResult cufftEstimateMany(int rank, int* lengths, int* in_embed, int in_stride, int in_distance,
                              int* out_embed, int out_stride, int out_distance, cufftType type, int batch,
                              std::size_t* work_bytes);
cufftResult cufftGetSize1d(cufftHandle plan, int nx, cufftType type, int batch, std::size_t* work_bytes);
cufftResult cufftGetSize2d(cufftHandle plan, int nx, int ny, cufftType type, std::size_t* work_bytes);
cufftResult cufftGetSize3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, std::size_t* work_bytes);
cufftResult cufftGetSizeMany(cufftHandle plan, int rank, int* lengths, int* in_embed, int in_stride,
                             int in_distance, int* out_embed, int out_stride, int out_distance,
                             cufftType type, int batch, std::size_t* work_bytes);
cufftResult cufftGetSizeMany64(cufftHandle plan, int rank, long long* lengths, long long* in_embed,
                               long long in_stride, long long in_distance, long long* out_embed,
                               long long out_stride, long long out_distance, cufftType type, long long batch,
                               std::size_t* work_bytes);
cufftResult cufftGetSize(cufftHandle plan, std::size_t* work_bytes);

cufftResult cufftSetAutoAllocation(cufftHandle plan, int is_automatic);
cufftResult cufftSetWorkArea(cufftHandle plan, void* work_area);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* input, cufftComplex* output, int direction);
cufftResult cufftExecR2C(cufftHandle plan, cufftReal* input, cufftComplex* output);
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, cufftReal* output);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output,
                         int direction);
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* input, cufftDoubleComplex* output);
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleReal* output);

}  // namespace polygpu::port::fft

using namespace polygpu::port::fft;
