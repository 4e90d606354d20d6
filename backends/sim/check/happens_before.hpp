// The rules that say whether two accesses race, and which of them shadow memory must remember.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/check/access_list.hpp"
#include "sim/check/block_order.hpp"

namespace polygpu::sim::check {

/// Compares earlier accesses with `now`, one that an actor is making. `is_shared` says that the memory is a
/// block's, where other blocks' records mean nothing. It borrows the actor's clock and block order, and owns
/// caches of its answers. Only the actor's thread touches it.
class HappensBefore {
 public:
  explicit HappensBefore(const VectorClock& clock, const BlockOrder* block = nullptr)
      : clock_(clock), block_(block) {}

  [[nodiscard]] const BlockOrder& block() const noexcept { return *block_; }

  [[nodiscard]] bool is_before(AccessRecord earlier, AccessRecord now, bool is_shared) const {
    return is_known_before(earlier, now, is_shared) || look_up(earlier, now, is_shared) != Before::nothing;
  }
  /// The fast path of is_before(). False means only that it does not know.
  [[nodiscard]] bool is_known_before(AccessRecord earlier, AccessRecord now, bool is_shared) const {
    if (earlier.segment == 0 || (earlier.segment == now.segment && earlier.thread == now.thread)) return true;
    return is_shared ? earlier.segment <= block_->barrier_time()
                     : earlier.segment == known_[earlier.segment % known_.size()];
  }

  /// Whether the two would race if nothing ordered them.
  [[nodiscard]] bool conflicts(AccessRecord earlier, AccessRecord now) const;
  [[nodiscard]] bool races(AccessRecord earlier, AccessRecord now, bool is_shared) const {
    return earlier.segment != 0 && conflicts(earlier, now) && !is_before(earlier, now, is_shared);
  }
  /// A member of the list that races with `now`, or else a blank record.
  [[nodiscard]] AccessRecord race_in(const AccessList& list, AccessRecord now, bool is_shared) const;
  [[nodiscard]] bool is_any_before(const AccessList& list, AccessRecord now, bool is_shared) const;

  /// Whether all that will race with `earlier` will race with `now` too, so that `earlier` can be forgotten.
  [[nodiscard]] bool is_superseded(AccessRecord earlier, AccessRecord now, bool is_shared) const;
  /// The other way round: `now` need not be remembered. So one reader usually stands for all of a kernel's.
  [[nodiscard]] bool stands_for(AccessRecord earlier, AccessRecord now) const;
  /// The fast path of stands_for(), for two plain reads.
  [[nodiscard]] bool is_known_to_stand_for(AccessRecord earlier, AccessRecord now) const {
    return earlier.segment == now.segment ? block_->outlasts(earlier, now.thread)
                                          : earlier.segment == sealed_[earlier.segment % sealed_.size()];
  }

  /// Adds an access that has had to make room for `now` in a cell.
  void extend(AccessList& list, AccessRecord evicted, AccessRecord now, bool is_shared);

 private:
  // The caches' sizes, in entries.
  static constexpr std::size_t cached_segments = 64;
  static constexpr std::size_t cached_extensions = 8;

  /// How much of what the actor does from now on an access happens before.
  enum class Before : std::uint8_t { nothing, thread, block, epoch };

  /// A cached result of extend().
  struct Extension {
    AccessList from;
    AccessRecord added;
    AccessRecord by;  ///< Only its kind and its scope matter.
    AccessList to;
  };

  [[nodiscard]] Before look_up(AccessRecord earlier, AccessRecord now, bool is_shared) const;
  [[nodiscard]] Before earlier_verdict_on(const AccessNode& list, AccessRecord now) const;
  [[nodiscard]] bool is_superseded_for_epoch(AccessRecord earlier, AccessRecord now) const;

  const VectorClock& clock_;
  const BlockOrder* block_;
  /// Segments that happen before all that the actor does.
  mutable std::array<std::uint32_t, cached_segments> known_{};
  /// Sealed segments of the actor's own kernel.
  mutable std::array<std::uint32_t, cached_segments> sealed_{};
  std::array<Extension, cached_extensions> extensions_{};
};

}  // namespace polygpu::sim::check
