// The collectives that only RCCL has.
#include <rccl/rccl.h>

#include "ranks.hpp"

bool try_rccl_extensions(const std::vector<Rank>& ranks) {
  const int size = ranks.front().size, root = size - 1;
  bool is_right = true;
  // Rank r holds 100 r + i at the index i. `expected` gives what it must then have at an index, where -1 is
  // untouched.
  const auto attempt = [&](auto call, auto expected) {
    for (const Rank& rank : ranks) {
      rank.give(values_of(size, [&](int i) { return 100 * rank.number + i; }));
      CHECK(cudaMemsetAsync(rank.out, 0xff, Rank::buffer_bytes, rank.stream));
    }
    for_all(ranks, call);
    for (const Rank& rank : ranks)
      is_right = rank.result<int>(size) == values_of(size, [&](int i) { return expected(rank.number, i); }) &&
                 is_right;
  };
  attempt(
      [](const Rank& rank) { return ncclAllToAll(rank.in, rank.out, 1, ncclInt, rank.comm, rank.stream); },
      [](int rank, int i) { return 100 * i + rank; });
  attempt(
      [&](const Rank& rank) {
        return ncclGather(rank.in, rank.out, 1, ncclInt, root, rank.comm, rank.stream);
      },
      [&](int rank, int i) { return rank == root ? 100 * i : -1; });
  attempt(
      [&](const Rank& rank) {
        return ncclScatter(rank.in, rank.out, 1, ncclInt, root, rank.comm, rank.stream);
      },
      [&](int rank, int i) { return i == 0 ? 100 * root + rank : -1; });
  const auto ones = values_of<std::size_t>(size, [](int) { return 1; });
  const auto forward = values_of<std::size_t>(size, [](int i) { return i; }),
             backward = values_of<std::size_t>(size, [&](int i) { return root - i; });
  attempt(
      [&](const Rank& rank) {
        return ncclAllToAllv(rank.in, ones.data(), forward.data(), rank.out, ones.data(), backward.data(),
                             ncclInt, rank.comm, rank.stream);
      },
      [&](int rank, int i) { return 100 * (root - i) + rank; });
  return is_right;
}
