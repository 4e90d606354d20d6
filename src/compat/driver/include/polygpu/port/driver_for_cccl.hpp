// What libcu++ needs of <cuda.h> from its release 3.1 on, beyond the driver API that carries over. Only its
// own header for the driver gets this.
#pragma once

#include <dlfcn.h>
#include <polygpu/port/driver.h>

#include <cstring>

// ---- It loads the driver by name, and must not get NVIDIA's. Any other name goes to the system.

namespace polygpu::port {

inline void* own_driver() { return reinterpret_cast<void*>(&cuGetProcAddress); }

}  // namespace polygpu::port

// Inlined, since what the system's two functions find depends on the library that calls them.
[[gnu::always_inline]] inline void* polygpu_open_library(const char* name, int mode) {
  const bool is_driver = name != nullptr && std::strcmp(name, "libcuda.so.1") == 0;
  return is_driver ? polygpu::port::own_driver() : dlopen(name, mode);
}

[[gnu::always_inline]] inline void* polygpu_find_symbol(void* library, const char* name) {
  if (library != polygpu::port::own_driver()) return dlsym(library, name);
  void* function = nullptr;
  static_cast<void>(cuGetProcAddress(name, &function, CUDA_VERSION, CU_GET_PROC_ADDRESS_DEFAULT, nullptr));
  return function;
}

#define dlopen(name, mode) polygpu_open_library(name, mode)
#define dlsym(library, name) polygpu_find_symbol(library, name)

// ---- It takes the types of these, in functions that Thrust and CUB never call. cuGetProcAddress finds none
// of them, and a program that calls one itself does not link.

using CUgraph = struct CUgraph_st*;
using CUgraphNode = struct CUgraphNode_st*;

enum CUkernelNodeAttrID : int;
enum CUtensorMapInterleave : int;
enum CUtensorMapSwizzle : int;
enum CUtensorMapL2promotion : int;
enum CUtensorMapFloatOOBfill : int;
enum CUtensorMapDataType {
  CU_TENSOR_MAP_DATA_TYPE_UINT8,
  CU_TENSOR_MAP_DATA_TYPE_UINT16,
  CU_TENSOR_MAP_DATA_TYPE_UINT32,
  CU_TENSOR_MAP_DATA_TYPE_INT32,
  CU_TENSOR_MAP_DATA_TYPE_UINT64,
  CU_TENSOR_MAP_DATA_TYPE_INT64,
  CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
  CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
  CU_TENSOR_MAP_DATA_TYPE_FLOAT64,
  CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
  CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ,
  CU_TENSOR_MAP_DATA_TYPE_TFLOAT32,
  CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ,
};

struct CUDA_KERNEL_NODE_PARAMS;
union CUkernelNodeAttrValue;
using CUtensorMap = struct CUtensorMap_st;
struct CUtensorMap_st {
  alignas(64) cuuint64_t opaque[16];
};

CUresult cuStreamGetId(CUstream, unsigned long long*);
CUresult cuGraphAddKernelNode(CUgraphNode*, CUgraph, const CUgraphNode*, size_t,
                              const CUDA_KERNEL_NODE_PARAMS*);
CUresult cuGraphKernelNodeSetAttribute(CUgraphNode, CUkernelNodeAttrID, const CUkernelNodeAttrValue*);
CUresult cuTensorMapEncodeTiled(CUtensorMap*, CUtensorMapDataType, cuuint32_t, void*, const cuuint64_t*,
                                const cuuint64_t*, const cuuint32_t*, const cuuint32_t*,
                                CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion,
                                CUtensorMapFloatOOBfill);
