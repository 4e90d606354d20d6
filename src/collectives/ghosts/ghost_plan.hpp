// Who sends which elements to whom in a ghost exchange. Nothing here touches a device or another process.
#pragma once

#include <polygpu/share.hpp>

#include <cstddef>
#include <vector>

namespace polygpu::detail {

using IndexList = std::vector<std::size_t>;

/// Finds the rank that owns a global index.
class Owners {
 public:
  /// Takes each rank's range. Throws if one runs backwards, or two overlap.
  explicit Owners(const std::vector<Range>& ranges);

  struct Owner {
    Range range;
    std::size_t rank;
  };

  /// Null if there is none.
  [[nodiscard]] const Owner* find(std::size_t index) const;
  [[nodiscard]] std::size_t ranks() const { return ranks_; }

 private:
  std::size_t ranks_;
  std::vector<Owner> owners_;  ///< Those that own anything, in the order of their ranges.
};

/// What one rank asks of the owners. Their answers arrive one after another, in rank order.
struct GhostRequests {
  std::vector<IndexList> offsets;  ///< For each owner, the elements within its range.
  IndexList ghost_of_arrival;      ///< Empty if the elements arrive in the order of the ghosts.
};

/// Throws if an index has no owner. `rank` is the one that needs them.
GhostRequests plan_requests(const Owners& owners, std::size_t rank, const IndexList& needed);

/// The way back from an owner's packed elements: which of them belong to each element that has ghosts.
struct GhostSums {
  IndexList elements;  ///< Rising offsets within the owner's range.
  IndexList starts;    ///< The terms of elements[i] are from terms[starts[i]] to before terms[starts[i + 1]].
  IndexList terms;     ///< Places among the packed elements, rising for each element.
};

/// `packed` has the offset of each element that an owner sends, in the order of sending.
GhostSums plan_sums(const IndexList& packed);

}  // namespace polygpu::detail
