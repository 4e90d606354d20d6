#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>

#include <algorithm>

#include "gpu-info/collectives/timing.hpp"
#include "gpu-info/commands.hpp"
#include "gpu-info/job.hpp"

namespace {

constexpr std::size_t most_partners = 8;
constexpr int exchanges_with_a_partner = 6;
// The ranks of a simulated job compete for the CPU, and so need more room.
constexpr double least_share_of_median = 0.6;
constexpr double least_simulated_share = 0.35;
// The best of several sweeps counts, and they go on while a rank seems slow.
constexpr int least_sweeps = 3;
constexpr int most_sweeps = 8;

/// The best speed of this rank with any of some partners. In round r, two ranks are partners if their numbers
/// add up to r, so each has at most one, and the rounds are spread so that some are on other hosts.
double sweep_partners(pg::Communicator& communicator, std::size_t bytes,
                      const std::vector<std::string>& hosts) {
  const std::size_t ranks = communicator.size();
  const std::size_t own = communicator.rank();
  const bool has_one_host = std::ranges::count(hosts, hosts.front()) == std::ssize(hosts);
  pg::DeviceBuffer<float> outgoing(communicator.stream(), bytes / sizeof(float));
  pg::DeviceBuffer<float> incoming(communicator.stream(), outgoing.size());
  pg::fill(communicator.stream(), outgoing, 1);
  double best = 0;
  const std::size_t rounds = std::min(ranks, most_partners);
  for (std::size_t round = 0; round < rounds; ++round) {
    job::all_gather("");
    const std::size_t partner = (round * ranks / rounds + ranks - own) % ranks;
    // A fast link within the host would hide a slow network card.
    if (partner == own || (!has_one_host && hosts[partner] == hosts[own])) continue;
    // The exchanges are timed together, since one by itself may find its data already waiting.
    const auto exchange = [&] {
      communicator.send_and_receive({{outgoing, partner}}, {{incoming, partner}});
    };
    exchange();
    communicator.synchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int count = 0; count < exchanges_with_a_partner; ++count) exchange();
    communicator.synchronize();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best =
        std::max(best, exchanges_with_a_partner * static_cast<double>(outgoing.size_bytes()) / time.count());
  }
  return best;
}

void mark_odd_ranks(std::vector<RankSpeed>& ranks) {
  std::vector<double> speeds;
  for (const RankSpeed& rank : ranks) {
    if (rank.bytes_per_second > 0) speeds.push_back(rank.bytes_per_second);
  }
  if (speeds.empty()) return;
  std::ranges::sort(speeds);
  for (RankSpeed& rank : ranks) {
    rank.share_of_median = rank.bytes_per_second / speeds[speeds.size() / 2];
    rank.is_odd = rank.bytes_per_second > 0 &&
                  rank.share_of_median < (is_simulated() ? least_simulated_share : least_share_of_median);
  }
}

}  // namespace

std::vector<RankSpeed> compare_ranks(pg::Communicator& communicator, std::size_t bytes) {
  const std::vector<std::string> hosts = job::all_gather(job::host_name());
  const std::vector<std::string> devices = job::all_gather(std::to_string(communicator.group()[0].index()));
  std::vector<RankSpeed> ranks;
  for (std::size_t rank = 0; rank < hosts.size(); ++rank)
    ranks.push_back({hosts[rank], std::stoi(devices[rank]), 0, 0, false});
  for (int sweep = 1; sweep <= most_sweeps; ++sweep) {
    const std::vector<std::string> speeds =
        job::all_gather(Json(sweep_partners(communicator, bytes, hosts)).dump());
    for (std::size_t rank = 0; rank < ranks.size(); ++rank)
      ranks[rank].bytes_per_second =
          std::max(ranks[rank].bytes_per_second, Json::parse(speeds[rank]).get<double>());
    mark_odd_ranks(ranks);
    if (sweep >= least_sweeps && std::ranges::none_of(ranks, &RankSpeed::is_odd)) break;
  }
  return ranks;
}
