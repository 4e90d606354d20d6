// NVTX's names for devices, contexts, streams and events. It goes after either ours or a project's own
// nvToolsExt.h, and has NVIDIA's guards for the same reason as that.
#pragma once

#include <polygpu/port/nvtx_call.h>

struct CUctx_st;
struct CUstream_st;
struct CUevent_st;

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(modernize-use-using)

#ifndef NVTOOLSEXT_CUDA_V3
#define NVTOOLSEXT_CUDA_V3
#define NVTX_RESOURCE_CLASS_CUDA 4

typedef enum nvtxResourceCUDAType_t {
  NVTX_RESOURCE_TYPE_CUDA_DEVICE = NVTX_RESOURCE_MAKE_TYPE(CUDA, 1),
  NVTX_RESOURCE_TYPE_CUDA_CONTEXT,
  NVTX_RESOURCE_TYPE_CUDA_STREAM,
  NVTX_RESOURCE_TYPE_CUDA_EVENT
} nvtxResourceCUDAType_t;

POLYGPU_NVTX_CALL(void, nvtxNameCuDeviceA, (int device, const char* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCuDeviceW, (int device, const wchar_t* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCuContextA, (struct CUctx_st * context, const char* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCuContextW, (struct CUctx_st * context, const wchar_t* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCuStreamA, (struct CUstream_st * stream, const char* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCuStreamW, (struct CUstream_st * stream, const wchar_t* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCuEventA, (struct CUevent_st * event, const char* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCuEventW, (struct CUevent_st * event, const wchar_t* name), )

#ifdef UNICODE
#define nvtxNameCuDevice nvtxNameCuDeviceW
#define nvtxNameCuContext nvtxNameCuContextW
#define nvtxNameCuStream nvtxNameCuStreamW
#define nvtxNameCuEvent nvtxNameCuEventW
#else
#define nvtxNameCuDevice nvtxNameCuDeviceA
#define nvtxNameCuContext nvtxNameCuContextA
#define nvtxNameCuStream nvtxNameCuStreamA
#define nvtxNameCuEvent nvtxNameCuEventA
#endif
#endif

#ifndef NVTOOLSEXT_CUDART_V3
#define NVTOOLSEXT_CUDART_V3
#define NVTX_RESOURCE_CLASS_CUDART 5

typedef enum nvtxResourceCUDARTType_t {
  NVTX_RESOURCE_TYPE_CUDART_DEVICE = NVTX_RESOURCE_MAKE_TYPE(CUDART, 0),
  NVTX_RESOURCE_TYPE_CUDART_STREAM,
  NVTX_RESOURCE_TYPE_CUDART_EVENT
} nvtxResourceCUDARTType_t;

POLYGPU_NVTX_CALL(void, nvtxNameCudaDeviceA, (int device, const char* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCudaDeviceW, (int device, const wchar_t* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCudaStreamA, (struct CUstream_st * stream, const char* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCudaStreamW, (struct CUstream_st * stream, const wchar_t* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCudaEventA, (struct CUevent_st * event, const char* name), )
POLYGPU_NVTX_CALL(void, nvtxNameCudaEventW, (struct CUevent_st * event, const wchar_t* name), )

#ifdef UNICODE
#define nvtxNameCudaDevice nvtxNameCudaDeviceW
#define nvtxNameCudaStream nvtxNameCudaStreamW
#define nvtxNameCudaEvent nvtxNameCudaEventW
#else
#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA
#endif
#endif

// NOLINTEND(modernize-use-using)
#ifdef __cplusplus
}
#endif
