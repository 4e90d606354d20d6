#include "sim/check/access_list.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace polygpu::sim::check {
namespace {

/// An access with its place in the order looked up, for sorting.
struct PlacedAccess {
  explicit PlacedAccess(AccessRecord access)
      : record(access),
        timeline(history().epoch_of(access).timeline),
        tick(history().epoch_of(access).tick),
        block(history().segments[access.segment].block) {}

  [[nodiscard]] auto key() const {
    return std::tuple(timeline, record.kind(), record.scope(), tick, block, std::uint64_t{record.thread},
                      std::uint64_t{record.segment});
  }
  /// Whether it is the same as `other` but for the time, or is a whole epoch that `other` is a part of.
  [[nodiscard]] bool stands_for(const PlacedAccess& other) const {
    if (timeline != other.timeline || !record.is_like(other.record)) return false;
    return tick != other.tick || block == Segment::no_block ||
           (block == other.block && record.thread == other.record.thread);
  }

  AccessRecord record;
  std::uint32_t timeline, tick, block;
};

}  // namespace

AccessNode::AccessNode(AccessRecord added, AccessList earlier)
    : record(added),
      rest(std::move(earlier)),
      narrowest(added.scope()),
      has_volatile(is_volatile(added.kind())) {
  if (!rest) return;
  length += rest->length;
  pruned_length = rest->pruned_length;
  has_volatile = has_volatile || rest->has_volatile;
  if (is_plain(added.kind())) return;
  narrowest = std::min(narrowest, rest->narrowest);
  spread = std::max(rest->spread, history().distance(added, rest->record));
}

// In a loop, since a long list's destructors would overflow the stack by calling one another.
AccessNode::~AccessNode() {
  for (AccessList next = std::move(rest); next.use_count() == 1;) next = std::move(next->rest);
}

AccessList pruned(const AccessList& list, Keep keep, const std::function<bool(AccessRecord)>& is_outdated) {
  std::vector<PlacedAccess> accesses;
  for (const AccessNode* node = list.get(); node != nullptr; node = node->rest.get()) {
    if (!is_outdated(node->record)) accesses.emplace_back(node->record);
  }
  std::ranges::sort(accesses, {}, &PlacedAccess::key);
  if (keep == Keep::latest) std::ranges::reverse(accesses);
  std::vector<PlacedAccess> kept;
  for (const PlacedAccess& access : accesses) {
    if (kept.empty() || !kept.back().stands_for(access)) kept.push_back(access);
  }

  std::ranges::sort(kept, {},
                    [](const PlacedAccess& access) { return std::uint64_t{access.record.segment}; });
  std::shared_ptr<AccessNode> head;
  for (const PlacedAccess& access : kept) head = std::make_shared<AccessNode>(access.record, std::move(head));
  if (head) head->pruned_length = head->length;
  return head;
}

}  // namespace polygpu::sim::check
