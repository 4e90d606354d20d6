#include <polygpu/detail/sequence.hpp>

#include <algorithm>
#include <numeric>

#include "support/errors.hpp"

namespace polygpu::detail {

void Spread::require_alike(const char* operation, const Spread& other) const {
  if (size() != other.size())
    reject(operation, ": one array has ", size(), " elements but another has ", other.size());
  if (starts != other.starts)
    reject(operation, ": the arrays must have the same elements on each device; redistribute one of them");
}

Spread spread_of_sizes(std::shared_ptr<Team> team, const std::vector<std::size_t>& local_sizes) {
  std::vector<std::size_t> starts{0};
  for (const std::size_t size : team->all_gather(local_sizes)) starts.push_back(starts.back() + size);
  return {std::move(team), std::move(starts)};
}

Distribution distribution_of_sizes(const std::vector<std::size_t>& sizes) {
  return Distribution::custom([sizes](std::size_t /*count*/, std::size_t /*parts*/) {
    std::vector<std::vector<Range>> shares;
    for (std::size_t first = 0; const std::size_t size : sizes) {
      shares.push_back({{first, first + size}});
      first += size;
    }
    return shares;
  });
}

SequenceMove::SequenceMove(const Spread& from, const Spread& to, std::size_t first) {
  const auto common = [&](std::size_t from_rank, std::size_t to_rank) {
    const std::size_t begin = std::max(first + from.starts[from_rank], to.starts[to_rank]);
    const std::size_t end = std::min(first + from.starts[from_rank + 1], to.starts[to_rank + 1]);
    return end > begin ? end - begin : 0;
  };
  const Team& team = *to.team;
  for (std::size_t own = team.first_rank; team.is_local(own); ++own) {
    sent.emplace_back();
    received.emplace_back();
    for (std::size_t other = 0; other < team.ranks; ++other) {
      sent.back().push_back(common(own, other));
      received.back().push_back(common(other, own));
    }
    offsets.push_back(std::clamp(first, to.starts[own], to.starts[own + 1]) - to.starts[own]);
  }
}

Communicator::Counts counts_between_cuts(const Spread& spread,
                                         const std::vector<std::vector<std::size_t>>& cuts) {
  Team& team = *spread.team;
  Communicator::Counts sent;
  bool is_consistent = true;
  for (std::vector<std::size_t> ends : cuts) {
    ends.push_back(spread.size_of(team.first_rank + sent.size()));
    is_consistent = is_consistent && std::ranges::is_sorted(ends);
    std::adjacent_difference(ends.begin(), ends.end(), ends.begin());
    sent.push_back(std::move(ends));
  }
  const Communicator::Counts received = team.communicator().exchange_counts(sent);
  for (std::size_t rank = team.first_rank; const std::vector<std::size_t>& counts : received)
    is_consistent = is_consistent &&
                    std::accumulate(counts.begin(), counts.end(), std::size_t{0}) == spread.size_of(rank++);
  team.succeed_together([&] {
    if (!is_consistent)
      reject("sort: the comparison is not a strict weak order; a NaN among the keys is the usual cause");
  });
  return sent;
}

void require_none(Team& team, const char* operation, const std::vector<std::size_t>& counts,
                  const std::string& what) {
  const std::vector<std::size_t> all = team.all_gather(counts);
  if (const std::size_t total = std::accumulate(all.begin(), all.end(), std::size_t{0}); total != 0)
    reject(operation, ": ", total, ' ', what);
}

void reject_arrays(const char* operation, const char* cause) { reject(operation, ": ", cause); }

}  // namespace polygpu::detail
