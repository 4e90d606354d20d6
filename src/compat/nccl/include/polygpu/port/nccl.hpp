// The simulator's NCCL, which is its RCCL too.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_runtime.h>

#include <climits>
#include <cstddef>

#define NCCL_MAJOR 2
#define NCCL_MINOR 26
#define NCCL_PATCH 0
#define NCCL_SUFFIX ""
// Up to 2.8, the minor number had one digit.
#define NCCL_VERSION(major, minor, patch) \
  ((major) * ((major) <= 2 && (minor) <= 8 ? 1000 : 10000) + (minor) * 100 + (patch))
#define NCCL_VERSION_CODE NCCL_VERSION(NCCL_MAJOR, NCCL_MINOR, NCCL_PATCH)

#define NCCL_COMM_NULL nullptr
#define NCCL_UNIQUE_ID_BYTES 128
#define NCCL_SPLIT_NOCOLOR (-1)
#define NCCL_CONFIG_UNDEF_INT INT_MIN
#define NCCL_CONFIG_UNDEF_PTR nullptr
#define NCCL_CONFIG_INITIALIZER \
  ncclConfig_t {}

using ncclComm_t = struct ncclComm*;

struct ncclUniqueId {
  char internal[NCCL_UNIQUE_ID_BYTES];
};

enum ncclResult_t : int {
  ncclSuccess,
  ncclUnhandledCudaError,
  ncclSystemError,
  ncclInternalError,
  ncclInvalidArgument,
  ncclInvalidUsage,
  ncclRemoteError,
  ncclInProgress,
  ncclNumResults
};

enum ncclRedOp_t : int { ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg, ncclNumOps, ncclMaxRedOp = INT_MAX };

enum ncclDataType_t : int {
  ncclInt8,
  ncclUint8,
  ncclInt32,
  ncclUint32,
  ncclInt64,
  ncclUint64,
  ncclFloat16,
  ncclFloat32,
  ncclFloat64,
  ncclBfloat16,
  ncclFloat8e4m3,
  ncclFloat8e5m2,
  ncclNumTypes,
  ncclChar = ncclInt8,
  ncclInt = ncclInt32,
  ncclHalf = ncclFloat16,
  ncclFloat = ncclFloat32,
  ncclDouble = ncclFloat64
};

enum ncclScalarResidence_t : int { ncclScalarDevice, ncclScalarHostImmediate };

/// None of these changes anything here. A call that need not block still does.
struct ncclConfig_t {
  std::size_t size = sizeof(ncclConfig_t);
  unsigned magic = 0xcafebeef;
  unsigned version = NCCL_VERSION_CODE;
  int blocking = NCCL_CONFIG_UNDEF_INT;
  int cgaClusterSize = NCCL_CONFIG_UNDEF_INT;
  int minCTAs = NCCL_CONFIG_UNDEF_INT;
  int maxCTAs = NCCL_CONFIG_UNDEF_INT;
  const char* netName = NCCL_CONFIG_UNDEF_PTR;
  int splitShare = NCCL_CONFIG_UNDEF_INT;
  int trafficClass = NCCL_CONFIG_UNDEF_INT;
};

// Programs declare some of these again. The symbols have our prefix, so that a process may hold NCCL as well.
#define PG_NCCL(Result, name, parameters) extern "C" Result name parameters __asm__("polygpu_" #name);
// clang-format off
PG_NCCL(ncclResult_t, ncclGetVersion, (int* version))
PG_NCCL(const char*, ncclGetErrorString, (ncclResult_t result))
PG_NCCL(const char*, ncclGetLastError, (ncclComm_t comm))

PG_NCCL(ncclResult_t, ncclGetUniqueId, (ncclUniqueId* id))
PG_NCCL(ncclResult_t, ncclCommInitRank, (ncclComm_t* comm, int ranks, ncclUniqueId id, int rank))
PG_NCCL(ncclResult_t, ncclCommInitRankConfig, (ncclComm_t* comm, int ranks, ncclUniqueId id, int rank, ncclConfig_t* config))
PG_NCCL(ncclResult_t, ncclCommInitRankScalable, (ncclComm_t* comm, int ranks, int rank, int id_count, ncclUniqueId* ids, ncclConfig_t* config))
PG_NCCL(ncclResult_t, ncclCommInitAll, (ncclComm_t* comms, int count, const int* devices))
PG_NCCL(ncclResult_t, ncclCommSplit, (ncclComm_t comm, int color, int key, ncclComm_t* part, ncclConfig_t* config))
PG_NCCL(ncclResult_t, ncclCommFinalize, (ncclComm_t comm))
PG_NCCL(ncclResult_t, ncclCommDestroy, (ncclComm_t comm))
PG_NCCL(ncclResult_t, ncclCommAbort, (ncclComm_t comm))
PG_NCCL(ncclResult_t, ncclCommGetAsyncError, (ncclComm_t comm, ncclResult_t* error))
PG_NCCL(ncclResult_t, ncclCommCount, (ncclComm_t comm, int* ranks))
PG_NCCL(ncclResult_t, ncclCommCuDevice, (ncclComm_t comm, int* device))
PG_NCCL(ncclResult_t, ncclCommUserRank, (ncclComm_t comm, int* rank))

PG_NCCL(ncclResult_t, ncclMemAlloc, (void** memory, std::size_t bytes))
PG_NCCL(ncclResult_t, ncclMemFree, (void* memory))
PG_NCCL(ncclResult_t, ncclCommRegister, (ncclComm_t comm, void* memory, std::size_t bytes, void** registration))
PG_NCCL(ncclResult_t, ncclCommDeregister, (ncclComm_t comm, void* registration))
PG_NCCL(ncclResult_t, ncclRedOpCreatePreMulSum, (ncclRedOp_t* op, void* factor, ncclDataType_t type, ncclScalarResidence_t where, ncclComm_t comm))
PG_NCCL(ncclResult_t, ncclRedOpDestroy, (ncclRedOp_t op, ncclComm_t comm))

PG_NCCL(ncclResult_t, ncclGroupStart, ())
PG_NCCL(ncclResult_t, ncclGroupEnd, ())

PG_NCCL(ncclResult_t, ncclAllReduce, (const void* from, void* to, std::size_t count, ncclDataType_t type, ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream))
PG_NCCL(ncclResult_t, ncclReduce, (const void* from, void* to, std::size_t count, ncclDataType_t type, ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream))
PG_NCCL(ncclResult_t, ncclReduceScatter, (const void* from, void* to, std::size_t count, ncclDataType_t type, ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream))
PG_NCCL(ncclResult_t, ncclAllGather, (const void* from, void* to, std::size_t count, ncclDataType_t type, ncclComm_t comm, cudaStream_t stream))
PG_NCCL(ncclResult_t, ncclBroadcast, (const void* from, void* to, std::size_t count, ncclDataType_t type, int root, ncclComm_t comm, cudaStream_t stream))
PG_NCCL(ncclResult_t, ncclBcast, (void* memory, std::size_t count, ncclDataType_t type, int root, ncclComm_t comm, cudaStream_t stream))
PG_NCCL(ncclResult_t, ncclSend, (const void* from, std::size_t count, ncclDataType_t type, int peer, ncclComm_t comm, cudaStream_t stream))
PG_NCCL(ncclResult_t, ncclRecv, (void* to, std::size_t count, ncclDataType_t type, int peer, ncclComm_t comm, cudaStream_t stream))
// clang-format on
#undef PG_NCCL
