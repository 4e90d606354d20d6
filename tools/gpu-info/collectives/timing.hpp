// Timing collectives as nccl-tests does. All ranks make the same calls, and get the same answers.
#pragma once

#include <polygpu/communicator.hpp>

#include <cstdint>
#include <string>
#include <vector>

enum class Collective : std::uint8_t {
  all_reduce,
  all_gather,
  reduce_scatter,
  all_to_all,
  broadcast,
  reduce
};

struct CollectiveTime {
  /// Of the larger of a rank's two buffers. It is what was asked for, rounded down to equal parts of whole
  /// floats.
  std::size_t bytes;
  double seconds;  ///< For one call among several that are queued back to back, averaged over the processes.
};

/// Throws, naming the ranks, if a result is wrong.
CollectiveTime time_collective(polygpu::Communicator& communicator, Collective collective, std::size_t bytes,
                               std::size_t iterations);

/// The least size that leaves each rank something to send.
std::size_t least_bytes_of(Collective collective, std::size_t ranks);

/// What turns bytes a second into the bus bandwidth, which can be held against a link's speed whatever the
/// number of ranks.
inline double bus_factor(Collective collective, std::size_t ranks) {
  const double others_share = static_cast<double>(ranks - 1) / static_cast<double>(ranks);
  if (collective == Collective::broadcast || collective == Collective::reduce) return 1;
  return collective == Collective::all_reduce ? 2 * others_share : others_share;
}

struct RankSpeed {
  std::string host;
  int device;
  double bytes_per_second;  ///< Each way, with the best of its partners. 0 if it had none.
  double share_of_median;
  bool is_odd;
};

/// In a collective, all wait for the slowest and take equally long. So this times exchanges between pairs of
/// processes: a rank is the odd one out if it is slow with every partner.
std::vector<RankSpeed> compare_ranks(polygpu::Communicator& communicator, std::size_t bytes);
