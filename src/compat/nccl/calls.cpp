// NCCL's functions, and the checks of their arguments.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "compat/nccl/groups.hpp"
#include "compat/nccl/refusal.hpp"

namespace polygpu::port::nccl {
namespace {

/// More than a machine can simulate, and few enough for a process's usual limit on open files.
constexpr int max_ranks = 256;

thread_local std::string last_cause;

template <class Body>
ncclResult_t run(const char* call, Body body) noexcept {
  Refusal refusal{};
  try {
    body();
    return ncclSuccess;
  } catch (Refusal& thrown) {
    refusal = std::move(thrown);
  } catch (const std::exception& error) {
    refusal = {ncclSystemError, error.what()};
  }
  std::fprintf(stderr, "polygpu: %s: %s\n", call, refusal.cause.c_str());
  last_cause = std::move(refusal.cause);
  spoil_group(refusal.result);
  return refusal.result;
}

template <class T>
T& output(T* place) {
  if (place == nullptr) refuse(ncclInvalidArgument, "a pointer is null");
  return *place;
}

void require_rank(const char* what, int rank, int ranks) {
  if (ranks > max_ranks) refuse(ncclInvalidArgument, "the simulator takes at most ", max_ranks, " ranks");
  if (rank < 0 || rank >= ranks)
    refuse(ncclInvalidArgument, "the ", what, " is ", rank, ", but there are ", ranks, " ranks");
}

void require_type(ncclDataType_t type) {
  if (type < 0 || type >= ncclNumTypes) refuse(ncclInvalidArgument, "there is no type ", int{type});
}

void init_rank(ncclComm_t* comm, int ranks, const ncclUniqueId& id, int rank) {
  output(comm) = nullptr;
  require_rank("rank", rank, ranks);
  int device = 0;
  check(cudaGetDevice(&device));
  add_to_group(std::make_unique<Joining>(*comm, name_in(id), rank, ranks, device));
}

Factor factor_of(const Communicator& communicator, const Description& call) {
  const auto found = communicator.factors.find(call.op);
  if (found == communicator.factors.end())
    refuse(ncclInvalidArgument, "the communicator has no operator ", int{call.op});
  if (found->second.type != call.type) refuse(ncclInvalidArgument, "the operator was made for another type");
  return found->second;
}

ncclResult_t operate(Description call, const void* from, void* to, ncclComm_t comm, cudaStream_t stream) {
  return run(name_of(call.routine), [&] {
    Operation operation{communicator_of(comm), call, from, to};
    const Communicator& communicator = *operation.communicator;
    require_type(call.type);
    require_rank(call.is_collective() ? "root" : "peer", call.root, communicator.size());
    if (call.count > INT64_MAX / sizeof(double) / max_ranks)
      refuse(ncclInvalidArgument, "no memory holds ", call.count, " elements");
    if (call.op < 0 || call.op >= ncclNumOps) {
      operation.factor = factor_of(communicator, call);
      operation.call.op = premultiplied_sum;
    }
    const OnDevice on_device(communicator.device);
    const int device = sim::device_of(stream);
    if (device < 0) refuse(ncclUnhandledCudaError, "the stream is none, or has been destroyed");
    if (device != communicator.device)
      refuse(ncclUnhandledCudaError, "the stream is on device ", device, ", and the communicator on device ",
             communicator.device);
    // NCCL leaves such a collective out, so the other ranks need not call it.
    if (call.count != 0 || !call.is_collective()) add_to_group(std::move(operation), stream);
  });
}

void end_communicator(ncclComm_t comm, bool aborts) {
  if (comm == nullptr) return;
  const auto communicator = communicator_of(comm);
  communicator->is_aborted = aborts;
  communicator->finish();
  remove_handle(comm);
}

}  // namespace
}  // namespace polygpu::port::nccl

using namespace polygpu::port::nccl;
using polygpu::sim::is_device_memory;

ncclResult_t ncclGetVersion(int* version) {
  return run(__func__, [&] { output(version) = NCCL_VERSION_CODE; });
}

const char* ncclGetErrorString(ncclResult_t result) {
  constexpr std::array texts{"no error",
                             "a call of the runtime failed",
                             "a call of the system failed",
                             "internal error",
                             "invalid argument",
                             "invalid usage",
                             "another rank has gone, or has not come",
                             "the operation is in progress"};
  return result >= 0 && result < ncclNumResults ? texts.at(static_cast<std::size_t>(result))
                                                : "unknown result";
}

const char* ncclGetLastError(ncclComm_t) { return last_cause.c_str(); }

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  return run(__func__, [&] { output(id) = make_id(); });
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank) {
  return run(__func__, [&] { init_rank(comm, ranks, id, rank); });
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank, ncclConfig_t*) {
  return run(__func__, [&] { init_rank(comm, ranks, id, rank); });
}

// All ranks have the same ids, and the first is enough.
ncclResult_t ncclCommInitRankScalable(ncclComm_t* comm, int ranks, int rank, int id_count, ncclUniqueId* ids,
                                      ncclConfig_t*) {
  return run(__func__, [&] {
    if (id_count <= 0) refuse(ncclInvalidArgument, "there is no id");
    init_rank(comm, ranks, output(ids), rank);
  });
}

ncclResult_t ncclCommInitAll(ncclComm_t* comms, int count, const int* devices) {
  return run(__func__, [&] {
    require_rank("first rank", 0, count);
    const std::string name = name_in(make_id());
    std::vector<std::unique_ptr<Joining>> joinings;
    for (int rank = 0; rank < count; ++rank) {
      const int device = devices != nullptr ? devices[rank] : rank;
      const OnDevice if_it_exists(device);
      joinings.push_back(std::make_unique<Joining>((&output(comms))[rank], name, rank, count, device));
    }
    join_all(std::move(joinings));
  });
}

ncclResult_t ncclCommSplit(ncclComm_t comm, int color, int key, ncclComm_t* part, ncclConfig_t*) {
  return run(__func__, [&] {
    auto parent = communicator_of(comm);
    output(part) = nullptr;
    add_to_group(std::make_unique<Joining>(*part, std::move(parent), color, key));
  });
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) {
  return run(__func__, [&] { communicator_of(comm)->finish(); });
}

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  return run(__func__, [&] { end_communicator(comm, false); });
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  return run(__func__, [&] { end_communicator(comm, true); });
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* error) {
  return run(__func__, [&] { output(error) = communicator_of(comm)->async_error; });
}

ncclResult_t ncclCommCount(ncclComm_t comm, int* ranks) {
  return run(__func__, [&] { output(ranks) = communicator_of(comm)->size(); });
}

ncclResult_t ncclCommCuDevice(ncclComm_t comm, int* device) {
  return run(__func__, [&] { output(device) = communicator_of(comm)->device; });
}

ncclResult_t ncclCommUserRank(ncclComm_t comm, int* rank) {
  return run(__func__, [&] { output(rank) = communicator_of(comm)->rank; });
}

ncclResult_t ncclMemAlloc(void** memory, std::size_t bytes) {
  return run(__func__, [&] { check(cudaMalloc(memory, bytes)); });
}

ncclResult_t ncclMemFree(void* memory) {
  return run(__func__, [&] { check(cudaFree(memory)); });
}

// Registering only lets NCCL copy less.
ncclResult_t ncclCommRegister(ncclComm_t comm, void* memory, std::size_t, void** registration) {
  return run(__func__, [&] {
    communicator_of(comm);
    output(registration) = memory;
  });
}

ncclResult_t ncclCommDeregister(ncclComm_t comm, void*) {
  return run(__func__, [&] { communicator_of(comm); });
}

ncclResult_t ncclRedOpCreatePreMulSum(ncclRedOp_t* op, void* factor, ncclDataType_t type,
                                      ncclScalarResidence_t where, ncclComm_t comm) {
  return run(__func__, [&] {
    auto& factors = communicator_of(comm)->factors;
    require_type(type);
    Factor made{type, &output(static_cast<std::byte*>(factor))};
    if (where == ncclScalarHostImmediate) {
      if (is_device_memory(factor))
        refuse(ncclInvalidArgument, "the factor is in device memory, but is said to be on the host");
      std::memcpy(made.from_host.data(), std::exchange(made.on_device, nullptr),
                  Description{.type = type, .count = 1}.bytes());
    }
    output(op) = static_cast<ncclRedOp_t>(factors.empty() ? ncclNumOps : factors.rbegin()->first + 1);
    factors.emplace(*op, made);
  });
}

ncclResult_t ncclRedOpDestroy(ncclRedOp_t op, ncclComm_t comm) {
  return run(__func__, [&] {
    if (communicator_of(comm)->factors.erase(op) == 0)
      refuse(ncclInvalidArgument, "the communicator has made no operator ", int{op});
  });
}

ncclResult_t ncclGroupStart() { return run(__func__, start_group); }
ncclResult_t ncclGroupEnd() { return run(__func__, end_group); }

ncclResult_t ncclAllReduce(const void* from, void* to, std::size_t count, ncclDataType_t type, ncclRedOp_t op,
                           ncclComm_t comm, cudaStream_t stream) {
  return operate({Routine::all_reduce, type, count, op}, from, to, comm, stream);
}

ncclResult_t ncclReduce(const void* from, void* to, std::size_t count, ncclDataType_t type, ncclRedOp_t op,
                        int root, ncclComm_t comm, cudaStream_t stream) {
  return operate({Routine::reduce, type, count, op, root}, from, to, comm, stream);
}

ncclResult_t ncclReduceScatter(const void* from, void* to, std::size_t count, ncclDataType_t type,
                               ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  return operate({Routine::reduce_scatter, type, count, op}, from, to, comm, stream);
}

ncclResult_t ncclAllGather(const void* from, void* to, std::size_t count, ncclDataType_t type,
                           ncclComm_t comm, cudaStream_t stream) {
  return operate({Routine::all_gather, type, count}, from, to, comm, stream);
}

ncclResult_t ncclBroadcast(const void* from, void* to, std::size_t count, ncclDataType_t type, int root,
                           ncclComm_t comm, cudaStream_t stream) {
  return operate({.routine = Routine::broadcast, .type = type, .count = count, .root = root}, from, to, comm,
                 stream);
}

ncclResult_t ncclBcast(void* memory, std::size_t count, ncclDataType_t type, int root, ncclComm_t comm,
                       cudaStream_t stream) {
  return ncclBroadcast(memory, memory, count, type, root, comm, stream);
}

ncclResult_t ncclSend(const void* from, std::size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return operate({.routine = Routine::send, .type = type, .count = count, .root = peer}, from, nullptr, comm,
                 stream);
}

ncclResult_t ncclRecv(void* to, std::size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return operate({.routine = Routine::receive, .type = type, .count = count, .root = peer}, nullptr, to, comm,
                 stream);
}
