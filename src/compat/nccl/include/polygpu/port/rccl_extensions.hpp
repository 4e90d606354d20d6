// The collectives that RCCL adds to NCCL's, as groups of sends and receives.
#pragma once

#include <nccl.h>

#include <cstddef>

namespace polygpu::port::nccl {

inline std::size_t bytes_in(std::size_t count, ncclDataType_t type) {
  if (type == ncclInt64 || type == ncclUint64 || type == ncclFloat64) return 8 * count;
  if (type == ncclInt32 || type == ncclUint32 || type == ncclFloat32) return 4 * count;
  return type == ncclFloat16 || type == ncclBfloat16 ? 2 * count : count;
}

/// What goes to one rank, or comes from it, in elements of a buffer.
struct Share {
  bool exists;
  std::size_t first, count;
};

/// `sent` and `received` give the Share of each peer, from its rank and the caller's own.
template <class Sent, class Received>
ncclResult_t exchange_shares(const void* from, void* to, ncclDataType_t type, ncclComm_t comm,
                             cudaStream_t stream, Sent sent, Received received) {
  int ranks = 0, own = 0;
  ncclResult_t result = ncclCommCount(comm, &ranks);
  if (result == ncclSuccess) result = ncclCommUserRank(comm, &own);
  if (result == ncclSuccess) result = ncclGroupStart();
  if (result != ncclSuccess) return result;
  for (int peer = 0; peer < ranks && result == ncclSuccess; ++peer) {
    const Share out = sent(static_cast<std::size_t>(peer), own),
                in = received(static_cast<std::size_t>(peer), own);
    if (out.exists)
      result = ncclSend(static_cast<const char*>(from) + bytes_in(out.first, type), out.count, type, peer,
                        comm, stream);
    if (in.exists && result == ncclSuccess)
      result =
          ncclRecv(static_cast<char*>(to) + bytes_in(in.first, type), in.count, type, peer, comm, stream);
  }
  const ncclResult_t at_end = ncclGroupEnd();
  return result != ncclSuccess ? result : at_end;
}

/// A gather, or if `is_scatter` its reverse.
inline ncclResult_t exchange_with_root(bool is_scatter, const void* from, void* to, std::size_t count,
                                       ncclDataType_t type, int root, ncclComm_t comm, cudaStream_t stream) {
  int ranks = 0;
  if (ncclCommCount(comm, &ranks) != ncclSuccess || root < 0 || root >= ranks) return ncclInvalidArgument;
  const auto at_root = [=](std::size_t peer, int own) { return Share{own == root, peer * count, count}; };
  const auto at_each = [=](std::size_t peer, int) {
    return Share{peer == static_cast<std::size_t>(root), 0, count};
  };
  if (is_scatter) return exchange_shares(from, to, type, comm, stream, at_root, at_each);
  return exchange_shares(from, to, type, comm, stream, at_each, at_root);
}

}  // namespace polygpu::port::nccl

inline ncclResult_t ncclAllToAll(const void* from, void* to, std::size_t count, ncclDataType_t type,
                                 ncclComm_t comm, cudaStream_t stream) {
  const auto share = [=](std::size_t peer, int) {
    return polygpu::port::nccl::Share{true, peer * count, count};
  };
  return polygpu::port::nccl::exchange_shares(from, to, type, comm, stream, share, share);
}

inline ncclResult_t ncclAllToAllv(const void* from, const std::size_t sent_counts[],
                                  const std::size_t sent_firsts[], void* to,
                                  const std::size_t received_counts[], const std::size_t received_firsts[],
                                  ncclDataType_t type, ncclComm_t comm, cudaStream_t stream) {
  using polygpu::port::nccl::Share;
  return polygpu::port::nccl::exchange_shares(
      from, to, type, comm, stream,
      [=](std::size_t peer, int) { return Share{true, sent_firsts[peer], sent_counts[peer]}; },
      [=](std::size_t peer, int) { return Share{true, received_firsts[peer], received_counts[peer]}; });
}

#if NCCL_VERSION_CODE < NCCL_VERSION(2, 28, 0)
inline ncclResult_t ncclGather(const void* from, void* to, std::size_t count, ncclDataType_t type, int root,
                               ncclComm_t comm, cudaStream_t stream) {
  return polygpu::port::nccl::exchange_with_root(false, from, to, count, type, root, comm, stream);
}

inline ncclResult_t ncclScatter(const void* from, void* to, std::size_t count, ncclDataType_t type, int root,
                                ncclComm_t comm, cudaStream_t stream) {
  return polygpu::port::nccl::exchange_with_root(true, from, to, count, type, root, comm, stream);
}
#endif
