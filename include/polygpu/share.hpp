#pragma once

#include <cstddef>
#include <vector>

namespace polygpu {

/// The indices from `begin` up to, but not including, `end`.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const noexcept { return end - begin; }
  friend bool operator==(const Range&, const Range&) = default;
};

/// The indices that one device gets, in the order that it keeps them. A cyclic share takes no more room than
/// a contiguous one.
class Share {
 public:
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  /// The share's index at position `place`, counted from 0. Throws if there is no such position.
  [[nodiscard]] std::size_t operator[](std::size_t place) const;

  /// The share's indices, as the fewest ranges.
  [[nodiscard]] std::vector<Range> ranges() const { return ranges({0, size_}); }
  /// The same for the indices at some of its positions.
  [[nodiscard]] std::vector<Range> ranges(Range places) const;

  friend bool operator==(const Share& one, const Share& other) {
    return one.runs_ == other.runs_ || one.ranges() == other.ranges();
  }

 private:
  friend class Distribution;

  /// `count` ranges of `length` from index `begin` on, each `stride` after the one before. `place` is the
  /// position of the first index in the share.
  struct Run {
    std::size_t place, begin, length, stride, count;

    friend bool operator==(const Run&, const Run&) = default;
  };

  void append(Range first, std::size_t stride = 0, std::size_t count = 1);
  [[nodiscard]] Range rest_of_range(std::size_t place) const;

  std::vector<Run> runs_;
  std::size_t size_ = 0;
};

}  // namespace polygpu
