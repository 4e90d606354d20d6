#pragma once

#include <algorithm>
#include <vector>

#include "runtime/memory/block.hpp"

namespace polygpu::detail {

/// Tells whether streams are done with freed blocks. It lives for one search, in which it asks the vendor
/// about each stream at most once.
class UseChecker {
 public:
  /// Uses by the stream `ordered`, if one is given, count as finished.
  explicit UseChecker(const Operation& operation, const StreamState* ordered = nullptr)
      : operation_(operation), ordered_(ordered) {}

  /// Without asking the vendor.
  [[nodiscard]] bool is_known_finished(const Block& block) const {
    return std::ranges::all_of(block.uses, [this](const Block::Use& use) { return is_known_finished(use); });
  }

  bool has_finished(const Block& block) {
    return std::ranges::all_of(block.uses, [this](const Block::Use& use) { return has_finished(use); });
  }

  bool has_finished(const Block::Use& use) {
    if (is_known_finished(use)) return true;
    if (std::ranges::count(busy_, use.stream) != 0) return false;
    if (use.stream->has_passed(operation_, use.until)) return true;
    busy_.push_back(use.stream);
    return false;
  }

 private:
  [[nodiscard]] bool is_known_finished(const Block::Use& use) const {
    return use.stream == ordered_ || use.stream->is_known_past(use.until);
  }

  const Operation& operation_;
  const StreamState* ordered_;
  std::vector<const StreamState*> busy_;
};

}  // namespace polygpu::detail
