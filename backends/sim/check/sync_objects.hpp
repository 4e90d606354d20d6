// What locks and atomics carry from the threads that release them to those that acquire them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "sim/check/spin_lock.hpp"
#include "sim/check/vector_clock.hpp"

namespace polygpu::sim::check {

/// The accesses that fences have made visible, which is what an atomic write can release. There is a clock
/// for each scope, and a narrower scope's covers the wider ones'.
class Fenced {
 public:
  Fenced() = default;
  /// After a fence of that scope, which all of `clock` happens before.
  Fenced(const VectorClock& clock, AtomicScope scope);

  [[nodiscard]] const VectorClock& within(AtomicScope scope) const {
    return clocks_.at(static_cast<std::size_t>(scope));
  }
  [[nodiscard]] bool empty() const { return clocks_[0].empty(); }
  /// The part that reaches a thread at that distance.
  [[nodiscard]] Fenced seen_from(AtomicScope distance) const;
  void join(const Fenced& other);
  friend bool operator==(const Fenced&, const Fenced&) = default;

 private:
  std::array<VectorClock, 3> clocks_;
};

/// Where a thread runs. The host is in no block and on no device.
struct Whereabouts {
  static constexpr std::uint32_t nowhere = UINT32_MAX;

  std::uint32_t block = nowhere;  ///< Its first segment, which is sealed when it ends.
  std::uint32_t device = nowhere;
};

/// The releases of one lock, or those that an atomic's present value stems from. A release reaches the
/// threads in its scope that have the releasing thread in theirs. LockedSyncObject guards it.
class SyncObject {
 public:
  void release(const Fenced& fenced, Whereabouts thread = {}, AtomicScope scope = AtomicScope::system);
  [[nodiscard]] Fenced acquire(Whereabouts thread = {}, AtomicScope scope = AtomicScope::system) const;
  /// A store replaces the value, and so takes back the earlier releases.
  void forget_releases();

  /// Changes whenever acquire() may give something new.
  [[nodiscard]] std::uint64_t version() const noexcept { return version_; }

 private:
  /// One block, one device, or the whole system.
  using Audience = std::pair<AtomicScope, std::uint32_t>;
  static Audience audience_of(Whereabouts thread, AtomicScope scope);
  void forget_ended_blocks();

  std::map<Audience, Fenced> released_;
  std::size_t size_after_forgetting_ = 0;
  std::uint64_t version_ = 0;
};

/// Holds the lock of the SyncObject at an address. An atomic is carried out under it, so that its value and
/// what that value releases always go together.
class LockedSyncObject {
 public:
  explicit LockedSyncObject(std::uintptr_t address);

  /// Null until something has been released there.
  [[nodiscard]] SyncObject* find() const;
  [[nodiscard]] SyncObject& find_or_add() const { return stripe_.objects[address_]; }

 private:
  /// Owns, for ever, the objects of some of the addresses. `lock` guards them.
  struct alignas(64) Stripe {
    SpinLock lock;
    std::unordered_map<std::uintptr_t, SyncObject> objects;
  };
  static Stripe& stripe_of(std::uintptr_t address);

  std::uintptr_t address_;
  Stripe& stripe_;
  std::scoped_lock<SpinLock> lock_;
};

}  // namespace polygpu::sim::check
