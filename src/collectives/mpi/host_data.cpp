// The calls of Ranks that move the host's own data, of any length.
#include <algorithm>
#include <climits>

#include "collectives/mpi/ranks.hpp"

namespace polygpu::detail {

static_assert(sizeof(std::size_t) == sizeof(std::uint64_t), "sizes travel as MPI_UINT64_T");

std::vector<std::string> Ranks::all_gather(const char* what, const std::string& own) {
  const auto ranks = static_cast<std::size_t>(size_);
  Requests requests(*this);
  auto& sizes = requests.keep(std::vector<std::size_t>(ranks));
  check_mpi(MPI_Iallgather(&requests.keep(own.size()), 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, comm_,
                           requests.add()));
  requests.finish(what);

  // In rounds, since MPI's counts and offsets are ints.
  const std::size_t most_per_round = INT_MAX / ranks;
  std::vector<std::string> all(ranks);
  for (std::size_t first = 0; first < std::ranges::max(sizes); first += most_per_round) {
    Requests round(*this);
    auto& counts = round.keep(std::vector<int>());
    auto& offsets = round.keep(std::vector<int>());
    int total = 0;
    for (const std::size_t size : sizes) {
      offsets.push_back(total);
      total += counts.emplace_back(static_cast<int>(std::min(most_per_round, size - std::min(size, first))));
    }
    const std::string& sent = round.keep(own.substr(std::min(first, own.size()), most_per_round));
    std::string& received = round.keep(std::string(static_cast<std::size_t>(total), '\0'));
    check_mpi(MPI_Iallgatherv(sent.data(), static_cast<int>(sent.size()), MPI_BYTE, received.data(),
                              counts.data(), offsets.data(), MPI_BYTE, comm_, round.add()));
    round.finish(what);
    for (std::size_t rank = 0; rank < ranks; ++rank)
      all[rank].append(received, static_cast<std::size_t>(offsets[rank]),
                       static_cast<std::size_t>(counts[rank]));
  }
  return all;
}

std::vector<std::size_t> Ranks::all_to_all(const char* what, const std::vector<std::size_t>& numbers) {
  Requests requests(*this);
  auto& received = requests.keep(std::vector<std::size_t>(numbers.size()));
  check_mpi(MPI_Ialltoall(requests.keep(numbers).data(), 1, MPI_UINT64_T, received.data(), 1, MPI_UINT64_T,
                          comm_, requests.add()));
  requests.finish(what);
  return received;
}

std::vector<std::vector<std::size_t>> Ranks::all_to_all(const char* what,
                                                        const std::vector<std::vector<std::size_t>>& lists) {
  std::vector<std::size_t> sizes;
  for (const auto& list : lists) sizes.push_back(list.size());
  Requests requests(*this);
  auto& sent = requests.keep(lists);
  auto& received = requests.keep(std::vector<std::vector<std::size_t>>());
  for (const std::size_t size : all_to_all(what, sizes)) received.emplace_back(size);

  const auto start_in_pieces = [&](auto start, std::vector<std::size_t>& list, int peer) {
    constexpr std::size_t most_per_piece = INT_MAX / sizeof(std::size_t);
    for (std::size_t first = 0; first < list.size(); first += most_per_piece) {
      const auto count = static_cast<int>(std::min(most_per_piece, list.size() - first));
      check_mpi(start(&list[first], count, MPI_UINT64_T, peer, data, comm_, requests.add(peer)));
    }
  };
  for (int peer = 0; peer < size_; ++peer) {
    start_in_pieces(MPI_Irecv, received[static_cast<std::size_t>(peer)], peer);
    start_in_pieces(MPI_Isend, sent[static_cast<std::size_t>(peer)], peer);
  }
  requests.finish(what);
  return std::move(received);
}

}  // namespace polygpu::detail
