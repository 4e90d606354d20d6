#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "sim/check/history.hpp"

namespace polygpu::sim::check {

struct AccessNode;
/// Accesses to one cell of shadow memory, the latest first. Null is the empty list. A list never changes, so
/// cells with the same past share one.
using AccessList = std::shared_ptr<const AccessNode>;

/// An access, and a summary of the list that it heads, by which a search can stop early.
struct AccessNode {
  AccessNode(AccessRecord added, AccessList earlier);
  AccessNode(const AccessNode&) = delete;
  AccessNode& operator=(const AccessNode&) = delete;
  ~AccessNode();

  AccessRecord record;
  mutable AccessList rest;  ///< Only the destructor changes it.
  std::uint32_t length = 1;
  std::uint32_t pruned_length = 0;  ///< Its length when it was last pruned.
  /// A segment for whose block, or whose whole epoch, all the list has been found to happen before. Or 0.
  mutable std::atomic<std::uint32_t> passed_by = 0;
  AtomicScope narrowest;                    ///< Of the accesses' scopes.
  AtomicScope spread = AtomicScope::block;  ///< The narrowest scope that holds all their threads.
  bool has_volatile;
};

inline AccessList prepend(AccessRecord added, AccessList list) {
  return std::make_shared<const AccessNode>(added, std::move(list));
}

/// Whether it has doubled since it was pruned. So pruning costs about the same for each access.
inline bool needs_pruning(const AccessList& list) {
  constexpr std::uint32_t slack = 4;
  return list && list->length >= 2 * list->pruned_length + slack;
}

/// Which of one thread's accesses a list needs.
enum class Keep : bool { earliest, latest };

/// The list with one access of each kind for each thread, and for each timeline, and without those that
/// `is_outdated` picks.
AccessList pruned(const AccessList& list, Keep keep, const std::function<bool(AccessRecord)>& is_outdated);

}  // namespace polygpu::sim::check
