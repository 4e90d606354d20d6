// The pinned memory that copies are staged through. It is taken when first needed and has a fixed bound for
// each GPU, whatever the size of the copies: 32 MiB for uploads, 64 for downloads and 32 for peers.
#pragma once

#include <polygpu/event.hpp>

#include <array>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/device/operation.hpp"

namespace polygpu::detail {

/// Slots for one direction of a GPU's copies with pageable memory, shared by all threads.
class SlotPool {
 public:
  SlotPool(std::size_t slots, std::size_t bytes_per_slot) : slot_bytes(bytes_per_slot), max_slots_(slots) {}

  struct Slot {
    std::byte* memory = nullptr;
    backend::Event last_use = nullptr;
  };

  struct GiveBack {
    SlotPool* pool;
    void operator()(Slot* slot) const noexcept;
  };
  using Lease = std::unique_ptr<Slot, GiveBack>;

  /// A slot that the device is done with. If all are leased: waits for one, or without `may_wait` returns
  /// null.
  Lease acquire(const Call& call, bool may_wait);

  const std::size_t slot_bytes;

 private:
  [[nodiscard]] bool has_room() const noexcept { return reserved_ < max_slots_; }
  Slot* add_slot(const Call& call, std::unique_lock<std::mutex>& lock);

  const std::size_t max_slots_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::deque<Slot> slots_;
  std::deque<Slot*> idle_;  ///< The longest idle first.
  std::size_t reserved_ = 0;
};

/// Slots for staged copies from one GPU to others. Events alone order their use, so the host never waits.
struct PeerSlots {
  static constexpr std::size_t slot_bytes = std::size_t{8} << 20;

  struct Slot {
    std::byte* memory = nullptr;
    std::optional<Event> drained;
  };

  backend::PrivateMutex mutex;
  std::array<Slot, 4> slots;
  std::size_t turn = 0;
};

}  // namespace polygpu::detail
