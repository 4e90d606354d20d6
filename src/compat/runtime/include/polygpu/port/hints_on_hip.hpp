// CUDA's hints that AMD GPUs have no use for, and that HIP lacks, refuses or has deprecated. They succeed,
// and change nothing. A function here takes the place of the vendor's.
#pragma once

#include <polygpu/port/unlike_types_on_hip.hpp>

#include <cstddef>

namespace polygpu::port {

inline hipError_t hipProfilerStart() { return hipSuccess; }
inline hipError_t hipProfilerStop() { return hipSuccess; }
inline hipError_t hipDeviceSetCacheConfig(hipFuncCache_t) { return hipSuccess; }
inline hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig) { return hipSuccess; }
inline hipError_t hipCtxResetPersistingL2Cache() { return hipSuccess; }

// ---- Limits

inline bool is_limit_of_cache(hipLimit_t limit) {
  return limit == hipLimitMaxL2FetchGranularity || limit == hipLimitPersistingL2CacheSize;
}

inline hipError_t hipDeviceSetLimit(hipLimit_t limit, std::size_t value) {
  if (is_limit_of_cache(limit)) return hipSuccess;
  return ::hipDeviceSetLimit(static_cast<::hipLimit_t>(limit), value);
}

inline hipError_t hipDeviceGetLimit(std::size_t* value, hipLimit_t limit) {
  if (!is_limit_of_cache(limit)) return ::hipDeviceGetLimit(value, static_cast<::hipLimit_t>(limit));
  if (value == nullptr) return hipErrorInvalidValue;
  *value = 0;
  return hipSuccess;
}

// ---- A stream's attributes

inline bool is_attribute_of_stream(hipLaunchAttributeID attribute) {
  return attribute == hipLaunchAttributeAccessPolicyWindow ||
         attribute == hipLaunchAttributeSynchronizationPolicy || attribute == hipLaunchAttributePriority;
}

inline hipError_t hipStreamSetAttribute(hipStream_t, hipLaunchAttributeID attribute,
                                        const hipLaunchAttributeValue* value) {
  return value != nullptr && is_attribute_of_stream(attribute) ? hipSuccess : hipErrorInvalidValue;
}

inline hipError_t hipStreamGetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
                                        hipLaunchAttributeValue* value) {
  if (value == nullptr || !is_attribute_of_stream(attribute)) return hipErrorInvalidValue;
  *value = {};
  if (attribute == hipLaunchAttributeSynchronizationPolicy) value->syncPolicy = hipSyncPolicyAuto;
  return attribute == hipLaunchAttributePriority ? hipStreamGetPriority(stream, &value->priority)
                                                 : hipSuccess;
}

inline hipError_t hipStreamCopyAttributes(hipStream_t, hipStream_t) { return hipSuccess; }

// ---- A kernel node's. HIP does take the two that are numbers.

inline bool is_hint_for_nvidia(hipLaunchAttributeID attribute) {
  return attribute == hipLaunchAttributeAccessPolicyWindow || attribute == hipLaunchAttributeClusterDimension;
}

inline bool is_number_of_node(hipLaunchAttributeID attribute) {
  return attribute == hipLaunchAttributeCooperative || attribute == hipLaunchAttributePriority;
}

inline hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                                 const hipLaunchAttributeValue* value) {
  if (value != nullptr && is_hint_for_nvidia(attribute)) return hipSuccess;
  if (value == nullptr || !is_number_of_node(attribute)) return hipErrorInvalidValue;
  ::hipLaunchAttributeValue theirs{};
  theirs.cooperative = value->cooperative;  // The priority has the same place in both unions.
  return ::hipGraphKernelNodeSetAttribute(node, static_cast<::hipLaunchAttributeID>(attribute), &theirs);
}

inline hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                                 hipLaunchAttributeValue* value) {
  if (value == nullptr) return hipErrorInvalidValue;
  *value = {};
  if (!is_number_of_node(attribute)) return is_hint_for_nvidia(attribute) ? hipSuccess : hipErrorInvalidValue;
  ::hipLaunchAttributeValue theirs{};
  const hipError_t error =
      ::hipGraphKernelNodeGetAttribute(node, static_cast<::hipLaunchAttributeID>(attribute), &theirs);
  value->cooperative = theirs.cooperative;
  return error;
}

inline hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t to, hipGraphNode_t from) {
  return ::hipGraphKernelNodeCopyAttributes(from, to);
}

}  // namespace polygpu::port
