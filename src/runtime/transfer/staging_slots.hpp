// The pinned memory that copies with pageable memory are staged through. It is taken when first needed and
// has a fixed bound for each GPU, whatever the size of the copies: 32 MiB for uploads and 64 for downloads.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>

#include "runtime/device/operation.hpp"

namespace polygpu::detail {

/// Owns the pinned slots for one direction of a GPU's copies with pageable memory. Any thread that copies
/// leases a slot, and has it to itself until the lease ends. mutex_ guards the lists and the count; it is let
/// go before the vendor is called.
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
  std::deque<Slot*> idle_;    ///< The longest idle first.
  std::size_t reserved_ = 0;  ///< The slots that exist, and those being allocated.
};

}  // namespace polygpu::detail
