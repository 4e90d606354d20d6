// Part of names.inc: the types of which HIP lacks some members, or has them in another order. CUDA code on ROCm gets
// them as they stand here, and graphs_on_hip.hpp converts.

PG_SECTION("Types whose members differ")
#if PG_SINCE_ROCM(5, 2)
PG_ENUM(Limit, Limit_t)
PG_ENUMERATOR(LimitStackSize, LimitStackSize, 0)
PG_ENUMERATOR(LimitPrintfFifoSize, LimitPrintfFifoSize, 1)
PG_ENUMERATOR(LimitMallocHeapSize, LimitMallocHeapSize, 2)
PG_CUDA_ONLY(PG_ENUMERATOR(LimitMaxL2FetchGranularity, LimitMaxL2FetchGranularity, 5))
PG_CUDA_ONLY(PG_ENUMERATOR(LimitPersistingL2CacheSize, LimitPersistingL2CacheSize, 6))
PG_END_ENUM()
PG_ENUM(GraphExecUpdateResult, GraphExecUpdateResult)
PG_ENUMERATOR(GraphExecUpdateSuccess, GraphExecUpdateSuccess, 0)
PG_ENUMERATOR(GraphExecUpdateError, GraphExecUpdateError, 1)
PG_ENUMERATOR(GraphExecUpdateErrorTopologyChanged, GraphExecUpdateErrorTopologyChanged, 2)
PG_ENUMERATOR(GraphExecUpdateErrorNodeTypeChanged, GraphExecUpdateErrorNodeTypeChanged, 3)
PG_ENUMERATOR(GraphExecUpdateErrorFunctionChanged, GraphExecUpdateErrorFunctionChanged, 4)
PG_ENUMERATOR(GraphExecUpdateErrorParametersChanged, GraphExecUpdateErrorParametersChanged, 5)
PG_ENUMERATOR(GraphExecUpdateErrorNotSupported, GraphExecUpdateErrorNotSupported, 6)
PG_ENUMERATOR(GraphExecUpdateErrorUnsupportedFunctionChange, GraphExecUpdateErrorUnsupportedFunctionChange, 7)
PG_CUDA_ONLY(PG_ENUMERATOR(GraphExecUpdateErrorAttributesChanged, GraphExecUpdateErrorAttributesChanged, 8))
PG_END_ENUM()
PG_CUDA_ONLY(PG_STRUCT(GraphExecUpdateResultInfo, GraphExecUpdateResultInfo, PG_T(GraphExecUpdateResult) result; PG_T(GraphNode_t) errorNode; PG_T(GraphNode_t) errorFromNode;))
PG_STRUCT(KernelNodeParams, KernelNodeParams, void* func; dim3 gridDim; dim3 blockDim; unsigned sharedMemBytes; void** kernelParams; void** extra;)
PG_STRUCT(MemsetParams, MemsetParams, void* dst; std::size_t pitch; unsigned value; unsigned elementSize; std::size_t width; std::size_t height;)
PG_STRUCT(AccessPolicyWindow, AccessPolicyWindow, void* base_ptr; std::size_t num_bytes; float hitRatio; PG_T(AccessProperty) hitProp; PG_T(AccessProperty) missProp;)
#endif

#if PG_SINCE_ROCM(7, 1)
PG_ENUM(SynchronizationPolicy, SynchronizationPolicy)
PG_ENUMERATOR(SyncPolicyAuto, SyncPolicyAuto, 1)
PG_ENUMERATOR(SyncPolicySpin, SyncPolicySpin, 2)
PG_ENUMERATOR(SyncPolicyYield, SyncPolicyYield, 3)
PG_ENUMERATOR(SyncPolicyBlockingSync, SyncPolicyBlockingSync, 4)
PG_END_ENUM()
#endif

#if PG_SINCE_ROCM(6, 2)
PG_ENUM(LaunchAttributeID, LaunchAttributeID)
PG_CUDA_ONLY(PG_ENUMERATOR(LaunchAttributeIgnore, LaunchAttributeIgnore, 0))
PG_ENUMERATOR(LaunchAttributeAccessPolicyWindow, LaunchAttributeAccessPolicyWindow, 1)
PG_ENUMERATOR(LaunchAttributeCooperative, LaunchAttributeCooperative, 2)
PG_ENUMERATOR(LaunchAttributeSynchronizationPolicy, LaunchAttributeSynchronizationPolicy, 3)
PG_CUDA_ONLY(PG_ENUMERATOR(LaunchAttributeClusterDimension, LaunchAttributeClusterDimension, 4))
PG_CUDA_ONLY(PG_ENUMERATOR(LaunchAttributeProgrammaticStreamSerialization, LaunchAttributeProgrammaticStreamSerialization, 6))
PG_CUDA_ONLY(PG_ENUMERATOR(LaunchAttributeProgrammaticEvent, LaunchAttributeProgrammaticEvent, 7))
PG_ENUMERATOR(LaunchAttributePriority, LaunchAttributePriority, 8)
PG_END_ENUM()
PG_UNION(LaunchAttributeValue, LaunchAttributeValue, char pad[64]; PG_T(AccessPolicyWindow) accessPolicyWindow; int cooperative; PG_T(SynchronizationPolicy) syncPolicy; struct { unsigned x, y, z; } clusterDim; int programmaticStreamSerializationAllowed; struct { PG_T(Event_t) event; int flags; int triggerAtBlockStart; } programmaticEvent; int priority;)
PG_STRUCT(GraphInstantiateParams, GraphInstantiateParams, unsigned long long flags; PG_T(Stream_t) uploadStream; PG_T(GraphNode_t) errNode_out; PG_T(GraphInstantiateResult) result_out;)
#endif

#if PG_SINCE_ROCM(6, 1) && PG_SINCE_CUDA_12_3
PG_STRUCT(GraphNodeParams, GraphNodeParams, PG_T(GraphNodeType) type; int reserved0[3]; union { long long reserved1[29]; PG_T(KernelNodeParams) kernel; PG_T(MemcpyNodeParams) memcpy; PG_T(MemsetParams) memset; PG_T(HostNodeParams) host; PG_T(ChildGraphNodeParams) graph; PG_T(EventWaitNodeParams) eventWait; PG_T(EventRecordNodeParams) eventRecord; PG_T(MemAllocNodeParams) alloc; PG_T(MemFreeNodeParams) free; }; long long reserved2;)
#endif

#if PG_SINCE_ROCM(6, 2) && PG_SINCE_CUDA_12_3
PG_STRUCT(GraphEdgeData, GraphEdgeData, unsigned char from_port, to_port, type, reserved[5];)
#endif
