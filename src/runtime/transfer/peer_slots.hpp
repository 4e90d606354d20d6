#pragma once

#include <polygpu/event.hpp>

#include <cstddef>
#include <deque>
#include <optional>
#include <vector>

#include "runtime/device/operation.hpp"

namespace polygpu::detail {

/// Owns the pinned slots for staged copies from one GPU to others. Each copy goes round one *ring* of slots.
/// Events alone order their use, so the host never waits.
///
/// Any thread may copy, and holds `mutex`, which guards the rest, while it takes a ring and queues its
/// chunks.
class PeerSlots {
 public:
  static constexpr std::size_t slot_bytes = std::size_t{3} << 20;

  struct Slot {
    std::byte* memory = nullptr;
    /// The ends of the latest download into it and upload from it. If the upload's GPU is lost, the second no
    /// longer implies the first.
    std::optional<Event> filled{}, drained{};
  };

  /// Makes sure that there is a slot. After that, no staged copy from this GPU fails for lack of memory.
  void reserve(const Call& call);

  /// Returns the slots for a copy of so many chunks that the user has queued on `stream`. `out`, which will
  /// fill them, is made to wait until they are free.
  std::vector<Slot>& take_ring(const Call& call, const StreamState& stream, const Stream& out,
                               std::size_t chunks);

  backend::PrivateMutex mutex;

 private:
  struct Ring {
    /// The events after which the ring is free.
    [[nodiscard]] std::vector<const Event*> last_uses() const;

    std::vector<Slot> slots;            ///< At least one.
    const StreamState* user = nullptr;  ///< The stream of the latest copy.
  };

  Ring* find_idle_ring(const Call& call);
  Ring& find_or_make_ring(const Call& call);
  Ring* try_making_ring(const Call& call);

  std::deque<Ring> rings_;
  std::size_t turn_ = 0;  ///< Busy rings are shared in turn.
};

}  // namespace polygpu::detail
