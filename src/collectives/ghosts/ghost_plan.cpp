#include "collectives/ghosts/ghost_plan.hpp"

#include <algorithm>
#include <numeric>

#include "support/errors.hpp"

namespace polygpu::detail {

Owners::Owners(const std::vector<Range>& ranges) : ranks_(ranges.size()) {
  for (std::size_t rank = 0; rank < ranks_; ++rank) {
    const Range range = ranges[rank];
    if (range.end < range.begin)
      reject("GhostExchange: rank ", rank, "'s range ends at ", range.end, ", before it begins at ",
             range.begin);
    if (range.size() != 0) owners_.push_back({range, rank});
  }
  std::ranges::sort(owners_, {}, [](const Owner& owner) { return std::pair(owner.range.begin, owner.rank); });
  for (std::size_t next = 1; next < owners_.size(); ++next) {
    const Owner& earlier = owners_[next - 1];
    const Owner& later = owners_[next];
    if (later.range.begin < earlier.range.end)
      reject("GhostExchange: ranks ", earlier.rank, " and ", later.rank, " both own index ",
             later.range.begin);
  }
}

const Owners::Owner* Owners::find(std::size_t index) const {
  const auto found =
      std::ranges::upper_bound(owners_, index, {}, [](const Owner& owner) { return owner.range.end; });
  return found != owners_.end() && found->range.begin <= index ? &*found : nullptr;
}

GhostRequests plan_requests(const Owners& owners, std::size_t rank, const IndexList& needed) {
  GhostRequests requests{std::vector<IndexList>(owners.ranks()), {}};
  std::vector<IndexList> ghosts_by_owner(owners.ranks());
  for (std::size_t ghost = 0; ghost < needed.size(); ++ghost) {
    const Owners::Owner* owner = owners.find(needed[ghost]);
    if (owner == nullptr)
      reject("GhostExchange: rank ", rank, " needs index ", needed[ghost], ", which no rank owns");
    requests.offsets[owner->rank].push_back(needed[ghost] - owner->range.begin);
    ghosts_by_owner[owner->rank].push_back(ghost);
  }
  IndexList& arrivals = requests.ghost_of_arrival;
  for (const IndexList& ghosts : ghosts_by_owner)
    arrivals.insert(arrivals.end(), ghosts.begin(), ghosts.end());
  if (std::ranges::is_sorted(arrivals)) arrivals.clear();
  return requests;
}

GhostSums plan_sums(const IndexList& packed) {
  GhostSums sums{{}, {}, IndexList(packed.size())};
  std::iota(sums.terms.begin(), sums.terms.end(), std::size_t{0});
  std::ranges::sort(sums.terms, {}, [&](std::size_t place) { return std::pair(packed[place], place); });
  for (std::size_t term = 0; term < packed.size(); ++term) {
    const std::size_t element = packed[sums.terms[term]];
    if (!sums.elements.empty() && sums.elements.back() == element) continue;
    sums.elements.push_back(element);
    sums.starts.push_back(term);
  }
  sums.starts.push_back(packed.size());
  return sums;
}

}  // namespace polygpu::detail
