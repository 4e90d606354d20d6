#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <utility>

namespace polygpu::sim::check {

/// Adds a number to a hash, with the finalizer of SplitMix64.
constexpr std::uint64_t mix_into(std::uint64_t hash, std::uint64_t number) {
  hash = (hash ^ number) + 0x9e3779b97f4a7c15 * (number + 1);
  hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
  return hash ^ hash >> 31;
}

/// A map that never changes, so that its copies share their nodes and any thread may read them. It is a
/// Patricia trie (Okasaki and Gill, "Fast mergeable integer maps"). Joining two maps takes time only where
/// they differ, and that keeps vector clocks cheap however many entries they have. Parts with the same 64-bit
/// hash are taken to be equal.
///
/// A Value has `hash()`, `==`, which may compare identities, and `joined(ours, theirs)`, which returns
/// `theirs` itself if `ours` adds nothing to it.
template <class Value>
class PersistentMap {
 public:
  PersistentMap() = default;
  PersistentMap(std::uint32_t key, Value value) : root_(leaf(key, std::move(value))) {}

  [[nodiscard]] bool empty() const noexcept { return root_ == nullptr; }

  [[nodiscard]] std::uint64_t hash() const noexcept { return root_ != nullptr ? root_->hash : 0; }

  [[nodiscard]] const Value* find(std::uint32_t key) const noexcept {
    const Node* node = root_.get();
    while (node != nullptr && node->bit != 0) node = ((key & node->bit) != 0 ? node->high : node->low).get();
    return node != nullptr && node->prefix == key ? &node->value : nullptr;
  }

  /// Has the keys of both. It is `theirs` itself if `ours` adds nothing.
  friend PersistentMap joined(const PersistentMap& ours, const PersistentMap& theirs) {
    return PersistentMap(merge(ours.root_, theirs.root_));
  }
  /// Whether they are copies of one map.
  friend bool operator==(const PersistentMap&, const PersistentMap&) = default;

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;

  struct Node {
    std::uint32_t prefix;  ///< The bits above `bit`, which all its keys have in common. A leaf's whole key.
    std::uint32_t bit;     ///< Set in the keys of `high`, and clear in those of `low`. 0 in a leaf.
    std::uint64_t hash;
    Link low, high;
    Value value;

    [[nodiscard]] bool spans(const Node& other) const noexcept {
      return bit > other.bit && bits_above(bit, other.prefix) == prefix;
    }
  };

  explicit PersistentMap(Link root) : root_(std::move(root)) {}

  static std::uint32_t bits_above(std::uint32_t bit, std::uint32_t key) { return key & ~(bit | (bit - 1)); }

  static Link leaf(std::uint32_t key, Value value) {
    const std::uint64_t hash = mix_into(value.hash(), key);
    return std::make_shared<const Node>(Node{key, 0, hash, nullptr, nullptr, std::move(value)});
  }

  static Link branch(std::uint32_t prefix, std::uint32_t bit, Link low, Link high) {
    const std::uint64_t hash = low->hash + high->hash;
    return std::make_shared<const Node>(Node{prefix, bit, hash, std::move(low), std::move(high), {}});
  }

  static Link with_children(const Link& node, Link low, Link high) {
    if (low == node->low && high == node->high) return node;
    return branch(node->prefix, node->bit, std::move(low), std::move(high));
  }

  static Link merge_leaves(const Link& ours, const Link& theirs) {
    Value value = joined(ours->value, theirs->value);
    if (value == theirs->value) return theirs;
    return value == ours->value ? ours : leaf(ours->prefix, std::move(value));
  }

  static Link merge(const Link& ours, const Link& theirs) {
    if (ours == nullptr || ours == theirs) return theirs;
    if (theirs == nullptr) return ours;
    if (ours->hash == theirs->hash) return theirs;
    if (ours->bit == theirs->bit && ours->prefix == theirs->prefix) {
      if (ours->bit == 0) return merge_leaves(ours, theirs);
      Link low = merge(ours->low, theirs->low);
      Link high = merge(ours->high, theirs->high);
      const bool is_theirs = low == theirs->low && high == theirs->high;
      return with_children(is_theirs ? theirs : ours, std::move(low), std::move(high));
    }
    if (ours->spans(*theirs)) {
      if ((theirs->prefix & ours->bit) != 0) return with_children(ours, ours->low, merge(ours->high, theirs));
      return with_children(ours, merge(ours->low, theirs), ours->high);
    }
    if (theirs->spans(*ours)) {
      if ((ours->prefix & theirs->bit) != 0)
        return with_children(theirs, theirs->low, merge(ours, theirs->high));
      return with_children(theirs, merge(ours, theirs->low), theirs->high);
    }
    const std::uint32_t bit = std::bit_floor(ours->prefix ^ theirs->prefix);
    const std::uint32_t prefix = bits_above(bit, ours->prefix);
    return (ours->prefix & bit) == 0 ? branch(prefix, bit, ours, theirs) : branch(prefix, bit, theirs, ours);
  }

  Link root_;
};

}  // namespace polygpu::sim::check
