// Uses the names that CUDA and HIP share, in functions that are linked but never run. It is included inside a
// namespace, where NAME(cuda, hip) picks a dialect's spelling and IN_CUDA and IN_HIP keep or drop a row.

#define BOTH(name) NAME(name, name)

template <class... Values>
void use(const Values&...) {}

// ---- The rows of names.inc

#define PG_CUDA_ONLY IN_CUDA
#define PG_HIP_ONLY IN_HIP
#define PG_TYPE(cuda, hip) using cuda = NAME(cuda, hip);
#define PG_ENUM PG_TYPE
#include <polygpu/backend/names.inc>

void use_constants() {
#define PG_CUDA_ONLY IN_CUDA
#define PG_HIP_ONLY IN_HIP
#define PG_ENUMERATOR(cuda, hip, ...) use(NAME(cuda, hip));
#define PG_FLAG PG_ENUMERATOR
#define PG_ERROR PG_ENUMERATOR
#define PG_ATTRIBUTE PG_ENUMERATOR
#include <polygpu/backend/names.inc>
}

#define PG_CUDA_ONLY IN_CUDA
#define PG_HIP_ONLY IN_HIP
#define PG_T(name) name
#define PG_CALL(cuda, hip, parameters, arguments) \
  Error_t call_##hip parameters { return NAME(cuda, hip) arguments; }
#include <polygpu/backend/names.inc>

// ---- The functions that its rows leave to be written by hand

__global__ void kernel(int) {}

struct SharedBytes {
  __host__ __device__ std::size_t operator()(int threads) const { return threads * sizeof(int); }
};

void call_by_hand(int* number, Graph_t graph, GraphExec_t* executable) {
  NAME(DeviceProp, DeviceProp_t) properties;
  NAME(PointerAttributes, PointerAttribute_t) attributes;
  use(BOTH(GetErrorName)(BOTH(GetLastError)()), BOTH(GetErrorString)(BOTH(PeekAtLastError)()));
  use(BOTH(GetDeviceProperties)(&properties, 0), BOTH(PointerGetAttributes)(&attributes, number));
  use(BOTH(ChooseDevice)(number, &properties));
  use(BOTH(StreamSynchronize)(BOTH(StreamPerThread)), BOTH(StreamSynchronize)(BOTH(StreamLegacy)));
  use(BOTH(OccupancyMaxPotentialBlockSize)(number, number, kernel));
  use(BOTH(OccupancyMaxPotentialBlockSizeVariableSMem)(number, number, kernel, SharedBytes{}));
  use(BOTH(GraphInstantiate)(executable, graph, nullptr, nullptr, 0));
  kernel<<<1, 1>>>(0);
}

void call_by_hand(int* number, std::size_t* bytes, BOTH(Memcpy3DPeerParms)* box, Stream_t stream) {
  use(BOTH(OccupancyMaxPotentialBlockSizeWithFlags)(number, number, kernel, 0, 0, 0));
  use(BOTH(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)(number, number, kernel, SharedBytes{}, 0, 0));
  use(BOTH(OccupancyAvailableDynamicSMemPerBlock)(bytes, kernel, 1, 1));
  use(BOTH(Memcpy3DPeer)(box), BOTH(Memcpy3DPeerAsync)(box, stream));
}

void call_by_hand(GraphExec_t executable, Graph_t graph, GraphNode_t node, Memcpy3DParms* copy, GraphNodeParams* any) {
  GraphExecUpdateResult result{};
  use(BOTH(GraphExecUpdate)(executable, graph, &node, &result));
  use(BOTH(GraphAddMemcpyNode)(&node, graph, nullptr, 0, copy), BOTH(GraphMemcpyNodeSetParams)(node, copy));
  use(BOTH(GraphExecMemcpyNodeSetParams)(executable, node, copy), BOTH(GraphAddNode)(&node, graph, nullptr, 0, any));
  use(BOTH(GraphNodeSetParams)(node, any), BOTH(GraphExecNodeSetParams)(executable, node, any));
}

// ---- BLAS

template <class Real, class Gemm, class BatchedGemm>
void call_gemms(BLAS(Handle_t) handle, Real* x, Gemm gemm, BatchedGemm batched_gemm) {
  const BLAS(Operation_t) plain = BLAS_CONSTANT(OP_N);
  use(gemm(handle, plain, plain, 1, 1, 1, x, x, 1, x, 1, x, x, 1));
  use(batched_gemm(handle, plain, plain, 1, 1, 1, x, x, 1, 1, x, 1, 1, x, x, 1, 1, 1));
}

void call_blas(Stream_t stream, float* x, double* doubles, Half* halves) {
  BLAS(Handle_t) handle{};
  use(BLAS(Create)(&handle), BLAS(SetStream)(handle, stream), BLAS(GetStream)(handle, &stream));
  use(BLAS(SetMathMode)(handle, BLAS_CONSTANT(DEFAULT_MATH)));
  use(BLAS(SetPointerMode)(handle, BLAS_CONSTANT(POINTER_MODE_HOST)));
  use(BLAS(SetMatrix)(1, 1, 4, x, 1, x, 1), BLAS(GetMatrix)(1, 1, 4, x, 1, x, 1));
  use(BLAS(SetVector)(1, 4, x, 1, x, 1), BLAS(GetVector)(1, 4, x, 1, x, 1));
  call_gemms(handle, x, BLAS(Sgemm), BLAS(SgemmStridedBatched));
  call_gemms(handle, doubles, BLAS(Dgemm), BLAS(DgemmStridedBatched));
  call_gemms(handle, halves, BLAS(Hgemm), BLAS(HgemmStridedBatched));

  const BLAS(Operation_t) plain = BLAS_CONSTANT(OP_N);
  const BLAS(ComputeType_t) compute = BLAS_CONSTANT(COMPUTE_32F);
  const BLAS(GemmAlgo_t) algorithm = BLAS_CONSTANT(GEMM_DEFAULT);
  use(BLAS(GemmEx)(handle, plain, plain, 1, 1, 1, x, x, real, 1, x, real, 1, x, x, real, 1, compute, algorithm));
  use(BLAS(GemmStridedBatchedEx)(handle, plain, plain, 1, 1, 1, x, x, real, 1, 1, x, real, 1, 1, x, x, real, 1, 1, 1,
                                 compute, algorithm));
  use(BLAS(Destroy)(handle));
}

// ---- NCCL or RCCL

#ifdef POLYGPU_PORT_HAS_COLLECTIVES
void call_collectives(Stream_t stream, float* x) {
  ncclComm_t communicator{};
  use(ncclCommInitAll(&communicator, 1, nullptr));
  use(ncclGetErrorString(ncclAllReduce(x, x, 1, ncclFloat, ncclSum, communicator, stream)));
  use(ncclCommDestroy(communicator));
}
#endif
