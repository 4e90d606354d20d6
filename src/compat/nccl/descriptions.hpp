// What a rank has called, as it tells the ranks that must have called the same.
#pragma once

#include <nccl.h>

#include <cstdint>
#include <string>

namespace polygpu::port::nccl {

enum class Routine : int { all_reduce, reduce, reduce_scatter, all_gather, broadcast, send, receive };

/// Stands for each operator that a program has made, whose numbers differ between ranks.
inline constexpr ncclRedOp_t premultiplied_sum = ncclNumOps;

struct Description {
  Routine routine = Routine::all_reduce;
  ncclDataType_t type = ncclInt8;
  std::uint64_t count = 0;
  ncclRedOp_t op = ncclSum;
  int root = 0;  ///< For a send or a receive, the peer.

  [[nodiscard]] bool reduces() const { return routine <= Routine::reduce_scatter; }
  [[nodiscard]] bool is_collective() const { return routine < Routine::send; }
  [[nodiscard]] bool has_root() const { return routine == Routine::reduce || routine == Routine::broadcast; }
  /// Of `count` elements.
  [[nodiscard]] std::size_t bytes() const;
};

const char* name_of(Routine routine);

/// "ncclReduce(4 float32, sum, root 0)"
std::string to_text(const Description& call);

/// Whether two ranks' calls go together. Where nothing is reduced, only the bytes count, and not the type.
bool match(const Description& one, const Description& other);

}  // namespace polygpu::port::nccl
