// The seam's collectives. NCCL and RCCL have the same functions and numbers, and are loaded at run time.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "seam/backend.hpp"

namespace polygpu::backend::nccl {

using Comm = struct OpaqueComm*;

struct UniqueId {
  std::array<char, 128> bytes;
};

enum class Result : int { success = 0, invalid_usage = 5 };
enum class Operator : int { sum, product, max, min, average };
enum class Type : int { int8, uint8, int32, uint32, int64, uint64, float16, float32, float64, bfloat16 };

// clang-format off
/// X(our name, the library's, result, parameters)
#define POLYGPU_NCCL_FUNCTIONS(X) \
  X(get_version, ncclGetVersion, Result, (int*)) \
  X(get_error_string, ncclGetErrorString, const char*, (Result)) \
  X(get_unique_id, ncclGetUniqueId, Result, (UniqueId*)) \
  X(init_rank, ncclCommInitRank, Result, (Comm*, int ranks, UniqueId, int rank)) \
  X(init_all, ncclCommInitAll, Result, (Comm*, int count, const Ordinal*)) \
  X(destroy, ncclCommDestroy, Result, (Comm)) \
  X(abort, ncclCommAbort, Result, (Comm)) \
  X(get_async_error, ncclCommGetAsyncError, Result, (Comm, Result*)) \
  X(group_start, ncclGroupStart, Result, ()) \
  X(group_end, ncclGroupEnd, Result, ()) \
  X(all_reduce, ncclAllReduce, Result, (const void*, void*, std::size_t, Type, Operator, Comm, Stream)) \
  X(reduce, ncclReduce, Result, (const void*, void*, std::size_t, Type, Operator, int root, Comm, Stream)) \
  X(broadcast, ncclBroadcast, Result, (const void*, void*, std::size_t, Type, int root, Comm, Stream)) \
  X(all_gather, ncclAllGather, Result, (const void*, void*, std::size_t, Type, Comm, Stream)) \
  X(reduce_scatter, ncclReduceScatter, Result, (const void*, void*, std::size_t, Type, Operator, Comm, Stream)) \
  X(send, ncclSend, Result, (const void*, std::size_t, Type, int peer, Comm, Stream)) \
  X(receive, ncclRecv, Result, (void*, std::size_t, Type, int peer, Comm, Stream))
// clang-format on

/// The loaded library's functions. It never changes, so any thread may use it.
struct Library {
  std::string_view name;
  const char* problem = nullptr;  ///< Why it cannot be used, if it cannot.

#define POLYGPU_NCCL_POINTER(ours, theirs, result, parameters) result(*ours) parameters = nullptr;
  POLYGPU_NCCL_FUNCTIONS(POLYGPU_NCCL_POINTER)
#undef POLYGPU_NCCL_POINTER
};

/// Loads it at the first call.
const Library& library();

}  // namespace polygpu::backend::nccl
