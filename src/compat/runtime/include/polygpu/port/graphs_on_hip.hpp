// The calls for graphs whose types differ between CUDA and HIP. A function here takes the place of the
// vendor's.
#pragma once

#include <polygpu/port/unlike_types_on_hip.hpp>

#include <cstddef>
#include <cstdio>
#include <cstring>

namespace polygpu::port {

// Each of these converts in either direction.

template <class To, class From>
To as_kernel_node(const From& from) {
  To to{};
  to.func = from.func;
  to.gridDim = from.gridDim;
  to.blockDim = from.blockDim;
  to.sharedMemBytes = from.sharedMemBytes;
  to.kernelParams = from.kernelParams;
  to.extra = from.extra;
  return to;
}

template <class To, class From>
To as_memset_node(const From& from) {
  To to{};
  to.dst = from.dst;
  to.pitch = from.pitch;
  to.value = from.value;
  to.elementSize = from.elementSize;
  to.width = from.width;
  to.height = from.height;
  return to;
}

// Each give_converted() calls `give` with HIP's form of the parameters.

template <class Give>
hipError_t give_converted(const hipKernelNodeParams* ours, Give give) {
  if (ours == nullptr) return hipErrorInvalidValue;
  const auto theirs = as_kernel_node<::hipKernelNodeParams>(*ours);
  return give(&theirs);
}

/// ROCm's kernel for rows with gaps between them takes their width in bytes for a number of elements. So it
/// stops only where its threads do, which come in groups of 16.
inline bool rocm_overruns_rows(const hipMemsetParams& fill) {
  return (fill.elementSize == 2 || fill.elementSize == 4) && fill.height > 1 &&
         fill.pitch > fill.width * fill.elementSize && fill.width % 16 != 0;
}

inline bool repeats_one_byte(const hipMemsetParams& fill) {
  const unsigned differences = fill.value ^ ((fill.value & 0xffU) * 0x01010101U);
  return (fill.elementSize == 2 ? differences & 0xffffU : differences) == 0;
}

template <class Give>
hipError_t give_converted(const hipMemsetParams* ours, Give give) {
  if (ours == nullptr) return hipErrorInvalidValue;
  auto theirs = as_memset_node<::hipMemsetParams>(*ours);
  if (rocm_overruns_rows(*ours)) {
    if (!repeats_one_byte(*ours)) {
      std::fprintf(
          stderr,
          "polygpu: a memset node is refused, because ROCm would write past its rows of %zu elements. "
          "Make the width a multiple of 16, or fill them with a kernel.\n",
          ours->width);
      return hipErrorNotSupported;
    }
    theirs.width *= ours->elementSize;
    theirs.elementSize = 1;
    theirs.value &= 0xffU;
  }
  return give(&theirs);
}

// The four calls that take the parameters of one type of node.
#define POLYGPU_CONVERTING_CALLS(Type, Parameters, convert)                                               \
  inline hipError_t hipGraphAdd##Type##Node(hipGraphNode_t* node, hipGraph_t graph,                       \
                                            const hipGraphNode_t* dependencies, std::size_t count,        \
                                            const Parameters* ours) {                                     \
    return give_converted(ours, [&](const ::Parameters* theirs) {                                         \
      return ::hipGraphAdd##Type##Node(node, graph, dependencies, count, theirs);                         \
    });                                                                                                   \
  }                                                                                                       \
  inline hipError_t hipGraph##Type##NodeGetParams(hipGraphNode_t node, Parameters* ours) {                \
    if (ours == nullptr) return hipErrorInvalidValue;                                                     \
    ::Parameters theirs{};                                                                                \
    const hipError_t error = ::hipGraph##Type##NodeGetParams(node, &theirs);                              \
    if (error == hipSuccess) *ours = convert<Parameters>(theirs);                                         \
    return error;                                                                                         \
  }                                                                                                       \
  inline hipError_t hipGraph##Type##NodeSetParams(hipGraphNode_t node, const Parameters* ours) {          \
    return give_converted(                                                                                \
        ours, [&](const ::Parameters* theirs) { return ::hipGraph##Type##NodeSetParams(node, theirs); }); \
  }                                                                                                       \
  inline hipError_t hipGraphExec##Type##NodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,     \
                                                      const Parameters* ours) {                           \
    return give_converted(ours, [&](const ::Parameters* theirs) {                                         \
      return ::hipGraphExec##Type##NodeSetParams(executable, node, theirs);                               \
    });                                                                                                   \
  }
POLYGPU_CONVERTING_CALLS(Kernel, hipKernelNodeParams, as_kernel_node)
POLYGPU_CONVERTING_CALLS(Memset, hipMemsetParams, as_memset_node)
#undef POLYGPU_CONVERTING_CALLS

// ---- Nodes of any type

template <class Give>
hipError_t give_converted(hipGraphNodeParams* ours, Give give) {
  if (ours == nullptr) return hipErrorInvalidValue;
  ::hipGraphNodeParams theirs{};
  static_assert(sizeof theirs == sizeof *ours);
  std::memcpy(static_cast<void*>(&theirs), ours, sizeof theirs);
  if (ours->type == hipGraphNodeTypeKernel)
    theirs.kernel = as_kernel_node<::hipKernelNodeParams>(ours->kernel);
  if (ours->type == hipGraphNodeTypeMemset) {
    return give_converted(&ours->memset, [&](const ::hipMemsetParams* fill) {
      theirs.memset = *fill;
      return give(&theirs);
    });
  }
  const hipError_t error = give(&theirs);
  if (ours->type == hipGraphNodeTypeMemAlloc) ours->alloc.dptr = theirs.alloc.dptr;
  return error;
}

inline hipError_t hipGraphAddNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                  std::size_t count, hipGraphNodeParams* ours) {
  return give_converted(ours, [&](::hipGraphNodeParams* theirs) {
    return ::hipGraphAddNode(node, graph, dependencies, count, theirs);
  });
}

inline hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams* ours) {
  return give_converted(ours,
                        [&](::hipGraphNodeParams* theirs) { return ::hipGraphNodeSetParams(node, theirs); });
}

inline hipError_t hipGraphExecNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                            hipGraphNodeParams* ours) {
  return give_converted(ours, [&](::hipGraphNodeParams* theirs) {
    return ::hipGraphExecNodeSetParams(executable, node, theirs);
  });
}

// HIP has several types for what CUDA calls a copy.
inline hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType* type) {
  const hipError_t error = ::hipGraphNodeGetType(node, type);
  if (error != hipSuccess) return error;
  if (*type == hipGraphNodeTypeMemcpyFromSymbol || *type == hipGraphNodeTypeMemcpyToSymbol)
    *type = hipGraphNodeTypeMemcpy;
#if HIP_VERSION < 50300000
  if (*type == hipGraphNodeTypeMemcpy1D) *type = hipGraphNodeTypeMemcpy;
#endif
  return hipSuccess;
}

// ---- Whole graphs

// HIP refuses any data for edges. Without it they are ordinary ones.
inline hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph,
                                               const hipGraphNode_t* dependencies,
                                               const hipGraphEdgeData* /*edges*/, std::size_t count,
                                               hipStreamCaptureMode mode) {
  return ::hipStreamBeginCaptureToGraph(stream, graph, dependencies, nullptr, count, mode);
}

inline hipError_t hipGraphInstantiateWithParams(hipGraphExec_t* executable, hipGraph_t graph,
                                                hipGraphInstantiateParams* ours) {
  if (ours == nullptr) return hipErrorInvalidValue;
  ::hipGraphInstantiateParams theirs{};
  theirs.flags = ours->flags;
  theirs.uploadStream = ours->uploadStream;
  theirs.result_out = hipGraphInstantiateError;
  const hipError_t error = ::hipGraphInstantiateWithParams(executable, graph, &theirs);
  ours->errNode_out = theirs.errNode_out;
  ours->result_out = error == hipSuccess ? hipGraphInstantiateSuccess : theirs.result_out;
  return error;
}

inline hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph,
                                     hipGraphExecUpdateResultInfo* outcome) {
  hipGraphNode_t node = nullptr;
  ::hipGraphExecUpdateResult result = ::hipGraphExecUpdateError;
  const hipError_t error = ::hipGraphExecUpdate(executable, graph, &node, &result);
  if (outcome != nullptr) *outcome = {static_cast<hipGraphExecUpdateResult>(result), node, nullptr};
  return error;
}

}  // namespace polygpu::port
